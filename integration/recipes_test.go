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
