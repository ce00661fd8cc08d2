package main

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"acpfs/internal/synth"
)

var uuid = regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)

// multiply fills dir with copies of a store's sessions, until they have so many bytes.
func (b *bench) multiply(original, dir string, bytes int64) error {
	if database := filepath.Join(original, openCodeDatabase); exists(database) {
		return multiplyOpenCode(database, dir, bytes)
	}
	files, err := b.sessionFiles(original)
	if err != nil {
		return err
	}
	copies := make([]edition, len(files))
	for written, i := int64(0), 0; written < bytes; i = (i + 1) % len(files) {
		copies[i]++
		written += files[i].size
	}
	for i, file := range files {
		if copies[i] == 0 {
			break
		}
		text, err := os.ReadFile(filepath.Join(original, file.name))
		if err != nil {
			return err
		}
		form := newForm(string(text))
		for e := range copies[i] {
			synth.WriteFile(filepath.Join(dir, (e+1).nameOf(file)), (e + 1).fillIn(form))
		}
	}
	return nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// sessionFile is a file that a session's backup must hold. Its name starts at the store.
type sessionFile struct {
	session, name string
	size          int64
}

// sessionFiles takes the sessions' sourcePaths, and so no settings or credentials. It leaves
// out archives, whose ids cannot be replaced in place, and what lies outside the store.
func (b *bench) sessionFiles(original string) ([]sessionFile, error) {
	sessions, err := b.newRunner(store{}, original).sessions()
	if err != nil {
		return nil, err
	}
	var files []sessionFile
	for _, session := range sessions {
		found, err := filesBelow(session.SourcePaths...)
		if err != nil {
			return nil, err
		}
		for _, file := range found {
			name, isInside := strings.CutPrefix(file.path, original+"/")
			if isInside && file.size > 0 && uuid.MatchString(session.ID) && filepath.Ext(name) != ".zst" {
				files = append(files, sessionFile{session.ID, name, file.size})
			}
		}
	}
	if files == nil {
		return nil, fmt.Errorf("%s has no session that can be copied; -megabytes 0 reads it in place", original)
	}
	return files, nil
}

// form is a file's text, with the bounds of what differs between its copies: UUIDs and records' times.
type form struct {
	text   string
	blanks [][]int
}

func newForm(text string) form {
	blanks := uuid.FindAllStringIndex(text, -1)
	for _, bounds := range recordTime.FindAllStringSubmatchIndex(text, -1) {
		blanks = append(blanks, bounds[4:6])
	}
	slices.SortFunc(blanks, func(a, b []int) int { return cmp.Compare(a[0], b[0]) })
	return form{text, blanks}
}

// edition numbers a copy of the store, from 1.
type edition int

func (e edition) fillIn(f form) string {
	const uuidBytes = 36
	var text strings.Builder
	end := 0
	for _, blank := range f.blanks {
		text.WriteString(f.text[end:blank[0]])
		end = blank[1]
		if old := f.text[blank[0]:end]; len(old) == uuidBytes {
			text.WriteString(e.rename(old))
		} else {
			text.WriteString(e.shift(old))
		}
	}
	text.WriteString(f.text[end:])
	return text.String()
}

// nameOf renames the session in a file's name. Gemini CLI's have only the start of its id.
func (e edition) nameOf(file sessionFile) string {
	name := uuid.ReplaceAllStringFunc(file.name, e.rename)
	return strings.ReplaceAll(name, file.session[:8], e.rename(file.session)[:8])
}

// rename gives a UUID a new start and end. Its version stays.
func (e edition) rename(old string) string {
	sum := sha256.Sum256(fmt.Append(nil, e, old))
	return fmt.Sprintf("%x%s%x", sum[:4], old[8:24], sum[4:10])
}

// shift moves a time back, the further the later the edition.
func (e edition) shift(old string) string {
	const step = 7*time.Hour + 13*time.Minute
	shifted := parseTime(old).Add(-time.Duration(e) * step)
	if isMilliseconds(old) {
		return strconv.FormatInt(shifted.UnixMilli(), 10)
	}
	return shifted.Format(secondsLayout)
}
