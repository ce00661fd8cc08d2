//go:build linux

package integration

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"acpfs/internal/synth"
)

func TestAnyTitleGivesAUsableUniqueName(t *testing.T) {
	root := t.TempDir()
	s := synth.New(1)
	titles := []string{"a/b/../c", "Ship it 🚀", strings.Repeat("é", 1000), "bell\a\x1b[31m\ttab\nline", "-rf", ".hidden", "=1+1", "///", "same", "same"}
	for i, title := range titles {
		c := s.Claude(root, "/srv/almanac", fmt.Sprint(i, "-one-ending"))
		c.Prompt("Hi.")
		c.Title(title)
		c.Close()
	}
	mnt := mountStores(t, root)
	equal(t, "recent/", strings.Join(names(t, mnt.path("recent")), " "),
		"01_same 02_same 03_untitled 04_1-1 05_hidden 06_rf 07_bell␇-tab-line 08_"+strings.Repeat("é", 29)+" 09_Ship-it-🚀 10_a-b-..-c")
	project := names(t, mnt.path("projects/almanac"))
	equal(t, "names", len(project), len(titles))
	contains(t, strings.Join(project, " "), "2026-03-14_rf_e-ending", "2026-03-14_same_8-one-ending")
	equal(t, "each opens", sh(t, mnt.dir, "for s in recent/* projects/*/*; do cat $s/latest.md; done | grep -c '^Hi'"), "20")
	rows := strings.Split(strings.TrimSuffix(read(t, mnt.path("index/sessions.tsv")), "\n"), "\n")
	equal(t, "header", rows[0], "updated\tsource\tid\tcwd\ttitle")
	for _, row := range rows {
		equal(t, "fields of "+row, strings.Count(row, "\t"), 4)
		equal(t, "a formula", regexp.MustCompile("\t[=+@-]").FindString(row), "")
	}
}

func TestProjectsAreNamedByTheirDirectories(t *testing.T) {
	root := t.TempDir()
	s := synth.New(1)
	for _, cwd := range []string{"/home/a/shop", "/home/b/shop", "/srv/blog", "/srv/blog/", "/", "/srv/.config", `C:\src\tool`, "/x/a-b/c", "/x/a/b-c", "/y/c", "/y/b-c"} {
		c := s.Claude(root, cwd, s.UUID())
		c.Prompt("Hi.")
		c.Close()
	}
	write(t, root+"/config.toml", "recent.count = 3")
	mnt := start(t, []string{"env", "TZ=Pacific/Honolulu"}, "--store", root, "--config", root+"/config.toml")
	projects := names(t, mnt.path("projects"))
	equal(t, "projects", len(projects), 10)
	contains(t, fmt.Sprint(projects), "a-shop b-shop blog config root tool", "y-b-c y-c")
	if _, err := time.LoadLocation("Pacific/Honolulu"); err == nil {
		contains(t, names(t, mnt.path("projects/tool"))[0], "2026-03-13_Hi_")
	}
	equal(t, "recent.count", len(names(t, mnt.path("recent"))), 3)
}

func TestAWrappedSessionIsShownOnce(t *testing.T) {
	needs(t, "rg")
	claude, c := newClaude(t)
	c.Prompt("A phrase to find.")
	c.Close()
	mux := t.TempDir()
	m := synth.New(1).Mux(mux, "outer", 1<<20, `"agentSessionId":"`+chat+`"`)
	m.Prompt("A phrase to find.")
	m.Close()
	mnt := mountStores(t, claude, mux)
	equal(t, "counts", sh(t, mnt.dir, "ls sessions | wc -l; wc -l < index/sessions.jsonl; readlink recent/* projects/*/*"), "2\n2\n../sessions/outer\n../../sessions/outer")
	equal(t, "rg", sh(t, mnt.dir, "rg 'phrase to find' ."), "./sessions/outer/pages/0001_1-1.md:A phrase to find.")
	equal(t, "grep", sh(t, mnt.dir, `acpfs grep --store "$1" --store "$2" -l 'phrase to find'`, claude, mux), "sessions/outer/pages/1-1.md")
	equal(t, "resume", field(t, mnt.session("outer", "info.json"), "resume"), "cd /srv/almanac && claude --resume "+chat)
}

func TestTheOutlineNamesWhatIsOnEachPage(t *testing.T) {
	dir := samples(t)
	mnt := start(t, nil, "--store", dir+"/claude", "--page-bytes", "4KiB")
	for id, want := range map[string]string{
		"01": "Failed, exit 3: Bash `echo checking;", "04": "`trajectories/a3e5eda947ea3e75e/`: Agent `Review cart`", "06": " Compacted\n", "07": "**User:** Make it Spanish.",
	} {
		outline := read(t, mnt.sample(t, id)+"/whole/outline.md")
		contains(t, outline, want)
		var pages []string
		for i, match := range regexp.MustCompile("(?m)^## `pages/(.*)` · 2027").FindAllStringSubmatch(outline, -1) {
			pages = append(pages, fmt.Sprintf("%04d_%s", i+1, match[1]))
		}
		equal(t, "pages", fmt.Sprint(pages), fmt.Sprint(names(t, filepath.Join(mnt.sample(t, id), "pages"))))
	}
}

func TestProbingForARepositoryStartsNoScan(t *testing.T) {
	needs(t, "git")
	root, c := newClaude(t)
	for c.Size < 10<<20 {
		c.Turn(4000)
	}
	c.Close()
	for i := range 200 {
		other := c.Claude(root, "/srv/almanac", fmt.Sprint("other", i))
		other.Turn(4000)
		other.Close()
	}
	mnt := mountStores(t, root)
	mnt.readsAtMost(t, 512<<10, "git status and a prompt", func() {
		sh(t, mnt.dir, `for dir in . recent projects index sessions sessions/$1/{.,pages,records,whole,processes/by-id,trajectories}; do
			(cd $dir; ! git status 2>/dev/null; ! test -e .envrc -o -e .hg); done; cd sessions/$1/pages; ! test -e package.json`, chat)
	})
}
