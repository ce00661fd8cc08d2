//go:build linux

package integration

import (
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"acpfs/internal/synth"
)

// namedPath matches a path that acpfs writes, in a code span, a comment of a patch or a JSON string.
var namedPath = regexp.MustCompile("[`(\"]((?:pages|records|trajectories|processes|sessions)/[^`)\" ]+|info\\.json)[`)\"]")

func TestEveryPathOpensFromTheFileThatNamesIt(t *testing.T) {
	dir := samples(t)
	mnt := mountStores(t, dir+"/claude", dir+"/codex", dir+"/opencode", dir+"/pi")
	opened := map[string]int{} // by the directory that the file is in
	check(t, filepath.WalkDir(mnt.dir, func(file string, entry fs.DirEntry, err error) error {
		isLogged := entry.Name() == "raw.jsonl" || strings.Contains(file, "/by-id/")
		isText := slices.Contains([]string{".md", ".diff", ".jsonl"}, filepath.Ext(file))
		if err != nil || entry.IsDir() || isLogged || !isText || filepath.Dir(file) == mnt.dir {
			return err
		}
		for _, match := range namedPath.FindAllStringSubmatch(read(t, file), -1) {
			if !exists(filepath.Dir(file) + "/" + match[1]) {
				t.Errorf("%s does not open from %s", match[1], file)
			}
			opened[filepath.Base(filepath.Dir(file))]++
		}
		return nil
	}))
	for _, dir := range []string{"pages", "whole", "trajectories"} {
		if opened[dir] == 0 {
			t.Errorf("no file in %s names a path", dir)
		}
	}
	equal(t, "names that only an editor asks for", sh(t, mnt.dir, "find . -path '*/pages/pages' -o -path '*/whole/records'"), "")
}

func TestVimTurnsThePagesFromAnyDirectory(t *testing.T) {
	needs(t, "vim")
	root := t.TempDir()
	session := synth.New(1).Claude(root, "/srv/kiln", "long")
	session.Prompt("The first words.")
	const turns = 50 // more links than the kernel follows in one path
	for range turns {
		session.Answer(strings.Repeat("word ", 20_000))
	}
	session.Close()
	mnt := mountStores(t, root)
	const turnToTheStart = `while search('Older: .\zs', 'w') | exe 'normal! gf' | endwhile`
	for _, first := range []string{"latest.md", "pages/latest.md"} {
		oldest := sh(t, "/", `vim -N -u NONE -i NONE -n -es -c "$2" -c '%print' -c q "$1" < /dev/null`,
			mnt.session("long", first), turnToTheStart)
		contains(t, oldest, "The first words.")
	}
}

func TestALinkToAnAgentWithNoLogSaysSo(t *testing.T) {
	root := t.TempDir()
	session := synth.New(1).Claude(root, "/srv/kiln", "copied")
	session.Prompt("Have it reviewed.")
	call := session.Call("Agent", `{"description":"Review","prompt":"Review it."}`)
	session.Result(call, "Async agent launched", false, `{"status":"async_launched","agentId":"a1"}`)
	session.Close()
	mnt := mountStores(t, root)
	dir := mnt.session("copied")

	page := read(t, dir+"/latest.md")
	contains(t, page, "`trajectories/a1/latest.md`")
	absence := read(t, dir+"/trajectories/a1/latest.md")
	contains(t, absence, "The store has no log of this agent")
	contains(t, read(t, dir+"/trajectories/a1/"+namedPath.FindStringSubmatch(absence)[1]), "Agent `Review`")
	equal(t, "from a record", read(t, dir+"/records/trajectories/a1/latest.md"), absence)
	equal(t, "the listing", sh(t, dir, "ls trajectories"), "index.md")
	for _, other := range []string{"Review", "a"} {
		failsWith(t, dir+"/trajectories/"+other+"/latest.md", syscall.ENOENT)
	}

	agent := session.Agent("", "a1", "{}")
	agent.Prompt("Review it.")
	agent.Answer("It never rounds.")
	agent.Close()
	settle()
	contains(t, read(t, dir+"/trajectories/a1/latest.md"), "It never rounds.")
	equal(t, "the page", read(t, dir+"/latest.md"), page)
}
