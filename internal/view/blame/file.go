package blame

import (
	"errors"
	"fmt"
	"os"
	"strings"
)

// largestFile bounds memory.
const largestFile = 8 << 20

// ReadFile returns the lines of a file on the disk, without their ends.
func ReadFile(name string) ([]string, error) {
	info, err := CheckFile(name)
	if err != nil {
		return nil, err
	}
	if info.Size() > largestFile {
		return nil, fmt.Errorf("%s: larger than %d MiB", name, largestFile>>20)
	}
	text, err := os.ReadFile(name)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, errors.Unwrap(err))
	}
	return splitLines(string(text)), nil
}

func splitLines(text string) (lines []string) {
	for line := range strings.Lines(text) {
		lines = append(lines, strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r"))
	}
	return lines
}

// CheckFile says in a line why a name is not that of a file on the disk.
func CheckFile(name string) (os.FileInfo, error) {
	info, err := os.Stat(name)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, errors.Unwrap(err))
	}
	if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s: not a regular file", name)
	}
	return info, nil
}
