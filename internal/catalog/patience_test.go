package catalog

import (
	"testing"
	"time"

	"acpfs/safeopen"
)

func TestWorkWhoseReadsReturnIsWaitedFor(t *testing.T) {
	root := safeopen.Root(t.TempDir())
	answer, err := await(&watch{reads: root}, func(func()) (string, error) {
		_, err := root.ReadDir(".")
		time.Sleep(safeopen.Patience + safeopen.Patience/4) // one long session, and no word of progress
		return "all of it", err
	})
	if answer != "all of it" || err != nil {
		t.Fatalf("got %q, %v", answer, err)
	}
}
