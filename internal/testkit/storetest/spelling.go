package storetest

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"

	"acpfs/internal/store"
)

// CheckSpellings checks that a store of JSON files reads the same after another encoder has written
// them, as when a script has filtered a log.
func CheckSpellings(t *testing.T, kind store.Kind, dir string) {
	respelled := isolate(t, dir)
	must(t, filepath.WalkDir(respelled, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || !strings.Contains(filepath.Ext(name), "json") {
			return err
		}
		data, err := os.ReadFile(name)
		must(t, err)
		must(t, os.WriteFile(name, []byte(respell(string(data))), 0o600))
		return os.Chtimes(name, fileTime, fileTime)
	}))
	want := Open(t, kind, isolate(t, dir))
	got := Open(t, kind, respelled)
	for _, session := range want.List("sessions") {
		files := []string{"sessions/" + session + "/processes/ps.txt"}
		for _, log := range want.Logs(session) {
			files = append(files, log+"/whole/transcript.md", log+"/whole/changes.diff", log+"/whole/usage.json")
		}
		for _, file := range files {
			if got, want := withoutPositions(got.Read(file)), withoutPositions(want.Read(file)); got != want {
				t.Errorf("%s depends on spelling, at %s", file, firstDifference(got, want))
			}
		}
	}
}

// respell escapes all that any common encoder does: Go's, Gson's, PHP's and Python's.
func respell(text string) string {
	var out strings.Builder
	for _, r := range text {
		switch {
		case r == '/':
			out.WriteString(`\/`)
		case r >= utf8.RuneSelf || strings.ContainsRune("<>&='", r):
			for _, unit := range utf16.Encode([]rune{r}) {
				fmt.Fprintf(&out, `\u%04x`, unit)
			}
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}

var position = regexp.MustCompile(`(records/|images/|position )\d+`)

// withoutPositions hides what moves when lines grow.
func withoutPositions(text string) string { return position.ReplaceAllString(text, "$1") }
