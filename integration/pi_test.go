//go:build linux

package integration

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"acpfs/internal/synth"
	"acpfs/internal/testkit/generate"
)

func TestPiIsFoundFollowedAndSearched(t *testing.T) {
	home := t.TempDir()
	root := filepath.Join(home, ".pi/agent")
	log := generate.NewPi(synth.New(1), root, "/srv/shop", "tides")
	defer log.Close()
	log.Turn(200)
	firstTurn := log.Leaf
	log.Prompt("Try the walrus.")
	log.Flush()
	for _, variable := range []string{
		"HOME=" + home, "PI_CODING_AGENT_DIR=" + root, "PI_CODING_AGENT_SESSION_DIR=" + filepath.Dir(log.Path),
	} {
		contains(t, sh(t, home, `env "$1" acpfs grep walrus`, variable), "sessions/tides/", "Try the walrus.")
	}

	mnt := start(t, []string{"env", "HOME=" + home})
	printed := filepath.Join(t.TempDir(), "out")
	write(t, printed, "")
	tail := exec.CommandContext(t.Context(), "bash", "-c", `exec tail -c +1 -s 0.01 -f "$0" &> "$1"`,
		mnt.session("tides", "whole/transcript.md"), printed)
	check(t, tail.Start())
	t.Cleanup(func() { _ = tail.Wait() })
	within(t, 10*time.Second, "tail starts", func() bool { return strings.Contains(read(t, printed), "walrus") })

	log.Leaf = firstTurn
	log.Prompt("Try the narwhal.")
	log.Flush()
	within(t, 10*time.Second, "tail goes on", func() bool { return strings.Contains(read(t, printed), "narwhal") })
	equal(t, "what tail printed", read(t, printed), read(t, mnt.session("tides", "whole/transcript.md")))
	contains(t, read(t, printed), "### Rewound", "abandons the last 1 turn")
}

func TestPiSubagentsAreInALoneFile(t *testing.T) {
	logs, err := filepath.Glob("testdata/stores/pi/sessions/*/*05.jsonl")
	check(t, err)
	for _, isCompressed := range []bool{false, true} {
		dir := t.TempDir()
		write(t, dir+"/log", read(t, logs[0]))
		if isCompressed {
			compressFile(t, dir+"/log")
		}
		hits := sh(t, dir, `acpfs --store log* grep -F 'sum(i.price'`)
		contains(t, hits, "/trajectories/18445f84-1/pages/")
	}
}
