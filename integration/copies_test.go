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
)

const copiedID = "c1a0de00-0000-4000-8000-000000000004"

// copiedStores returns a directory with the sample Claude Code store as a and as b.
func copiedStores(t *testing.T) string {
	dir := t.TempDir()
	sh(t, ".", `cp -a testdata/stores/claude "$1/a"; cp -a "$1/a" "$1/b"`, dir)
	return dir
}

// copiesPrelude names one session's files in both stores. say prints a prompt at a second of 2030.
const copiesPrelude = `id=` + copiedID + `; a=a/projects/-home-dev-shop/$id; b=b/projects/-home-dev-shop/$id
say() {
	printf '{"type":"user","uuid":"u%s","timestamp":"2030-01-01T00:00:%sZ",' $2 $2
	printf '"message":{"role":"user","content":"%s"}}\n' $1
}
`

func TestACopyOfAStoreChangesNothing(t *testing.T) {
	for _, kind := range []string{"claude", "codex", "acpmux"} {
		dir := t.TempDir()
		sh(t, ".", `cp -a testdata/stores/$1 "$2/a"; cp -a "$2/a" "$2/b"`, kind, dir)
		show := `acpfs "$@" ls sessions recent; acpfs "$@" cat index/sessions.tsv; acpfs "$@" grep e`
		equal(t, kind, sh(t, dir, show, "--store=a", "--store=b"), sh(t, dir, show, "--store=a"))
	}
}

func TestACompressedLogIsACopyOfThePlainOne(t *testing.T) {
	dir := t.TempDir()
	sh(t, ".", `cp -a testdata/stores/codex "$1/a"; cp -a "$1/a" "$1/b"`, dir)
	archives, _ := filepath.Glob(dir + "/b/archived_sessions/*.zst")
	id := "01a2d524-2315-7182-8a7a-1549c49098f0"
	whole := sh(t, dir, `acpfs --store a cat sessions/$1/whole/raw.jsonl`, id)
	check(t, os.Remove(archives[0]))
	write(t, strings.TrimSuffix(archives[0], ".zst"), whole[:strings.LastIndex(whole, "\n")+1])
	equal(t, "sessions", sh(t, dir, `acpfs --store b --store a ls sessions | grep $1`, id), id)
	equal(t, "log", sh(t, dir, `acpfs --store b --store a cat sessions/$1/whole/raw.jsonl`, id), whole)
}

func TestAPlainLogThatACopyKeptDoesNotHideItsLaterArchive(t *testing.T) {
	dir := t.TempDir()
	m := synth.New(1).Mux(dir+"/acpmux", "archived", 1<<20, "")
	m.Prompt("earlyword")
	m.Prompt("lateword")
	m.Close()
	segment := m.Dir + "/events/000001.ndjson"
	c := synth.New(1).Codex(dir+"/codex", "/srv/almanac", 0, "")
	c.Prompt("earlyword")
	c.Prompt("lateword")
	c.Close()
	for kind, log := range map[string]string{"acpmux": segment, "codex": c.Path} {
		early := sh(t, dir, `sed '/lateword/,$d' "$1"`, log) + "\n"
		if kind == "acpmux" {
			synth.Archive(m.Dir)
		} else {
			compressFile(t, log)
		}
		sh(t, dir, `find "$1" -type f -exec touch -d '1 day ago' {} +`, kind)
		write(t, log, early)
		sh(t, dir, `touch -d '2 days ago' "$1"`, log)
		contains(t, sh(t, dir, `acpfs --store "$1" cat 'sessions/*'`, kind), "earlyword", "lateword")
	}
}

func TestCopiesShareTheirAgentsAndSideFiles(t *testing.T) {
	dir := copiedStores(t)
	side := read(t, filepath.Join(dir, "a/projects/-home-dev-shop", copiedID, "tool-results/b51f1ssah.txt"))
	sh(t, dir, copiesPrelude+`say laterword 01 >> $a.jsonl
		rm -r $a/tool-results $a/subagents/agent-a3e5*
		echo sideword >> $b/tool-results/b51f1ssah.txt
		say longeragent 02 >> $b/subagents/agent-ac55212feb91aa230.jsonl
		say rivalone 03 >> $a/subagents/agent-aefa9fe5c5963a781.jsonl
		say rivaltwo 04 >> $b/subagents/agent-aefa9fe5c5963a781.jsonl`)
	for _, stores := range [][]string{{dir + "/a", dir + "/b"}, {dir + "/b", dir + "/a"}} {
		mnt := mountStores(t, stores...)
		for _, word := range []string{"laterword", "longeragent", "rivalone", "rivaltwo"} {
			hit := sh(t, dir, `acpfs grep -l "$@"`, append(storeFlags(stores), word)...)
			contains(t, read(t, mnt.path(hit)), word)
		}
		contains(t, strings.Join(names(t, mnt.session(copiedID, "trajectories")), " "), "a3e5eda947ea3e75e")
		texts := sh(t, mnt.session(copiedID), `find . -name transcript.md -exec cat {} +`)
		contains(t, texts, "sideword", strings.Fields(side)[0])
	}
}

func TestOfLogsThatDifferTheNewestHasTheID(t *testing.T) {
	edits := map[string]string{
		"other ends":         `say older 01 >> $a.jsonl; say newer 02 >> $b.jsonl`,
		"one byte inside":    `sed -i '5s/a/b/' $a.jsonl; say newer 02 >> $b.jsonl`,
		"a stray of no time": `say newer 02 >> $b.jsonl; echo '{"type":"last-prompt"}' > $a.jsonl`,
	}
	for name, edit := range edits {
		dir := copiedStores(t)
		sh(t, dir, copiesPrelude+edit)
		show := copiesPrelude + `acpfs "$@" ls sessions | grep $id; acpfs "$@" cat sessions/$id/whole/raw.jsonl | tail -1`
		shown := sh(t, dir, show, "--store=a", "--store=b")
		contains(t, shown, copiedID+"~", "newer")
		equal(t, name, sh(t, dir, show, "--store=b", "--store=a"), shown)
	}
}

func TestASessionIsFollowedInWhicheverCopyGrowsAndOutlivesIt(t *testing.T) {
	dir := copiedStores(t)
	mnt := mountStores(t, dir+"/b", dir+"/a")
	followed := sh(t, dir, copiesPrelude+`exec 3< "$1"; cat <&3 > /dev/null
		say firstword 01 >> $a.jsonl; sleep 1.5; cat <&3; cat <&3
		cp -a $a.jsonl $b.jsonl; rm -r $a.jsonl $a; sleep 1.5
		say secondword 02 >> $b.jsonl; sleep 1.5; cat <&3; cat <&3`, mnt.session(copiedID, "whole/raw.jsonl"))
	equal(t, "lines", len(strings.Split(followed, "\n")), 2)
	contains(t, followed, "firstword", "secondword")
	contains(t, read(t, mnt.session(copiedID, "whole/transcript.md")), "secondword")
}

func TestAnOpenFileGoesOnWhenItsSessionIsFirstCopied(t *testing.T) {
	dir := copiedStores(t)
	sh(t, dir, copiesPrelude+`rm -r $b $b.jsonl`)
	mnt := mountStores(t, dir+"/a", dir+"/b")
	followed := sh(t, dir, copiesPrelude+`exec 3< "$1"; cat <&3 > /dev/null
		cp -a $a $b; cp -a $a.jsonl $b.jsonl; sleep 1.5; cat <&3
		say firstword 01 >> $a.jsonl; sleep 1.5; cat <&3; cat <&3`, mnt.session(copiedID, "whole/transcript.md"))
	contains(t, followed, "firstword")
}

func TestLargeCopiesAreComparedOnce(t *testing.T) {
	const logSize = 32 << 20
	dir := largeCopies(t, logSize)
	mnt := mountStores(t, dir+"/b", dir+"/a")
	readLastPage := func() { contains(t, read(t, mnt.session(copiedID, "latest.md")), "lastword") }
	mnt.readsAtMost(t, 2*logSize+4<<20, "the last page", readLastPage)
	time.Sleep(1500 * time.Millisecond) // until the stores are looked at again
	mnt.readsAtMost(t, 4<<20, "the last page again", readLastPage)
}

func TestTheRecipeKeepsHistoryAndNoCredentials(t *testing.T) {
	needs(t, "rsync")
	_, recipe, _ := strings.Cut(read(t, "../docs/recipes.md"), "## Keep my history")
	block := func(language string) string {
		return regexp.MustCompile("(?s)```" + language + "\n(.*?)```").FindStringSubmatch(recipe)[1]
	}
	home := t.TempDir()
	sh(t, ".", `for kind in claude codex acpmux gemini copilot cursor; do cp -a testdata/stores/$kind "$1/.$kind"; done`, home)
	sh(t, ".", `mkdir "$1/.pi"; cp -a testdata/stores/pi "$1/.pi/agent"; echo CREDENTIAL > "$1/.pi/agent/auth.json"`, home)
	sh(t, home, `mkdir -p .config/acpfs .claude/shell-snapshots; printf %s "$1" > .config/acpfs/config.toml
		for file in .claude.json .claude/{.credentials.json,settings.json,shell-snapshots/s.sh} \
			.codex/{auth.json,config.toml} .acpmux/config.json .gemini/oauth_creds.json .copilot/config.json \
			$(printf '%s/mcp-auth.json ' .cursor/projects/*); do echo CREDENTIAL > $file; done`, block("toml"))
	show := `export HOME=$PWD; acpfs ls sessions; acpfs cat index/sessions.tsv; acpfs grep e | sort`
	before := sh(t, home, show)
	sh(t, home, "export HOME=$PWD\n"+block("sh"))
	equal(t, "credentials", try(t, home, `grep -rl CREDENTIAL agent-history`).status, 1)
	equal(t, "with the copy", sh(t, home, show), before)
	sh(t, home, "export HOME=$PWD; rm -r .claude .codex .acpmux .pi .gemini .copilot .cursor\n"+block("sh"))
	equal(t, "with only the copy", sh(t, home, show), before)
}
