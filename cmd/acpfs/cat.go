package main

import (
	"errors"
	"io"
	"iter"
	"math"
	"path"

	"github.com/spf13/cobra"

	"acpfs/fs"
	"acpfs/internal/base/parallel"
)

func catCommand(flags *globalFlags) *cobra.Command {
	return &cobra.Command{
		Use:   "cat PATH...",
		Short: "Print files of the tree, with no mount",
		Long:  "Print files of the tree, with no mount. A session prints its whole/chat.md.\n" + pathHelp,
		Args:  arguments(1, math.MaxInt),
		RunE: flags.run(func(a *app, args []string) error {
			r := newReading(a)
			return r.catAll(r.expandAll(args))
		}),
	}
}

// filesAhead is how many files may have their first piece made while an earlier one is printed.
// A piece is at most a section's text. Benchmark: acpfs cat 'sessions/*/whole/transcript.md'.
const filesAhead = 8

// catAll prints files in order, and begins the next ones on other cores.
func (r *reading) catAll(paths []string) error {
	begin := func(treePath string) (*begunFile, error) { return beginFile(r.tree, treePath), nil }
	next, stop := iter.Pull2(parallel.Stream(paths, filesAhead, begin))
	defer stop()
	return r.each(paths, func(treePath string) error {
		file, panicErr, _ := next()
		if panicErr != nil {
			return panicErr
		}
		return retry(func() error {
			if file.isOver {
				file = beginFile(r.tree, treePath)
			}
			return file.print()
		})
	})
}

// begunFile is a file whose first piece has been made. The others are made only when it is printed.
type begunFile struct {
	// piece is valid until the next is drawn.
	piece []byte
	next  func() (piece []byte, hasMore bool)
	stop  func()
	// err is why there are no more pieces, or nil at the end of the file.
	err error
	// isOver is set once print has been called.
	isOver bool
}

func beginFile(tree *fs.Tree, treePath string) *begunFile {
	f := new(begunFile)
	f.next, f.stop = iter.Pull(func(yield func([]byte) bool) { f.err = writeFile(yielder(yield), tree, treePath) })
	f.piece, _ = f.next()
	return f
}

// print fails with fs.ErrStale only if it has printed nothing, so that the file can be begun again.
func (f *begunFile) print() error {
	defer f.stop()
	f.isOver = true
	hasPrinted := false
	for hasMore := true; hasMore; f.piece, hasMore = f.next() {
		if len(f.piece) == 0 {
			continue
		}
		hasPrinted = true
		if _, err := (stdout{}).Write(f.piece); err != nil {
			return err
		}
	}
	if hasPrinted && errors.Is(f.err, fs.ErrStale) {
		return errors.New("the log was rewritten while it was being read")
	}
	return f.err
}

// yielder is a writer that yields what it is given.
type yielder func([]byte) bool

func (yield yielder) Write(piece []byte) (int, error) {
	if !yield(piece) {
		return 0, io.ErrClosedPipe
	}
	return len(piece), nil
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
