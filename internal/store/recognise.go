package store

import (
	"cmp"
	"slices"
	"strings"

	"acpfs/safeopen"
)

// Recognises reports whether a directory is a store of this kind.
func (k Kind) Recognises(root safeopen.Root) bool {
	if k.IsStore != nil {
		return k.IsStore(root)
	}
	if k.Home != "" && strings.HasSuffix(string(root), "/"+k.Home) {
		return root.HasDir(".")
	}
	return slices.ContainsFunc(k.marks(), k.top(root).has)
}

func (k Kind) marks() []string {
	if k.Marks != nil {
		return k.Marks
	}
	var dirs []string
	for _, patterns := range k.Logs.byDir() {
		dirs = append(dirs, patterns[0].dir+"/")
	}
	return dirs
}

// has reports whether something below the folder matches one of Kind.Marks. It opens no file.
func (f *folder) has(mark string) bool {
	step, rest, isDir := strings.Cut(mark, "/")
	switch {
	case rest != "" && isWild(step):
		entries, _ := f.entries()
		return slices.ContainsFunc(f.enterMatches(step, entries), func(inner *folder) bool { return inner.has(rest) })
	case rest != "":
		return f.enter(step).has(rest)
	case isWild(step): // the directory may have thousands of entries, so a few must do
		return slices.ContainsFunc(f.root.Sample(f.name), func(entry safeopen.Entry) bool {
			return mayBeDir(entry) == isDir && matches(step, entry.Name)
		})
	case isDir:
		inner := f.enter(step)
		return inner.root.HasDir(inner.name)
	}
	return f.root.Lists(below(f.name, step))
}

// RecogniseFile returns the first kind that knows a file's content, and the file as that kind reads it.
// With no such kind it returns a nil file. Logs are tried first, since each kind tells those most surely.
func RecogniseFile(kinds []Kind, file *LoneFile) (Kind, *LoneFile, error) {
	for _, kind := range kinds {
		if kind.RecognisesFile(file) {
			return kind, file, nil
		}
	}
	var failure error
	for _, kind := range kinds {
		if kind.IsOwnFile != nil && kind.IsOwnFile(file) {
			return kind, file, nil
		}
		converted, err := kind.convert(file)
		if converted != nil && kind.RecognisesFile(converted) {
			return kind, converted, nil
		}
		if file.Head == nil { // else it is some other program's log, which only starts like a document
			failure = cmp.Or(failure, err)
		}
	}
	return Kind{}, nil, failure
}

// convert returns the file as the lines that one of the kind's patterns makes of it, or nil.
func (k Kind) convert(file *LoneFile) (*LoneFile, error) {
	for _, pattern := range k.Logs.Sessions {
		if pattern.Convert == nil || !pattern.mayStartWith(file.Start) {
			continue
		}
		converted := &LoneFile{File: file.File, Start: file.Start, Storage: pattern.linesOf(file.File)}
		if err := converted.readHead(); err != nil {
			return nil, err
		}
		return converted, nil
	}
	return nil, nil
}

// RecognisesFile reports whether a file's lines are a log of this kind.
func (k Kind) RecognisesFile(file *LoneFile) bool {
	isOwn := k.IsOwnLine
	if isOwn == nil {
		isOwn = k.Header.Is
	}
	return isOwn != nil && slices.ContainsFunc(file.Head, isOwn)
}
