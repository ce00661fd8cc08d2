//go:build linux

package integration

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"acpfs/internal/synth"
	"acpfs/internal/testkit/generate"
)

func TestTheNewestPageOfADatabaseSessionReadsLittleOfIt(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	o := generate.NewOpenCode(synth.New(1), root)
	o.Session("ses_1", "/srv/kiln")
	for o.Size < 16<<20 {
		o.Turn(4000)
	}
	o.Answer("The last word.")
	o.Close()

	mnt := mountStores(t, root)
	mnt.readsAtMost(t, 3<<20, "the newest page", func() {
		contains(t, read(t, mnt.session("ses_1", "latest.md")), "The last word.")
	})
}

func TestFollowingADatabaseSessionWritesOnlyWhatIsNew(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	o := generate.NewOpenCode(synth.New(1), root)
	defer o.Close()
	o.Session("ses_1", "/srv/kiln")
	o.Prompt("Build it.")
	for range 58 { // the next steps start a second run
		o.Bash("make", o.Words(40_000), 0)
	}
	mnt := mountStores(t, root)
	followed := open(t, mnt.session("ses_1", "whole/transcript.md"))
	rest(t, followed)

	before := mnt.counter(t, "io", "wchar")
	for step := range 8 {
		word := fmt.Sprintf("Step %d.", step)
		o.Answer(word)
		var more string
		within(t, 5*time.Second, word+" is read", func() bool {
			more += rest(t, followed)
			return strings.Contains(more, word)
		})
	}
	if written := mnt.counter(t, "io", "wchar") - before; written > 1<<20 {
		t.Errorf("following wrote %d bytes", written)
	}
}
