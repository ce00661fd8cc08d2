//go:build linux

package integration

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestAntigravityIsFoundFollowedAndSearched(t *testing.T) {
	const id = "a9000000-0000-4000-8000-000000000004" // its full log starts late
	home := t.TempDir()
	root := filepath.Join(home, ".gemini/antigravity-ide")
	check(t, os.CopyFS(root, os.DirFS("../internal/store/antigravity/testdata/made")))
	mnt := start(t, []string{"env", "HOME=" + home})
	equal(t, "sessions, without subagents", len(names(t, mnt.path("sessions"))), 3)
	equal(t, "source", field(t, mnt.session(id, "info.json"), "source"), "antigravity")
	before := read(t, mnt.session(id, "whole/transcript.md"))
	contains(t, before, "Write the long recipe.", "Less water it is.")

	// The client appends each step to both logs.
	const step = `{"step_index":7,"source":"USER_EXPLICIT","type":"USER_INPUT","status":"DONE",` +
		`"created_at":"2026-11-04T11:00:00Z","content":"<USER_REQUEST>Try the walrus.</USER_REQUEST>"}`
	logs := filepath.Join(root, "brain", id, ".system_generated/logs")
	sh(t, logs, `echo "$1" | tee -a transcript.jsonl transcript_full.jsonl`, step)
	within(t, 5*time.Second, "the step shows", func() bool {
		return strings.Contains(read(t, mnt.session(id, "whole/transcript.md")), "walrus")
	})
	equal(t, "it only grew", read(t, mnt.session(id, "whole/transcript.md")),
		before+"\n## User · 2026-11-04 11:00:00Z\n\nTry the walrus.\n")
	contains(t, sh(t, home, `HOME=$1 acpfs grep 'Four lids'`, home), "/trajectories/a9000000-0000-4000-8000-000000000003/")
	contains(t, sh(t, logs, `acpfs cat --store transcript.jsonl 'sessions/*'`), "Write the long recipe.", "walrus")
}
