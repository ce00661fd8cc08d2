//go:build linux

package integration

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"acpfs/internal/synth"
)

func TestOpenCodeIsFoundFollowedAndSearched(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	data := filepath.Join(home, ".local/share")
	o := synth.New(1).OpenCode(filepath.Join(data, "opencode"))
	defer o.Close()
	o.Session("ses_1", "/srv/kiln")
	o.Prompt("Why does the glaze craze?")
	o.Answer("It cools too fast.")

	settings := []string{"HOME=" + home, "XDG_DATA_HOME=" + data, "OPENCODE_DB=" + data + "/opencode/opencode.db"}
	for _, setting := range settings {
		contains(t, sh(t, home, `env "$1" acpfs grep craze`, setting), "ses_1", "Why does the glaze craze?")
	}

	mnt := start(t, []string{"env", "HOME=" + home})
	pages := names(t, mnt.session("ses_1", "pages"))
	page := read(t, mnt.session("ses_1", "pages", pages[0]))
	followed := open(t, mnt.session("ses_1", "whole/transcript.md"))
	contains(t, rest(t, followed), "It cools too fast.")
	o.Prompt("And the pinholes?")
	o.Answer("Those are gas.")
	var more string
	within(t, 5*time.Second, "the new turn is read", func() bool {
		more += rest(t, followed)
		return strings.Contains(more, "Those are gas.")
	})
	lacks(t, more, "It cools too fast.")
	equal(t, "a listed page", read(t, mnt.session("ses_1", "pages", pages[0])), page)
}

func TestOneOpenCodeSessionCostsOnlyItself(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	o := synth.New(1).OpenCode(root)
	o.Session("ses_large", "/srv/kiln")
	for o.Size < 10<<20 {
		o.Turn(40_000)
	}
	o.Session("ses_small", "/srv/kiln")
	o.Turn(100)
	o.Close()

	mnt := start(t, []string{"env", "TMPDIR=" + os.DevNull}, "--store", root)
	mnt.readsAtMost(t, 1<<20, "a listing and a small session", func() {
		contains(t, read(t, mnt.path("index/sessions.tsv")), "ses_large", "ses_small")
		contains(t, read(t, mnt.session("ses_small", "latest.md")), "go test")
	})
}
