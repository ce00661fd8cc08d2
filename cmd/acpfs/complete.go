package main

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"acpfs/fs"
	"acpfs/internal/base/plaintext"
)

// addCompletions tells the shell what the commands' PATHs and --project may be.
func (f *globalFlags) addCompletions(root *cobra.Command) {
	for _, command := range root.Commands() {
		switch command.Name() {
		case "cat", "ls":
			command.ValidArgsFunction = f.completePath
		case "grep":
			command.ValidArgsFunction = f.completeAfterPattern
		case "sessions":
			command.ValidArgsFunction = cobra.NoFileCompletions
		}
		if command.Flags().Lookup("project") != nil {
			_ = command.RegisterFlagCompletionFunc("project", f.completeProject)
			_ = command.RegisterFlagCompletionFunc("source", oneOf(kindNames()...))
			_ = command.RegisterFlagCompletionFunc("since", oneOf("today", "yesterday"))
			_ = command.RegisterFlagCompletionFunc("until", oneOf("today", "yesterday"))
			_ = command.RegisterFlagCompletionFunc("branch", f.completeBranch)
		}
	}
}

func oneOf(values ...string) cobra.CompletionFunc {
	return cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp)
}

func (f *globalFlags) completeBranch(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	return f.offer(typed, func(a *app) []string {
		branches := map[string]bool{}
		for _, session := range a.catalog.Index() {
			branches[plaintext.Line(session.Info.Branch, 200)] = true
		}
		delete(branches, "")
		return slices.Collect(maps.Keys(branches))
	})
}

// offer returns those of some candidates that start with what has been typed. A failure offers nothing.
func (f *globalFlags) offer(typed string, candidates func(*app) []string) ([]string, cobra.ShellCompDirective) {
	var offers []string
	_ = f.run(func(a *app, _ []string) error {
		offers = startingWith(typed, candidates(a))
		return nil
	})(&cobra.Command{Use: cobra.ShellCompRequestCmd}, nil)
	directive := cobra.ShellCompDirectiveNoFileComp
	if slices.ContainsFunc(offers, func(offer string) bool { return strings.HasSuffix(offer, "/") }) {
		directive |= cobra.ShellCompDirectiveNoSpace
	}
	return offers, directive
}

func startingWith(typed string, candidates []string) []string {
	slices.Sort(candidates)
	return slices.DeleteFunc(candidates, func(candidate string) bool { return !strings.HasPrefix(candidate, typed) })
}

func (f *globalFlags) completeProject(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	if strings.HasPrefix(typed, ".") || strings.Contains(typed, "/") {
		return nil, cobra.ShellCompDirectiveFilterDirs
	}
	return f.offer(typed, func(a *app) []string {
		projects, _ := entriesAt(a.tree, "projects")
		var names []string
		for _, project := range projects {
			names = append(names, project.Name)
		}
		return names
	})
}

func (f *globalFlags) completeAfterPattern(
	command *cobra.Command, args []string, typed string,
) ([]string, cobra.ShellCompDirective) {
	if len(args) == 0 && !command.Flags().Changed("regexp") {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	return f.completePath(command, args, typed)
}

func (f *globalFlags) completePath(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	dir, _ := path.Split(typed)
	return f.offer(typed, func(a *app) []string {
		at, isCheap := a.cheapDir(dir)
		if !isCheap {
			return nil
		}
		paths := startingWith(typed, a.pathsIn(at, dir))
		if len(paths) == 0 && dir == "" { // a session may stand first
			return a.pathsIn("sessions", "")
		}
		return paths
	})
}

// cheapDir returns the directory that typed leads to, unless finding or listing it may take a pass
// over a log. In a session that is so of all but whole/.
func (a *app) cheapDir(typed string) (treePath string, isCheap bool) {
	treePath = "."
	for name := range strings.SplitSeq(typed, "/") {
		session, _ := inSession(treePath)
		switch {
		case name == "":
			continue
		case session != "" && name != "whole":
			return "", false
		}
		places, err := a.resolve(treePath + "/" + name)
		if err != nil || len(places) != 1 {
			return "", false
		}
		treePath = places[0].path
	}
	return treePath, true
}

// pathsIn returns a directory's names after a prefix, with a slash behind those that lead further.
func (a *app) pathsIn(treePath, prefix string) []string {
	entries, _ := entriesAt(a.tree, treePath)
	var paths []string
	for _, entry := range entries {
		switch {
		case entry.Name[0] == '.':
			continue
		case entry.Kind == fs.KindDir, leadsToSession(entry):
			paths = append(paths, prefix+entry.Name+"/")
		default:
			paths = append(paths, prefix+entry.Name)
		}
	}
	return paths
}

func leadsToSession(entry fs.Entry) bool {
	link, isLink := entry.Node.(fs.Link)
	return isLink && path.Base(path.Dir(link.Target)) == "sessions"
}
