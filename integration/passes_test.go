//go:build linux

package integration

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

// longClaudeSession returns a store whose one session has many sections, and its size.
func longClaudeSession(t *testing.T, atLeast int64) (root string, size int64) {
	root, c := newClaude(t)
	for c.Size < atLeast {
		c.Turn(4000)
	}
	c.Close()
	return root, c.Size
}

// bytesReadBy counts what a script reads. A shell takes over the counts of the children that have ended.
func bytesReadBy(t *testing.T, script string, args ...string) (n int64) {
	counts := sh(t, t.TempDir(), script+`; cat /proc/$$/io; true`, args...)
	_, rest, _ := strings.Cut(counts, "rchar:")
	_, err := fmt.Sscan(rest, &n)
	check(t, err)
	return n
}

func TestATranscriptIsRenderedOnce(t *testing.T) {
	root, size := longClaudeSession(t, 80<<20)
	const cat = `acpfs cat --store "$1" "sessions/$2/whole/transcript.md"`
	if got := bytesReadBy(t, cat+` | head -1 || true`, root, chat); got > size/2 {
		t.Errorf("the first line read %d bytes of %d", got, size)
	}
	// One pass renders, and one finds the records that others name as their parents.
	if got := bytesReadBy(t, cat+` > /dev/null`, root, chat); got < size || got > size*5/2 {
		t.Errorf("the whole read %d bytes of %d", got, size)
	}

	mnt := mountStores(t, root)
	path := mnt.session(chat, "whole/transcript.md")
	info, err := os.Stat(path)
	check(t, err)
	var spooled string
	mnt.readsAtMost(t, info.Size()+1<<20, "a read after stat", func() { spooled = read(t, path) })
	equal(t, "a second rendering is the same", read(t, path) == spooled, true)
	sh(t, root, cat+` | cmp - "$3"`, root, chat, path)
}
