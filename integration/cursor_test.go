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

const cursorID = "c5000000-0000-4000-8000-000000000009"

// newCursor writes a session of one turn, and returns the size of its log before the last line.
func newCursor(root string) (c *generate.Cursor, lasting int64) {
	c = generate.NewCursor(synth.New(1), root, "/srv/kiln", cursorID)
	c.Prompt("Why is the glaze crazing?")
	c.Call("Shell", `"command":"make tiles"`)
	lasting = c.Size
	c.EndTurn()
	c.Flush()
	return c, lasting
}

func TestCursorIsFoundAndSearched(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	c, _ := newCursor(dir + "/.cursor")
	c.Close()
	contains(t, sh(t, dir, `HOME=$PWD acpfs cat index/sessions.tsv`), "\tcursor\t"+cursorID)
	check(t, os.Rename(dir+"/.cursor", dir+"/moved"))
	contains(t, sh(t, dir, `CURSOR_DATA_DIR=$PWD/moved acpfs cat index/sessions.tsv`), "\tcursor\t"+cursorID)
	contains(t, sh(t, dir, `acpfs --store moved grep crazing`), "Why is the glaze crazing?")
	contains(t, sh(t, dir, `acpfs --store moved/projects/*/*/*/*.jsonl cat index/sessions.tsv`), "\tcursor\t"+cursorID)
}

func TestCursorIsFollowedOverItsRewrittenLastLine(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	c, lasting := newCursor(root)
	defer c.Close()
	followed := open(t, mountStores(t, root).session(cursorID, "whole/transcript.md"))
	contains(t, rest(t, followed), "make tiles", "result not recorded")
	awaits := func(words string) {
		within(t, 5*time.Second, words, func() bool { return strings.Contains(rest(t, followed), words) })
	}

	check(t, os.Truncate(c.Path, lasting))
	c.Prompt("Cool it more slowly.")
	c.Line(`{"type":"turn_ended","status":"error","error":"User aborted request"}`)
	c.Flush()
	awaits("Cool it more slowly.")

	kept, _, _ := strings.Cut(read(t, c.Path), `{"type":"turn_ended"`)
	write(t, c.Path+".new", kept+`{"role":"user","message":{"content":"Try again."}}`+"\n")
	check(t, os.Rename(c.Path+".new", c.Path))
	awaits("Try again.")
}
