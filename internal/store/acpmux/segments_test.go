package acpmux

import (
	"errors"
	"strings"
	"testing"

	"acpfs/internal/log/ndjson"
	"acpfs/internal/synth"
	"acpfs/safeopen"
)

func FuzzArchiveMembersLieInOrderAfterTheHeader(f *testing.F) {
	f.Add(`{"schema":"acpmux.cold.v1","files":[{"name":"000001.ndjson","len":8},{"name":"compacted.json","len":2},{"name":"000002.ndjson","len":1e3}]}` + "\n")
	f.Add(`{"schema":"acpmux.cold.v1","files":[{"name":"000001.ndjson","len":-1},{"len":9223372036854775807}]}`)
	f.Fuzz(func(t *testing.T, header string) {
		contents, err := parseArchiveHeader(ndjson.File{}, header)
		if err != nil {
			return
		}
		end := int64(len(header))
		for _, source := range contents.segments {
			member := source.Member
			if member.Offset < end || member.Size < 0 {
				t.Fatalf("a member of %d bytes at %d, after %d", member.Size, member.Offset, end)
			}
			end = member.Offset + member.Size
		}
	})
}

// The daemon unpacks a session to resume it, and later archives it again. A request that
// read the first header must not cut the second archive at the first one's offsets.
func TestAReplacedArchiveIsNotReadByItsOldHeader(t *testing.T) {
	for name, promptSize := range map[string]int{"shorter": 10, "longer": 100_000} {
		root := t.TempDir()
		archiveWith := func(promptSize int) (dir string) {
			session := synth.New(1).Mux(root, "s", 1<<20, "")
			session.Prompt(strings.Repeat("x", promptSize))
			session.Close()
			synth.Archive(session.Dir)
			return session.Dir
		}
		file := ndjson.SessionLog(safeopen.Root(archiveWith(1000)), archiveName)
		var header string
		synth.Must(ndjson.FirstZstdLine(file, archiveHeaderLimit, func(lent string) { header = strings.Clone(lent) }))
		contents, err := parseArchiveHeader(file, header)
		synth.Must(err)
		archiveWith(promptSize)

		spooled := ndjson.NewView(contents.segments, new(ndjson.Spools))
		streamed, done := spooled.Streamed()
		for way, view := range map[string]*ndjson.View{"streamed": streamed, "spooled": spooled} {
			if line, err := firstLineOf(view); !errors.Is(err, ndjson.ErrStale) {
				t.Errorf("%s, %s: got %.40q and %v, want a stale log", name, way, line, err)
			}
		}
		done()
	}
}

func firstLineOf(view *ndjson.View) (string, error) {
	for line, err := range view.Lines(view.All(), ndjson.Forward) {
		return line.Text, err
	}
	return "", nil
}
