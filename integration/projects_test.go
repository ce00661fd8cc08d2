//go:build linux

package integration

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"
)

func TestAProjectIsARepository(t *testing.T) {
	needs(t, "jq")
	root := t.TempDir()
	repository := t.TempDir() + "/kiln"
	const hooked = `{"type":"worktree-state","worktreeSession":{"originalCwd":%q,"worktreePath":"/trees/102"}}` + "\n"
	for id, c := range map[string]struct{ before, cwd string }{
		"a": {"", repository},
		"b": {"", repository + "/.claude/worktrees/fox"},
		"c": {"", repository + "/.worktrees/102/src/.worktrees/inner"},
		"d": {"", repository + ".worktrees/fix"},
		"e": {"", "/home/dev/.codex/worktrees/9f2c/kiln/src"},
		"f": {fmt.Sprintf(hooked, repository), "/trees/102"},
		"g": {"", `C:\dev\glaze`},
		"h": {"", `c:\dev\glaze\.claude\worktrees\x`},
		"i": {"", "/home/dev/.worktrees/clay"},
		"j": {"", "/home/dev/.codex/worktrees/77aa/wheel"},
	} {
		writeDated(t, root+"/projects/p/"+id+".jsonl", c.before+spoken(c.cwd, january(5), "Hi"), january(9))
	}
	mnt := mountStores(t, root)
	equal(t, "projects", fmt.Sprint(names(t, mnt.path("projects"))), "[clay glaze kiln wheel]")
	equal(t, "no mount", sh(t, "/", `acpfs ls --store "$1" projects/kiln | wc -l`, root), "6")
	equal(t, "info.json", field(t, mnt.session("b", "info.json"), "project"), repository)
	equal(t, "index", sh(t, mnt.dir, `jq -r 'select(.id > "d").project' index/sessions.jsonl | xargs`),
		"kiln "+repository+" C:/dev/glaze C:/dev/glaze /home/dev/.worktrees/clay wheel")

	const listed = `acpfs sessions --store "$1" --project "$2" | cut -f3 | xargs`
	for _, dir := range []string{repository + "/.worktrees/new/src", repository + ".worktrees/new"} {
		check(t, os.MkdirAll(dir, 0o755))
		equal(t, dir, sh(t, dir, listed, root, "."), "a b c d e f")
	}
	for _, project := range []string{"kiln", repository, "/trees/102/src", "/home/dev/.codex/worktrees/0000/kiln"} {
		equal(t, project, sh(t, "/", listed, root, project), "a b c d e f")
	}
	equal(t, "drive", sh(t, "/", listed, root, `c:\dev\glaze`), "g h")

	// With two repositories of that name, Codex's worktree could be either's.
	writeDated(t, root+"/projects/p/k.jsonl", spoken("/other/kiln", january(5), "Hi"), january(9))
	equal(t, "ambiguous", sh(t, "/", listed, root, "kiln"), "e")
}

func TestAnEmptySessionIsNotListed(t *testing.T) {
	root := t.TempDir()
	for id, log := range map[string]string{
		"blank":    "",
		"titled":   `{"type":"custom-title","customTitle":"Nothing"}` + "\n",
		"damaged":  "not JSON\n",
		"timeless": `{"type":"user","uuid":"u","message":{"role":"user","content":"Hi"}}` + "\n",
		"parent":   "",
	} {
		writeDated(t, root+"/projects/p/"+id+".jsonl", log, january(9))
	}
	writeDated(t, root+"/projects/p/parent/subagents/agent-a1.jsonl", spoken("/p", january(5), "Hi"), january(9))
	mnt := mountStores(t, root)
	for _, script := range []string{
		"readlink recent/* | cut -d/ -f3", "readlink projects/*/* | cut -d/ -f4", `acpfs sessions --store "$1" | cut -f3`,
	} {
		equal(t, script, sh(t, mnt.dir, script+" | sort | xargs", root), "damaged parent timeless")
	}
	for _, id := range []string{"blank", "damaged", "timeless"} {
		contains(t, field(t, mnt.session(id, "info.json"), "updatedAt"), january(9).UTC().Format(time.DateOnly))
	}
}

func TestAProjectsLinkOutlivesItsTitleAndDate(t *testing.T) {
	root := t.TempDir()
	log := root + "/projects/p/first-0a1b2c3d.jsonl"
	opening := spoken("/kiln", january(5), "Hi")
	writeDated(t, log, opening, january(5))
	mnt := mountStores(t, root)
	old := "projects/kiln/" + names(t, mnt.path("projects/kiln"))[0]
	title := `{"type":"custom-title","customTitle":"Bisque"}` + "\n"
	writeDated(t, log, opening+spoken("/kiln", january(7), "More")+title, january(7))
	within(t, 10*time.Second, "the new name", func() bool {
		return strings.HasSuffix(fmt.Sprint(names(t, mnt.path("projects/kiln"))), "-07_Bisque_0a1b2c3d]")
	})
	settle()
	equal(t, "mounted", field(t, mnt.path(old, "info.json"), "title"), "Bisque")
	const cat = `acpfs cat --store "$1" "$2/info.json"`
	contains(t, sh(t, "/", cat, root, old), "Bisque")
	equal(t, "another id", exists(mnt.path(old+"0")), false)

	writeDated(t, root+"/projects/p/second-0a1b2c3d.jsonl", spoken("/kiln", january(8), "Other"), january(8))
	contains(t, try(t, "/", cat, root, old).stderr, "no such file")
}

func TestListedWrappersLeadToAllOfAnAdoptedSession(t *testing.T) {
	claude := t.TempDir()
	mux := t.TempDir()
	writeDated(t, claude+"/projects/p/inner.jsonl", spoken("/before", january(4), "OLDWORD"), january(9))
	const meta = `{"schema":"acpmux.session.v1","id":"outer","cwd":"/kiln","agentSessionId":"inner"}`
	writeDated(t, mux+"/sessions/outer/session.json", meta, january(9))
	events := mux + "/sessions/outer/events/000001.ndjson"
	writeDated(t, events, "", january(9))
	flags := storeFlags([]string{claude, mux})
	contains(t, sh(t, "/", `acpfs ls "$@" recent`, flags...), "01_OLDWORD") // an empty wrapper hides nothing

	const line = `{"seq":1,"at":%d,"dir":"mux","kind":"user_message","msg":{"text":"Hi"}}` + "\n"
	writeDated(t, events, fmt.Sprintf(line, january(5).UnixMilli()), january(9))
	for _, where := range []string{"recent", "projects/kiln", "--project kiln"} {
		contains(t, sh(t, "/", `acpfs grep "$@" -l OLDWORD `+where, flags...), "sessions/inner/")
	}
}

func TestOtherToolsWorktreesBelongToTheirRepository(t *testing.T) {
	root := t.TempDir()
	for id, cwd := range map[string]string{
		"a": "/srv/orchard",
		"b": "/srv/orchard/.gemini/worktrees/hedges",
		"c": "/home/dev/conductor/workspaces/orchard/lisbon",
		"d": "/mnt/elsewhere/.t3/worktrees/orchard/t3code-5d1e77aa/src",
		"e": "/Users/dev/.superset/worktrees/orchard/x",
		"f": "/home/dev/.cursor/worktrees/orchard/abc",
	} {
		writeDated(t, root+"/projects/p/"+id+".jsonl", spoken(cwd, january(5), "Hi"), january(9))
	}
	equal(t, "projects", sh(t, "/", `acpfs ls --store "$1" projects`, root), "orchard")
	equal(t, "sessions", sh(t, "/", `acpfs sessions --store "$1" --project orchard | cut -f3 | xargs`, root), "a b c d e f")
}

func TestRulesJoinClonesIntoOneProject(t *testing.T) {
	root := t.TempDir()
	clone := t.TempDir() + "/kiln-2"
	check(t, os.Mkdir(clone, 0o755))
	for id, cwd := range map[string]string{
		"a": "/src/kiln-1/docs",
		"b": "/src/kiln-2.worktrees/fix",
		"c": `c:\old\oven`,
		"d": "/src/kiln-1/vendor/glaze",
		"e": "/src/kilns",
	} {
		writeDated(t, root+"/projects/p/"+id+".jsonl", spoken(cwd, january(5), "Hi"), january(9))
	}
	write(t, root+"/c.toml", fmt.Sprintf(`[projects]
		"/src/kiln-?" = "kiln"
		"C:/*/oven" = "kiln"
		"/src/*/vendor/glaze" = "glaze"
		%q = "kiln"`, clone))
	const acpfs = `acpfs --store "$1" --config "$1/c.toml" `
	equal(t, "projects", sh(t, "/", acpfs+"ls projects | xargs", root), "glaze kiln kilns")
	equal(t, "by name", sh(t, "/", acpfs+"sessions --project kiln | cut -f3 | xargs", root), "a b c")
	equal(t, "in a new clone", sh(t, clone, acpfs+"sessions --project . | cut -f3 | xargs", root), "a b c")
	contains(t, sh(t, "/", acpfs+"cat sessions/a/info.json", root), `"project": "kiln"`)

	for rule, cause := range map[string]string{`"/[" = "x"`: "not a pattern", `"src" = "x"`: "start with /", `"/src" = ""`: "no project"} {
		write(t, root+"/c.toml", "[projects]\n"+rule)
		contains(t, try(t, "/", acpfs+"ls", root).stderr, cause)
	}
}
