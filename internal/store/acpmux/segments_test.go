package acpmux

import (
	"testing"

	"acpfs/internal/log/ndjson"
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
