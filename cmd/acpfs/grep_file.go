package main

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"math"

	"acpfs/fs"
)

// file matches a file as it reads it, so that one of any size needs little memory.
func (r *grepRun) file(treePath string, file fs.File, isNamed bool) error {
	attr, err := file.Stat()
	if err == nil && attr.Modified < r.search.Since {
		return nil
	}
	handle, err := file.Open()
	if err != nil {
		r.reportAt(treePath, err)
		return nil
	}
	defer handle.Close()
	scanner := bufio.NewScanner(&handleReader{handle: handle})
	scanner.Buffer(make([]byte, 256<<10), math.MaxInt)
	scanner.Split(splitAtNewline)
	hasLine := scanner.Scan()
	if hasLine && r.search.BeginsTooLate(scanner.Text()) {
		return nil
	}
	lines := func(yield func(string) bool) {
		for more := hasLine; more && yield(scanner.Text()); {
			more = scanner.Scan()
		}
	}
	err = r.printer.print(treePath, r.search.Pattern.Select(lines), isNamed)
	if scanner.Err() != nil {
		r.reportAt(treePath, scanner.Err())
	}
	return err
}

// splitAtNewline keeps a carriage return, as grep does and bufio.ScanLines does not.
func splitAtNewline(data []byte, atEOF bool) (int, []byte, error) {
	line, _, isWhole := bytes.Cut(data, []byte{'\n'})
	switch {
	case isWhole:
		return len(line) + 1, line, nil
	case atEOF && len(line) > 0:
		return len(line), line, nil
	}
	return 0, nil, nil
}

// handleReader reads an open file of the tree from its start.
type handleReader struct {
	handle fs.Handle
	offset int64
}

func (h *handleReader) Read(buffer []byte) (int, error) {
	data, err := h.handle.Read(h.offset, len(buffer))
	if errors.Is(err, fs.ErrStale) {
		return 0, errors.New("the log was rewritten while it was being read")
	}
	if err == nil && len(data) < len(buffer) {
		err = io.EOF
	}
	h.offset += int64(len(data))
	return copy(buffer, data), err
}
