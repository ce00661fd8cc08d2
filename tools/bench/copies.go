package main

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"time"

	"acpfs/internal/synth"
)

// realStore names the store that is made of copies of the one given with -store.
const realStore = "real"

var uuid = regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)

// multiply fills dir with copies of a store's sessions, until they have so many bytes.
func multiply(store, dir string, bytes int64) error {
	files, err := sessionFiles(store)
	if err != nil {
		return err
	}
	var written int64
	for edition := edition(1); written < bytes; edition++ {
		for _, name := range files {
			original, err := os.ReadFile(filepath.Join(store, name))
			if err != nil {
				return err
			}
			synth.WriteFile(filepath.Join(dir, edition.rename(name)), edition.shift(edition.rename(string(original))))
			written += int64(len(original))
		}
		if written == 0 {
			return fmt.Errorf("%s has no uncompressed session with a UUID in its path", store)
		}
	}
	return nil
}

// sessionFiles takes only what has a session's id in its path, and so no settings or credentials.
// It leaves out archives, whose ids cannot be replaced in place.
func sessionFiles(store string) ([]string, error) {
	var files []string
	err := fs.WalkDir(os.DirFS(store), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && uuid.MatchString(name) && filepath.Ext(name) != ".zst" {
			files = append(files, name)
		}
		return err
	})
	return files, err
}

// edition numbers a copy of the store.
type edition int

// rename gives each UUID a new start and end. Its version stays.
func (e edition) rename(text string) string {
	return uuid.ReplaceAllStringFunc(text, func(old string) string {
		sum := sha256.Sum256(fmt.Append(nil, e, old))
		return fmt.Sprintf("%x%s%x", sum[:4], old[8:24], sum[4:10])
	})
}

// shift moves the times of records back, the further the later the edition.
func (e edition) shift(text string) string {
	const step = 7*time.Hour + 13*time.Minute
	return recordTime.ReplaceAllStringFunc(text, func(member string) string {
		parts := recordTime.FindStringSubmatch(member)
		shifted := parseTime(parts[2]).Add(-time.Duration(e) * step)
		if isMilliseconds(parts[2]) {
			return parts[1] + strconv.FormatInt(shifted.UnixMilli(), 10)
		}
		return parts[1] + shifted.Format(secondsLayout)
	})
}
