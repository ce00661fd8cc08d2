//go:build linux

package integration

import (
	"testing"

	"acpfs/internal/synth"
	"acpfs/internal/testkit/generate"
)

// The cache has how many runs each session of a database is cut into. With too few, its end would be lost.
func TestACachedCountOfRunsHidesNoMessage(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	o := generate.NewOpenCode(synth.New(1), root)
	defer o.Close()
	talk := func(turns int, lastWords string) {
		for range turns {
			o.Turn(100)
		}
		o.Prompt(lastWords)
		o.Answer("Noted.")
	}
	o.Session("ses_short", "/srv/kiln")
	talk(1, "pinholes in the short one")
	o.Session("ses_long", "/srv/kiln")
	talk(80, "pinholes in the long one")

	a := newAccount(t, root)
	findsAll := func(words ...string) {
		waitUntilTrusted()
		for range 2 { // the first fills the cache
			contains(t, a.compare("grep", "pinholes"), words...)
		}
	}
	findsAll("the short one", "the long one")
	talk(80, "pinholes after it has grown")
	findsAll("the short one", "the long one", "after it has grown")
}
