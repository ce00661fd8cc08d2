package ndjson

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"acpfs/safeopen"
)

// writeLog returns the path and the sources of a log that was last written an hour ago.
func writeLog(t testing.TB, text string) (path string, sources []Source) {
	dir := t.TempDir()
	path = filepath.Join(dir, "log")
	written := time.Now().Add(-time.Hour)
	mustSucceed(t, errors.Join(os.WriteFile(path, []byte(text), 0o600), os.Chtimes(path, written, written)))
	return path, []Source{{Storage: SessionLog(safeopen.Root(dir), "log")}}
}

func TestARequestNeverReadsTheBytesOfARewrite(t *testing.T) {
	for name, lines := range map[string]int{"small": 10, "large": smallLog} {
		original := strings.Repeat(`{"a":1}`+"\n", lines)
		path, sources := writeLog(t, original)
		request, done := NewView(sources, new(Spools)).Open()
		if text, err := readAll(request); text != original || err != nil {
			t.Fatalf("%s: read %d bytes: %v", name, len(text), err)
		}
		mustSucceed(t, os.WriteFile(path, []byte(strings.Replace(original, "1", "2", 1)), 0o600))
		if text, err := readAll(request); text != original && !errors.Is(err, ErrStale) {
			t.Errorf("%s: read other bytes: %v", name, err)
		}
		done()
		if _, err := readAll(request); !errors.Is(err, ErrStale) {
			t.Errorf("%s: the next request gets %v", name, err)
		}
	}
}

func TestARequestReadsOnWhileALogGrows(t *testing.T) {
	original := strings.Repeat("{}\n", smallLog)
	path, sources := writeLog(t, original)
	request, done := NewView(sources, new(Spools)).Open()
	defer done()
	for appended := range 3 {
		if text, err := readAll(request); text != original || err != nil {
			t.Fatalf("after %d appends read %d bytes: %v", appended, len(text), err)
		}
		mustSucceed(t, os.WriteFile(path, []byte(original+strings.Repeat("{}\n", appended+1)), 0o600))
	}
}
