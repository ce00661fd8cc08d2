package gitwork

import (
	"slices"
	"strings"
	"testing"
)

const (
	fix     = "[main 1a2b3c4] Fix the table\n 1 file changed, 1 insertion(+)\n"
	old     = "[main 9f8e7d6] An old change\n"
	url     = "https://github.com/tide/almanac/pull/12"
	another = "https://github.com/tide/almanac/pull/7"
)

func TestOnlyCommitsThatAScriptMadeAreFound(t *testing.T) {
	const made, both, none = "1a2b3c4", "1a2b3c4 9f8e7d6", ""
	for _, test := range []struct {
		script, output string
		failed         bool
		want           string
	}{
		{`git commit -m "Fix the table"`, fix, false, made},
		{`git add . && git commit --amend --no-edit 2>&1 | tail -3; git log --oneline`, fix, false, made},
		{`cd a; HUSKY=0 timeout 60 /usr/bin/git -C b -c user.name=x commit -F msg`, fix, false, made},
		{"git commit -m \"$(cat <<'EOF'\nIt's 5\" wide)\nEOF\n)\"", fix, false, made},
		{"cat > msg <<-EOF\n\tDon't\n\tEOF\n# it's time\ngit \\\n commit -F msg", fix, false, made},
		{`note=$'it\'s'; git commit -m "$note"`, fix, false, made},
		{`bash -lc 'git commit -F msg'`, fix, false, made},
		{`if git commit -F msg; then echo done; fi`, "hook passed\r\n[main 1a2b3c4] Fix\r\n", false, made},
		{`git commit -F msg && git push`, fix + "rejected", true, made},
		{`git commit -F a && git commit -F b`, fix, true, made},
		{`git commit -F a; git commit -F b`, fix + old, false, both},
		{`for f in a b; do git commit -F $f; done`, fix + old, false, both},
		{`git cherry-pick a b`, fix + old, false, both},
		{`git commit -m 'Fix the table'; cat old.log`, fix + old, false, made},
		{`./report && git commit -m 'Fix the table'`, old + fix, false, made},

		{`git commit -F msg`, fix, true, none},
		{`git commit -F msg; cat old.log`, "nothing to commit\n" + old, false, none},
		{`git commit -qm 'Fix the table'; ./report`, fix, false, none},
		{`git commit --dry-run; ./report`, fix, false, none},
		{`git commit -F msg; git log --format=%B`, old, false, none},
		{`git commit -F msg; echo '[main 9f8e7d6] An old change'`, old, false, none},
		{`git commit -F msg`, "    " + fix, false, none},
		{`cat old.log`, fix, false, none},
		{`git log --grep commit`, fix, false, none},
		{`grep -A1 "x; git commit" old.log`, fix, false, none},
		{`echo git commit; ./report # ; git commit`, fix, false, none},
		{"./report <<EOF\ngit commit\nEOF", fix, false, none},
		{strings.Repeat(`"$(`, 100_000), fix, false, none},
	} {
		var hashes []string
		for _, commit := range (Run{test.script, test.output, test.failed}).Commits() {
			hashes = append(hashes, commit.Hash)
		}
		if got := strings.Join(hashes, " "); got != test.want {
			t.Errorf("%.100q: got %q, want %q", test.script, got, test.want)
		}
	}
}

func TestACommitHasItsBranchAndSubject(t *testing.T) {
	for line, want := range map[string]Commit{
		"[feat/a]b 1a2b3c4d5] Fix [x 1234567] y": {"feat/a]b", "1a2b3c4d5", "Fix [x 1234567] y"},
		"[main (root-commit) 1a2b3c4] Start":     {"main", "1a2b3c4", "Start"},
		"[detached HEAD 1a2b3c4] Try":            {"detached HEAD", "1a2b3c4", "Try"},
	} {
		if got := (Run{Script: "git commit", Output: line}).Commits(); !slices.Equal(got, []Commit{want}) {
			t.Errorf("%s: got %q", line, got)
		}
	}
}

func TestOnlyPullRequestsThatAScriptOpenedAreFound(t *testing.T) {
	for _, test := range []struct {
		script, output string
		failed         bool
		want           string
	}{
		{`git push && gh pr create --fill`, "remote: https://github.com/tide/almanac/pull/new/fix\n" + url, false, url},
		{`url=$(gh -R tide/almanac pr create --fill); echo "$url"; gh pr view --json url -q .url`, url + "\n" + url, false, url},
		{`gh pr create --body "After ` + url + `3"`, url, false, url},
		{`gh pr create --fill && gh pr checks`, url + "\nlint fail", true, url},
		{`for b in a b; do gh pr create -H $b; done`, url + "\n" + another, false, url + " " + another},

		{`gh pr create --fill`, url, true, ""},
		{`gh pr create --fill || true`, "a pull request for branch \"a\" into branch \"b\" already exists:\n" + url, false, ""},
		{`cat notes && make && gh pr create && echo done`, url, true, ""},
		{`gh pr create --fill; cat notes`, url + "\n" + another, false, ""},
		{`gh pr create --dry-run --fill`, url, false, ""},
		{`gh pr edit 12 --body 'made by gh pr create'`, url, false, ""},
		{`cat notes`, url, false, ""},
	} {
		got := strings.Join(Run{test.script, test.output, test.failed}.PullRequests(), " ")
		if got != test.want {
			t.Errorf("%q: got %q, want %q", test.script, got, test.want)
		}
	}
}

func FuzzAnyScriptIsRead(f *testing.F) {
	f.Add("git commit -m \"$(cat <<'EOF'\na\nEOF\n)\" | sh -c $'b\\'' # c")
	f.Fuzz(func(t *testing.T, script string) {
		if made := (Run{Script: script, Output: fix}).Commits(); len(made) > 1 {
			t.Errorf("one line made %d commits", len(made))
		}
	})
}
