package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"acpfs/fs"
	"acpfs/internal/catalog"
	"acpfs/internal/transcript"
)

// eachPath goes on after a path that fails, as ls and cat do. It names what a listing lacks.
func (a *app) eachPath(paths []string, use func(path string) error) (failure error) {
	var said sync.Map
	a.catalog.Report = func(omission catalog.Omission) {
		if _, isRepeat := said.LoadOrStore(omission.Error(), true); !isRepeat {
			complain(omission)
		}
	}
	for _, path := range paths {
		err := use(path)
		switch {
		case err == nil:
			continue
		case errors.Is(err, errClosedPipe):
			return err
		case errors.Is(err, fs.ErrNotExist):
			err = errors.New("no such file or directory")
		}
		complain(fmt.Errorf("%s: %w", path, err))
		failure = exitStatus(1)
	}
	return failure
}

func lsCommand(flags *globalFlags) *cobra.Command {
	var long bool
	command := &cobra.Command{
		Use:   "ls [-l] [PATH]",
		Short: "List a directory of the tree, with no mount",
		Args:  arguments(0, 1),
		RunE: flags.run(func(a *app, args []string) error {
			dir := cmp.Or(strings.Join(args, ""), ".")
			return a.eachPath([]string{dir}, func(path string) error { return list(stdout{}, a.tree, path, long) })
		}),
	}
	command.Flags().BoolVarP(&long, "long", "l", false, "also show each entry's size, time and target")
	return command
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

func catCommand(flags *globalFlags) *cobra.Command {
	return &cobra.Command{
		Use:   "cat PATH...",
		Short: "Print files of the tree, with no mount",
		Args:  arguments(1, math.MaxInt),
		RunE: flags.run(func(a *app, args []string) error {
			return a.eachPath(args, func(path string) error {
				return retry(func() error { return cat(a.tree, path) })
			})
		}),
	}
}

func cat(tree *fs.Tree, path string) error {
	node, err := tree.Walk(path, true)
	if err != nil {
		return err
	}
	file, isFile := node.(fs.File)
	if !isFile {
		return errors.New("is a directory; `acpfs ls` lists it")
	}
	handle, err := file.Open()
	if err != nil {
		return err
	}
	defer handle.Close()
	const chunk = 1 << 20
	for offset := int64(0); ; offset += chunk {
		data, err := handle.Read(offset, chunk)
		if errors.Is(err, fs.ErrStale) && offset > 0 { // too late to start again
			return errors.New("the log was rewritten while it was being read")
		}
		if err != nil {
			return err
		}
		if _, err := (stdout{}).Write(data); err != nil {
			return err
		}
		if len(data) < chunk {
			return nil
		}
	}
}
