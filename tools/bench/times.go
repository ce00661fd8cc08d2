package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// recordTime finds a key and its time, in UTC to the second or in milliseconds since 1970.
var recordTime = regexp.MustCompile(
	`("(?:timestamp|at|createdAt|updatedAt|lastUpdated)": ?"?)(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d|\d{13})`)

const secondsLayout = "2006-01-02T15:04:05"

func isMilliseconds(text string) bool { return !strings.Contains(text, "T") }

// parseTime returns the zero time for a date that does not exist.
func parseTime(text string) time.Time {
	if isMilliseconds(text) {
		milliseconds, _ := strconv.ParseInt(text, 10, 64)
		return time.UnixMilli(milliseconds)
	}
	parsed, _ := time.Parse(secondsLayout, text)
	return parsed
}

// dateFiles gives each file below dir the mtime that an agent would have left it with.
func dateFiles(dir string) error {
	return filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		return dateFile(path)
	})
}

// dateFile sets a file's mtime just after its last record. A file with no times keeps its own.
func dateFile(path string) error {
	const tailBytes = 32 << 10
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	end := make([]byte, min(info.Size(), tailBytes))
	if _, err := file.ReadAt(end, info.Size()-int64(len(end))); err != nil {
		return err
	}
	var last time.Time
	for _, parts := range recordTime.FindAllSubmatch(end, -1) {
		if at := parseTime(string(parts[2])); at.After(last) {
			last = at
		}
	}
	if last.IsZero() {
		return nil
	}
	return os.Chtimes(path, time.Time{}, last.Add(time.Second)) // the fraction was not read
}
