package acpmux

import (
	"testing"

	"acpfs/internal/ndjson"
)

func FuzzArchiveMembersLieInOrderAfterTheHeader(f *testing.F) {
	f.Add(`{"schema":"acpmux.cold.v1","files":[{"name":"000001.ndjson","len":8},{"name":"compacted.json","len":2},{"name":"000002.ndjson","len":1e3}]}` + "\n")
	f.Add(`{"schema":"acpmux.cold.v1","files":[{"name":"000001.ndjson","len":-1},{"len":9223372036854775807}]}`)
	f.Fuzz(func(t *testing.T, header string) {
		members, _ := archiveMembers(ndjson.File{}, header)
		end := int64(len(header))
		for _, member := range members {
			if member.Start < end || member.Limit <= member.Start {
				t.Fatalf("a member from %d to %d, after %d", member.Start, member.Limit, end)
			}
			end = member.Limit
		}
	})
}
