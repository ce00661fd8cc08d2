package ndjson

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"acpfs/safeopen"
)

func archiveOf(t *testing.T, text string) Derived {
	t.Helper()
	dir := t.TempDir()
	encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest))
	if err := os.WriteFile(filepath.Join(dir, "log.zst"), encoder.EncodeAll([]byte(text), nil), 0o600); err != nil {
		t.Fatal(err)
	}
	return Zstd(File{Root: safeopen.Root(dir), Name: "log.zst"})
}

func everyLine(view *View) (lines []string) {
	for line, err := range view.Lines(view.All(), Forward) {
		lines = append(lines, fmt.Sprint(line.Span, line.Long != nil, line.Text, err))
	}
	return lines
}

func TestAStreamedArchiveHasTheLinesOfASpooledOne(t *testing.T) {
	line := func(size int) string { return `{"text":"` + strings.Repeat("x", size) + "\"}\n" }
	short := strings.Repeat(line(100), 9000)
	size := int64(len(short))
	for name, c := range map[string]struct {
		text    string
		members [][2]int64
	}{
		"empty":             {"", nil},
		"no last line feed": {short + "{}", nil},
		"a cut last line":   {short + `{"a`, nil},
		"a cut long line":   {short + line(MaxLine + 1<<20)[:MaxLine+1<<19], nil},
		"long lines":        {line(MaxLine+1<<20) + line(MaxLine+9) + short + line(3<<20) + short, nil},
		"members":           {short + short + "{}" + short, [][2]int64{{size, 2*size + 2}, {2*size + 2, 3*size + 2}}},
	} {
		archive := archiveOf(t, c.text)
		sources := []Source{{Storage: archive}}
		if c.members != nil {
			sources = nil
		}
		for _, member := range c.members {
			sources = append(sources, Source{Storage: archive, Member: Member{member[0], member[1] - member[0]}})
		}
		var spools Spools
		view := NewView(sources, &spools)
		streamed, done := view.Streamed()
		got := everyLine(streamed)
		done()
		if len(spools.recent) > 0 {
			t.Errorf("%s: the pass made a spool", name)
		}
		if want := everyLine(view); !slices.Equal(got, want) {
			t.Errorf("%s: %d lines streamed differ from %d spooled", name, len(got), len(want))
		}
	}
}

// database is an original that has a line for each revision.
type database struct{ revision, derived int }

func (*database) Path() string { return "database" }
func (*database) Basis() Basis { return Basis{} }

func (d *database) Open() (Original, error) { return d, nil }
func (d *database) Stamp() Stamp            { return Stamp{Revision: fmt.Sprint(d.revision)} }
func (*database) Close()                    {}

func (d *database) WriteLines(w io.Writer) error {
	d.derived++
	_, err := io.WriteString(w, strings.Repeat("{}\n", d.revision))
	return err
}

func TestAnOldViewIsServedFromItsOwnSpool(t *testing.T) {
	original := &database{revision: 1}
	view := NewView([]Source{{Storage: Derived{original}}}, new(Spools))
	for ; original.revision < 10; original.revision++ {
		if lines := everyLine(view); len(lines) != 1 || original.derived != 1 {
			t.Fatalf("revision %d: lines %q after %d derivations", original.revision, lines, original.derived)
		}
	}
}
