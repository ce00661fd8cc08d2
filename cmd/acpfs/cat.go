package main

import (
	"errors"
	"io"
	"math"
	"path"

	"github.com/spf13/cobra"

	"acpfs/fs"
)

func catCommand(flags *globalFlags) *cobra.Command {
	return &cobra.Command{
		Use:   "cat PATH...",
		Short: "Print files of the tree, with no mount",
		Long:  "Print files of the tree, with no mount. A session prints its whole/chat.md.\n" + pathHelp,
		Args:  arguments(1, math.MaxInt),
		RunE: flags.run(func(a *app, args []string) error {
			r := newReading(a)
			return r.each(r.expandAll(args), func(path string) error {
				return retry(func() error { return cat(a.tree, path) })
			})
		}),
	}
}

// cat fails with fs.ErrStale only while it can still start again.
func cat(tree *fs.Tree, treePath string) error {
	var out watchedOutput
	err := writeFile(&out, tree, treePath)
	if errors.Is(err, fs.ErrStale) && out.hasBegun {
		return errors.New("the log was rewritten while it was being read")
	}
	return err
}

// watchedOutput is standard output.
type watchedOutput struct{ hasBegun bool }

func (w *watchedOutput) Write(p []byte) (int, error) {
	w.hasBegun = true
	return stdout{}.Write(p)
}

func writeFile(out io.Writer, tree *fs.Tree, treePath string) error {
	dirPath, name := path.Split(treePath)
	dir, err := tree.Walk(dirPath, true)
	if err != nil {
		return err
	}
	isStreamed, err := fs.Stream(out, dir, name)
	if isStreamed {
		return err
	}
	node, err := printed(tree, treePath)
	if err != nil {
		return err
	}
	file, isFile := node.(fs.File)
	if !isFile {
		return errors.New("is a directory; `acpfs ls` lists it")
	}
	return copyFile(out, file)
}

// printed returns the node that cat prints for a path.
func printed(tree *fs.Tree, treePath string) (fs.Node, error) {
	at, err := followLinks(tree, ".", treePath)
	if session, rest := inSession(at.path); session != "" && rest == "" {
		return tree.Walk(at.path+"/whole/chat.md", true)
	}
	return at.node, err
}

func copyFile(out io.Writer, file fs.File) error {
	handle, err := file.Open()
	if err != nil {
		return err
	}
	defer handle.Close()
	const chunk = 1 << 20
	for offset := int64(0); ; offset += chunk {
		data, err := handle.Read(offset, chunk)
		if err != nil {
			return err
		}
		if _, err := out.Write(data); err != nil {
			return err
		}
		if len(data) < chunk {
			return nil
		}
	}
}
