//go:build linux

package integration

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"acpfs/internal/synth"
	"acpfs/internal/testkit/generate"
)

func TestOpenCodeIsFoundFollowedAndSearched(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	data := filepath.Join(home, ".local/share")
	o := generate.NewOpenCode(synth.New(1), filepath.Join(data, "opencode"))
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

func TestTheBackupRecipeSavesOpenCodeWithoutItsDatabase(t *testing.T) {
	t.Parallel()
	needs(t, "jq", "rsync")
	const session, agents = "ses_d29ce5112ffeE3TcpJXHgMToYf", 2
	_, section, _ := strings.Cut(read(t, "../docs/recipes.md"), "## Back up a session")
	recipe := regexp.MustCompile("(?s)```sh\n(.*?)```").FindStringSubmatch(section)[1]
	root, err := filepath.Abs("testdata/stores/opencode")
	check(t, err)
	mnt := mountStores(t, root)
	home := t.TempDir()
	sh(t, mnt.dir, `HOME=$1; `+recipe+recipe, home) // the second run writes over the first

	saved := filepath.Join(home, "agent-history/sessions", session)
	equal(t, "other files", sh(t, home, "find . -type f ! -name raw.jsonl"), "")
	equal(t, "subagents", len(names(t, saved+"/trajectories")), agents)
	fromFile := sh(t, saved, `acpfs cat --store whole/raw.jsonl "$1/whole/chat.md"`, session)
	equal(t, "the saved chat", fromFile, sh(t, mnt.session(session), "cat whole/chat.md"))
	listed := sh(t, saved, `acpfs ls --store whole/raw.jsonl --store "$1" sessions | grep "$2"`, root, session)
	equal(t, "a session and its saved copy", listed, session)
}

func TestOneOpenCodeSessionCostsOnlyItself(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	o := generate.NewOpenCode(synth.New(1), root)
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
