//go:build linux

package integration

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const wordyPrompt = `über alles
darüber hinaus
Übermut und übel
naïve na ve
日本語 と 日本
call(x) and recall(y) (x)
a --force b--force --forced
foo_bar foo-bar
foobar foo
foofoo
a<b>c
aab
back\slash
plain
x ⚠️warning`

// wordySession returns the flags of a store with one session, its mount, and the session's path.
func wordySession(t *testing.T) (flags []string, mnt *mounted, session string) {
	t.Helper()
	claude, c := newClaude(t)
	c.Prompt(wordyPrompt)
	c.Bash("make", "foo in output", 0)
	c.Prompt(c.Code(100_000) + "\nburied in a prompt\n" + c.Code(100_000))
	c.Bash("dump", c.Code(100_000)+"\nburied in output\n"+c.Code(100_000), 0)
	c.Close()
	mnt = mountStores(t, claude)
	return storeFlags([]string{claude}), mnt, "sessions/" + names(t, mnt.path("sessions"))[0]
}

func TestGrepFlagsMeanWhatTheyDoInGrep(t *testing.T) {
	t.Parallel()
	flags, mnt, session := wordySession(t)
	files := []string{session + "/whole/chat.md", session + "/whole/transcript.md"}
	for _, query := range [][]string{
		{"-w", "über"}, {"-wi", "ÜBER"}, {"-w", "ve"}, {"-w", "日本"}, {"-w", "warning"},
		{"-w", "foo"}, {"-w", "foo|foobar"},
		{"-wF", "(x)"}, {"-wF", "call("}, {"-w", "-e", "--force"}, {"-w", "--", "-bar"}, {"-w", "fo*"}, {"-cw", ""},
		{"-e", "plain", "-e", "aab"}, {"-F", "-e", "a,b", "-e", "(y)"}, {"-c", "-e", "plain", "-e", ""},
		{`\<über`}, {`über\>`}, {`\<ve\>`}, {`\büb`}, {`\Büber`}, {`(\<foo\>.?){2}|ab\>`},
		{`^\w+ alles`}, {`na\Wve`},
		{`^[[:alpha:]]+ hinaus`}, {`^[[:upper:]]berm`}, {`^a{,2}b$`}, {`[\\]slash`}, {`\\<`}, {`[]<]b`}, {`na\sve`},
		{"-A1", "foo"}, {"-B2", "plain|aab"}, {"-C1", "über|aab"}, {"-A0", "über|aab"}, {"-A0", "-C2", "aab"},
		{"-c", "foo"}, {"-c", "absent"}, {"-c", "-C1", "foo"}, {"-cl", "foo"}, {"-l", "-B1", "in output"},
		{"-nr", "aab"},
		{"-o", "foo"}, {"-ow", "foo|foobar"}, {"-oi", "ÜBER"}, {"-o", "o*"}, {"-o", ""}, {"-o", "^foo"}, {"-o", `\<f.`},
		{"-o", "-A1", "über|aab"}, {"-oc", "foo"}, {"-ol", "foo"}, {"-oF", "-e", "foo", "-e", "foob"},
		{"-m1", "foo"}, {"-m2", "-o", "foo"}, {"-m1", "-A2", "foo"}, {"-m2", "-C1", "über|foo"}, {"-m1", "-oA2", "foo"},
		{"-m2", "-c", "foo"}, {"-m1", "-l", "foo"}, {"-m0", "foo"}, {"-m0", "-c", "foo"}, {"-m", "-1", "foo"},
	} {
		dialect := "-E"
		if strings.Contains(query[0], "F") {
			dialect = "-F"
		}
		arguments := slices.Concat([]string{dialect}, query, files)
		ours := try(t, "/", `acpfs grep "$@"`, slices.Concat(flags, arguments)...)
		theirs := try(t, mnt.dir, `LC_ALL=C.UTF-8 grep -Hn "$@"`, arguments...)
		equal(t, fmt.Sprint(query), ours, theirs)
	}
	for pattern, want := range map[string]string{
		`[\/]`: "two characters to grep", `[:space:]`: "[[:space:]]", `[[=a=]]`: "not supported", `(a)\1`: `\1`,
	} {
		r := try(t, "/", `acpfs --demo grep "$1"`, pattern)
		equal(t, pattern, r.status, 2)
		contains(t, r.stderr, want)
	}
}

func TestGrepFlagsOverPages(t *testing.T) {
	t.Parallel()
	flags, mnt, session := wordySession(t)
	for _, query := range [][]string{{"-w", "foo"}, {"-w", "-e", "buried", "-e", "aab"}, {`\<output\>`}} {
		if sameAsGrep(t, mnt, flags, query...) == 0 {
			t.Errorf("%v has no hits", query)
		}
	}
	for _, option := range []string{"-C2", "-A0", "-c", "-m1", "-o"} {
		ours := sh(t, "/", `acpfs grep "$@" 'buried|foo'`, append(flags, option)...)
		files := strings.Fields(sh(t, "/", `acpfs grep "$@" -l 'buried|foo'`, flags...))
		equal(t, option, ours, sh(t, mnt.dir, `grep -EHn 'buried|foo' "$@"`, append(files, option)...))
	}
	for dir, want := range map[string]string{"pages": "foo", "records": "buried"} {
		found := sh(t, "/", `acpfs grep -w 'foo|buried' "$@" | grep -ow 'foo\|buried' | sort -u`,
			append(flags, session+"/"+dir)...)
		equal(t, dir, found, want)
	}

	chat := sh(t, "/", `acpfs grep "$@" --chat 'buried|in output|foofoo'`, flags...)
	hit := regexp.MustCompile(`(?m)^(.*):(\d+):(.*)$`)
	var found []string
	for _, parts := range hit.FindAllStringSubmatch(chat, -1) {
		line := sh(t, "/", `acpfs cat "${@:2}" | sed -n "$1p"`, append([]string{parts[2], parts[1]}, flags...)...)
		equal(t, "the line that a hit names", strings.TrimSpace(line), strings.TrimSpace(parts[3]))
		found = append(found, strings.TrimSpace(parts[3]))
	}
	slices.Sort(found)
	equal(t, "--chat", strings.Join(found, ", "), "buried in a prompt, foofoo")
	contains(t, chat, ",chat.md:", session+"/records/")
}

func TestGrepChatHasTheLinesOfChatFiles(t *testing.T) {
	t.Parallel()
	mnt, dir := mountSamples(t)
	flags := storeFlags([]string{dir + "/claude", dir + "/codex"})
	for _, pattern := range []string{"trademark", "failed", "Bash", "rounding"} {
		// Only chat.md gives the session's directory in its header, and so only it can leave that out of a path.
		ours := sh(t, "/", `acpfs grep --chat "$@" | cut -d: -f3- | grep -v '^# ' | sed '/^- Read/s|/home/dev/shop/||' | sort -u`,
			append(flags, pattern)...)
		theirs := sh(t, mnt.dir, `find sessions -name chat.md -exec grep -h "$1" {} + |
			grep -Ev '^(# |- (Title|Directory|Branch|Session): )' | sort -u`,
			pattern)
		equal(t, pattern, ours, theirs)
	}
}

func TestGrepTakesPaths(t *testing.T) {
	t.Parallel()
	mnt, dir := mountSamples(t)
	flags := storeFlags([]string{dir + "/claude", dir + "/codex"})
	grep := func(arguments ...string) result {
		return try(t, "/", `acpfs grep -l '^## ' "$@"`, slices.Concat(flags, arguments)...)
	}
	all := grep().stdout
	below := func(dirs ...string) (files string) {
		for file := range strings.Lines(all) {
			if slices.ContainsFunc(dirs, func(dir string) bool { return strings.HasPrefix(file, dir+"/") }) {
				files += file
			}
		}
		return files
	}
	agent := regexp.MustCompile(`(?m)^((sessions/[^/]*)/trajectories/.*)/pages/`).FindStringSubmatch(all)
	session := agent[2]
	for _, path := range []string{
		session, session + "/pages", session + "/trajectories", agent[1], agent[1] + "/pages", "sessions",
	} {
		equal(t, path, grep(path+"/"), result{stdout: below(path)})
	}
	project := "projects/" + names(t, mnt.path("projects"))[0]
	recent := "recent/" + names(t, mnt.path("recent"))[0]
	for path, links := range map[string]string{project: project, recent: recent, "recent": "recent", ".": "recent"} {
		sessions := strings.Fields(sh(t, mnt.dir, `find "$1" -type l -exec realpath --relative-to=. {} +`, links))
		equal(t, path, grep(path), result{stdout: below(sessions...)})
	}
	equal(t, "another directory", sh(t, "/", `acpfs grep -l '^## ' "$@" | sort`, append(flags, session+"/whole")...),
		sh(t, mnt.dir, `grep -rl '^## ' "$1" | sort`, session+"/whole"))
	equal(t, "a missing path", grep("sessions/none", session),
		result{stdout: below(session), stderr: "acpfs: sessions/none: no such file or directory\n", status: 2})
	equal(t, "--project with a path",
		try(t, "/", `acpfs --demo grep --project almanac refused projects/harbour`).status, 1)
}

func TestGrepOnATerminalNamesEachSession(t *testing.T) {
	t.Parallel()
	needs(t, "script")
	shown := sh(t, "/", `NO_COLOR=1 script -qec 'acpfs --demo grep -w "refused|Rebuild"' /dev/null < /dev/null`)
	contains(t, shown, "Watch the moon tables · almanac · 2026-03-",
		"\r\n\r\nWhy does the berth service not start? · harbour · ")
	equal(t, "headings of one session", strings.Count(shown, " · harbour · "), 1)
}
