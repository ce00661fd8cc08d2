package ndjson_test

import (
	"os"
	"strings"
	"testing"

	"acpfs/internal/log/ndjson"
	"acpfs/safeopen"
)

func firstLineOf(t *testing.T, content string) (string, error) {
	t.Helper()
	file := ndjson.File{Root: safeopen.Root(t.TempDir()), Name: "log"}
	if err := os.WriteFile(file.Path(), []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	var line string
	err := file.FirstLine(func(lent string) { line = strings.Clone(lent) })
	return line, err
}

func TestFirstLineOfAnyLength(t *testing.T) {
	for _, size := range []int{1, 32 << 10, 32<<10 + 1, 256 << 10, 256<<10 + 1, ndjson.MaxLine} {
		want := strings.Repeat("0123456", size/7+1)[:size-1] + "\n"
		got, err := firstLineOf(t, want+"second\n")
		if err != nil || got != want {
			t.Errorf("a line of %d bytes: got %d bytes, and %v", size, len(got), err)
		}
	}
}

func TestFirstLineMustEndWithinTheLimit(t *testing.T) {
	for _, content := range []string{"", "unfinished", strings.Repeat("x", ndjson.MaxLine) + "\n"} {
		got, err := firstLineOf(t, content)
		if !ndjson.IsUnreadable(err) || got != "" {
			t.Errorf("a file of %d bytes: got %d bytes, and %v", len(content), len(got), err)
		}
	}
}
