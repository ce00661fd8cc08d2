//go:build linux

package integration

import (
	"os"
	"strings"
	"testing"
	"time"

	"acpfs/internal/synth"
	"acpfs/internal/testkit/generate"
)

func TestCopilotIsFoundSearchedAndFollowed(t *testing.T) {
	t.Parallel()
	const id = "c0b11070-0000-4000-8000-000000000009"
	dir := t.TempDir()
	c := generate.NewCopilot(synth.New(1), dir+"/.copilot", "/srv/kiln", id)
	defer c.Close()
	c.Prompt("Why is the glaze crazing?")
	c.Bash("make tiles", "no clay", 3)
	c.Flush()
	const row = "\tcopilot\t" + id + "\t/srv/kiln"
	contains(t, sh(t, dir, `HOME=$PWD acpfs cat index/sessions.tsv`), row)
	check(t, os.Rename(dir+"/.copilot", dir+"/moved"))
	contains(t, sh(t, dir, `COPILOT_HOME=$PWD/moved acpfs cat index/sessions.tsv`), row)
	contains(t, sh(t, dir, `acpfs --store moved/session-state/*/events.jsonl cat index/sessions.tsv`), row)
	contains(t, sh(t, dir, `acpfs --store moved grep crazing`), "Why is the glaze crazing?")

	m := mountStores(t, dir+"/moved")
	followed := open(t, m.session(id, "whole/transcript.md"))
	contains(t, rest(t, followed), "**Failed:** exit 3", "no clay")
	c.Answer("Cool it more slowly.")
	c.Flush()
	within(t, 5*time.Second, "the answer is appended", func() bool {
		return strings.Contains(rest(t, followed), "Cool it more slowly.")
	})

	write(t, dir+"/moved/session-state/"+id+"/workspace.yaml", "name: 'Glaze: crazing'\nuser_named: true\n")
	within(t, 5*time.Second, "the new title shows", func() bool {
		return strings.Contains(read(t, m.session(id, "info.json")), "Glaze: crazing")
	})
}

func TestACachedCopilotTitleGoesWithItsWorkspace(t *testing.T) {
	t.Parallel()
	const id = "c0b11070-0000-4000-8000-000000000009"
	root := t.TempDir()
	c := generate.NewCopilot(synth.New(1), root, "/srv/kiln", id)
	c.Prompt("Why is the glaze crazing?")
	c.Close()
	workspace := root + "/session-state/" + id + "/workspace.yaml"
	a := newAccount(t, root)
	cacheTitle := func() {
		write(t, workspace, "name: "+secretWord+"\n")
		waitUntilTrusted()
		contains(t, a.compare("ls", "recent"), secretWord)
		equal(t, "the title is cached", a.cacheHoldsSecret(), true)
	}

	cacheTitle()
	write(t, workspace, "name: Renamed\n")
	contains(t, a.compare("ls", "recent"), "Renamed")
	equal(t, "the title is cached after a rename", a.cacheHoldsSecret(), false)

	cacheTitle()
	check(t, os.Remove(workspace))
	contains(t, a.compare("ls", "recent"), "Why-is-the-glaze")
	equal(t, "the title is cached after its file has gone", a.cacheHoldsSecret(), false)
}
