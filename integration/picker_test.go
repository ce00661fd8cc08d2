//go:build linux

package integration

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestTheFzfRecipeShowsTitlesAndPrintsTheChosenID(t *testing.T) {
	t.Parallel()
	needs(t, "fzf", "jq", "script")
	_, recipe, _ := strings.Cut(read(t, "../docs/recipes.md"), "## Pick a session with fzf")
	_, recipe, _ = strings.Cut(recipe, "```sh\n")
	recipe, _, _ = strings.Cut(recipe, "```")

	const cwd = "/home/dev/work/clients/harbour-authority/services/almanac"
	const olderTitle = "Rebuild the moon tables whenever they change"
	root := t.TempDir()
	writeDated(t, root+"/projects/p/older.jsonl", spoken(cwd, january(1), olderTitle), january(1))
	writeDated(t, root+"/projects/p/newer.jsonl", spoken(cwd, january(2), "Fix the tide table")+bashCall("make tides"), january(2))

	for _, columns := range []int{80, 120} {
		dir := t.TempDir()
		screen, chosen := filepath.Join(dir, "screen"), filepath.Join(dir, "chosen")
		write(t, screen, "")
		picking := fmt.Sprintf("stty cols %d rows 24; {\n%s} > %q", columns, recipe, chosen)
		terminal := exec.CommandContext(t.Context(), "script", "--quiet", "--flush", "--command", picking, screen)
		terminal.Env = append(environment(t), "CLAUDE_CONFIG_DIR="+root, "SHELL=/bin/sh", "TERM=xterm")
		terminal.Stderr = os.Stderr
		keys, err := terminal.StdinPipe()
		check(t, err)
		check(t, terminal.Start())

		// Only the newer session is previewed, so the older one's title is the list's.
		for _, text := range []string{"2026-01-01  almanac  " + olderTitle, "make tides"} {
			within(t, time.Minute, fmt.Sprintf("%d columns show %q", columns, text), func() bool {
				return strings.Contains(read(t, screen), text)
			})
		}
		const down, enter = "\x0e", "\r"
		_, err = keys.Write([]byte(down + enter))
		check(t, err)
		check(t, terminal.Wait())
		equal(t, "the choice", read(t, chosen), "older\n")
	}
}
