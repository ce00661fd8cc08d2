package antigravity

import (
	"testing"

	"acpfs/internal/base/jsonv"
)

func TestArgumentsReadAlikeFromBothLogs(t *testing.T) {
	for logged, want := range map[jsonv.Value]jsonv.Value{
		`{"CommandLine":"\"ls\"","Wait":"500"}`:        `{"CommandLine":"ls","Wait":500}`,
		`{"CommandLine":"\"$EDITOR\"","Cwd":"/src"}`:   `{"CommandLine":"\"$EDITOR\"","Cwd":"/src"}`,
		`{"Text":"\"a\\nb\\u00\n<truncated 9 bytes>"}`: `{"Text":"a\nb\n<truncated 9 bytes>"}`,
		`{"Chunks":"[{\"a\n<truncated 9 bytes>"}`:      `{"Chunks":"[{\"a\n<truncated 9 bytes>"}`,
	} {
		if got := argumentsOf(`{"args":` + logged + `}`); got != want {
			t.Errorf("%s: got %s, want %s", logged, got, want)
		}
	}
}
