package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"acpfs/fs"
	"acpfs/internal/catalog"
	"acpfs/internal/log/transcript"
)

// reading takes cat or ls through its PATHs. Like them, it goes on after one that fails.
type reading struct {
	*app
	status error
}

// newReading also sees to it that what a listing lacks is named.
func newReading(a *app) *reading {
	var said sync.Map
	a.catalog.Report = func(omission catalog.Omission) {
		if _, isRepeat := said.LoadOrStore(omission.Error(), true); !isRepeat {
			complain(omission)
		}
	}
	return &reading{app: a}
}

// note reports a path's failure, if it has one.
func (r *reading) note(path string, err error) {
	if err != nil {
		complain(fmt.Errorf("%s: %w", path, inPlainWords(err)))
		r.status = exitStatus(1)
	}
}

func (r *reading) expandAll(arguments []string) []string {
	var all []string
	for _, argument := range arguments {
		paths, err := r.expand(argument)
		r.note(argument, err)
		all = append(all, paths...)
	}
	return all
}

// each returns the command's result.
func (r *reading) each(paths []string, use func(path string) error) error {
	for _, path := range paths {
		err := use(path)
		if errors.Is(err, errClosedPipe) {
			return err
		}
		r.note(path, err)
	}
	return r.status
}

func lsCommand(flags *globalFlags) *cobra.Command {
	var long bool
	command := &cobra.Command{
		Use:   "ls [-l] [PATH...]",
		Short: "List directories of the tree, with no mount",
		Long:  "List directories of the tree, with no mount.\n" + pathHelp,
		RunE: flags.run(func(a *app, args []string) error {
			if len(args) == 0 {
				args = []string{"."}
			}
			return newReading(a).listAll(args, long)
		}),
	}
	command.Flags().BoolVarP(&long, "long", "l", false, "also show each entry's size, time and target")
	return command
}

// listAll prints the files, then each directory, under its path unless it is all that was asked for.
func (r *reading) listAll(arguments []string, long bool) error {
	paths := r.expandAll(arguments)
	slices.Sort(paths)
	var files, dirs []string
	for _, path := range paths {
		node, err := r.tree.Walk(path, !long)
		r.note(path, err)
		if _, isDir := node.(fs.Dir); isDir {
			dirs = append(dirs, path)
		} else if err == nil {
			files = append(files, path)
		}
	}
	hasHeadings := len(arguments) > 1 || len(paths) > 1
	var gap string
	return r.each(slices.Concat(files, dirs), func(path string) error {
		if _, isDir := slices.BinarySearch(dirs, path); isDir && hasHeadings {
			if _, err := fmt.Fprintf(stdout{}, "%s%s:\n", gap, path); err != nil {
				return err
			}
		}
		gap = "\n"
		return list(stdout{}, r.tree, path, long)
	})
}

// retry starts work again if a log is rewritten under it.
func retry(work func() error) error {
	_, err := transcript.Retry(func() (struct{}, error) { return struct{}{}, work() })
	return err
}

// list prints only its last attempt at a listing.
func list(out io.Writer, root walker, path string, long bool) error {
	var listing strings.Builder
	failure := retry(func() error {
		listing.Reset()
		return listOnce(&listing, root, path, long)
	})
	_, err := io.WriteString(out, listing.String())
	return cmp.Or(err, failure)
}

// walker is what list needs of a tree.
type walker interface {
	Walk(path string, follow bool) (fs.Node, error)
}

func listOnce(out io.Writer, tree walker, path string, long bool) error {
	node, err := tree.Walk(path, !long)
	if err != nil {
		return err
	}
	entries := []fs.Entry{{Name: path, Node: node}}
	dir, isDir := node.(fs.Dir)
	if isDir {
		if entries, err = dir.List(); err != nil {
			return err
		}
		byName := func(a, b fs.Entry) int { return strings.Compare(a.Name, b.Name) }
		entries = slices.SortedFunc(slices.Values(entries), byName)
	}
	var failure error
	for _, entry := range entries {
		line := entry.Name
		if isDir && line[0] == '.' {
			continue
		}
		if long {
			line, err = describe(dir, entry)
			failure = cmp.Or(failure, err)
		}
		fmt.Fprintln(out, line)
	}
	return failure
}

func describe(dir fs.Dir, entry fs.Entry) (line string, err error) {
	if entry.Node == nil {
		entry.Node, err = fs.Lookup(dir, entry.Name)
	}
	var attr fs.Attr
	if err == nil {
		attr, err = entry.Node.Stat()
	}
	if err != nil {
		return fmt.Sprintf("%12s %16s %s", "?", "?", entry.Name), err
	}
	line = fmt.Sprintf("%12d %s %s", attr.Size, attr.Modified.UTC().Local().Format("2006-01-02 15:04"), entry.Name)
	if link, isLink := entry.Node.(fs.Link); isLink {
		line += " -> " + link.Target
	} else if attr.Kind == fs.KindDir {
		line += "/"
	}
	return line, nil
}
