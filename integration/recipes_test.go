//go:build linux

package integration

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
)

// beforeRecipe points acpfs at the demo, and makes the file that the README blames.
const beforeRecipe = `acpfs() { [[ $* == *--store* ]] || set -- --demo "$@"; command acpfs "$@"; }
mkdir -p ~/almanac/tide
printf 'func (s Station) Local(t time.Time) time.Time {\n\treturn t.In(s.Zone)\n}\n' > ~/almanac/tide/table.go
`

func pagesOfManual(t *testing.T) []string {
	pages, err := filepath.Glob("../docs/*.md")
	check(t, err)
	return append(pages, "../README.md")
}

func TestEveryRecipePrintsWhatTheManualShows(t *testing.T) {
	needs(t, "rg", "jq", "fzf")
	mnt := start(t, nil, "--demo")
	manual := ""
	for _, page := range pagesOfManual(t) {
		manual += read(t, page)
	}
	sessions := regexp.MustCompile("(?s)```console\n(.*?)```").FindAllStringSubmatch(manual, -1)
	equal(t, "there are recipes", len(sessions) > 5, true)
	for _, session := range sessions {
		script := beforeRecipe
		want := ""
		for line := range strings.Lines(session[1]) {
			if command, isCommand := strings.CutPrefix(line, "$ "); isCommand {
				script += command
			} else {
				want += line
			}
		}
		equal(t, script, sh(t, mnt.dir, script)+"\n", want)
	}
}

// The demo has no running agent, so this example needs a stand-in.
func TestTheReadmeShowsWhatAWaitingSessionPrints(t *testing.T) {
	root := t.TempDir()
	const id = "session-4f2a91c0"
	asked := time.Now().Add(-70 * time.Minute)
	log := spoken("/srv/almanac", asked, "Clean up the build") + bashCall("rm -r build")
	writeDated(t, root+"/projects/p/"+id+".jsonl", log, asked)
	liveClaude(t, root, id, "waiting")
	shown := onTerminal(t, 100, "--store", root, "--live")
	contains(t, read(t, "../README.md"), "$ acpfs sessions --live\n"+shown+"\n```")
}

func TestEveryLinkOfTheManualLeadsToAHeading(t *testing.T) {
	link := regexp.MustCompile(`\]\(([\w./]*)(?:#([\w-]+))?\)`)
	for _, page := range append(pagesOfManual(t), "../CHANGELOG.md") {
		for _, found := range link.FindAllStringSubmatch(read(t, page), -1) {
			target := filepath.Join(filepath.Dir(page), cmp.Or(found[1], filepath.Base(page)))
			if anchors := anchorsIn(read(t, target)); found[2] != "" && !slices.Contains(anchors, found[2]) {
				t.Errorf("%s links to %s#%s, which is no heading", page, target, found[2])
			}
		}
	}
}

// anchorsIn names headings as GitHub does: "### changes.diff" is changesdiff.
func anchorsIn(markdown string) []string {
	punctuation := regexp.MustCompile(`[^\w -]`)
	var anchors []string
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(markdown, -1) {
		words := punctuation.ReplaceAllString(strings.ToLower(heading[1]), "")
		anchors = append(anchors, strings.ReplaceAll(words, " ", "-"))
	}
	return anchors
}

func TestEveryCommandOfTheSkillFindsSomething(t *testing.T) {
	project := t.TempDir()
	filled := strings.NewReplacer("--project .", "--project almanac", "WORDS", "tide clocks", "PATTERN", "hour", "ID/", "1e5aa84a/")
	blocks := regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(read(t, "../skills/acpfs/SKILL.md"), -1)
	equal(t, "blocks", len(blocks), 4)
	for _, block := range blocks {
		for command := range strings.Lines(filled.Replace(block[1])) {
			if strings.Contains(command, "FILE:LINE") { // the recipe for blame runs it on a file
				continue
			}
			contains(t, strings.ToLower(sh(t, project, strings.Replace(command, "acpfs", "acpfs --demo", 1))), "tide")
		}
	}
}
