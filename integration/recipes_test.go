//go:build linux

package integration

import (
	"regexp"
	"strings"
	"testing"
)

func TestEveryRecipePrintsWhatTheManualShows(t *testing.T) {
	needs(t, "rg", "jq", "fzf")
	mnt := start(t, nil, "--demo")
	manual := read(t, "../README.md") + read(t, "../docs/recipes.md")
	sessions := regexp.MustCompile("(?s)```console\n(.*?)```").FindAllStringSubmatch(manual, -1)
	equal(t, "there are recipes", len(sessions) > 5, true)
	for _, session := range sessions {
		script := `acpfs() { [[ $* == *--store* ]] || set -- --demo "$@"; command acpfs "$@"; }` + "\n"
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
