//go:build linux

package integration

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestListingWholeTakesOnePassForEachMarkdownFile(t *testing.T) {
	root, c := newClaude(t)
	for c.Size < 20<<20 {
		c.Turn(4000)
	}
	c.Close()
	dir := "sessions/" + chat + "/whole"
	all := bytesRead(t, `acpfs ls -l --store "$1" "$2"`, root, dir)
	// chat.md is one decoding. The files that are not Markdown read every line for hints, and decode few.
	once := bytesRead(t, `files=$(acpfs ls --store "$1" "$2" | grep -v '\.md$' | sed "s|^|$2/|")
		acpfs ls -l --store "$1" "$2/chat.md" $files`, root, dir)
	if passes := float64(all-once) / float64(c.Size); passes > 3.5 { // transcript.md, share.md and outline.md
		t.Errorf("the other Markdown files took %.1f more passes", passes)
	}
}

func TestWholeFilesOpenWithTheCurrentTitle(t *testing.T) {
	root, c := newClaude(t)
	c.Prompt("Begin.")
	c.Title("First name")
	c.Close()
	mnt := mountStores(t, root)
	for _, name := range []string{"chat.md", "share.md", "outline.md"} {
		opening, _, _ := strings.Cut(read(t, mnt.dir+"/sessions/"+chat+"/whole/"+name), "\n## ")
		contains(t, opening, chat, "- Title: First name\n", "- Directory: `/srv/almanac`\n")
	}
}

func TestTheUsersOwnPatternsAreMaskedAndCounted(t *testing.T) {
	root, c := newClaude(t)
	c.Prompt("Begin.")
	c.Answer("ACME-12 is for jo@example.com, in /Users/jo/shop.")
	c.Close()
	settings := filepath.Join(t.TempDir(), "config.toml")
	write(t, settings, `share.mask = ['ACME-\d+']`)
	mnt := start(t, nil, "--store", root, "--config", settings)
	share := read(t, mnt.session(chat, "whole/share.md"))
	contains(t, share, "- Masked: 2\n", "[masked] is for [masked], in ~/shop.")
	contains(t, read(t, mnt.session(chat, "whole/chat.md")), "ACME-12 is for jo@example.com")
}
