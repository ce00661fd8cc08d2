//go:build linux

package integration

import (
	"fmt"
	"strings"
	"syscall"
	"testing"
	"time"

	"acpfs/internal/synth"
)

func TestAStoreThatIsStalledAtStartIsNamedAndShowsLater(t *testing.T) {
	t.Parallel()
	root, c := newClaude(t)
	c.Turn(1000)
	c.Close()
	r := serveRemotely(t, root)
	local := samples(t) + "/claude"
	check(t, r.client.Signal(syscall.SIGSTOP))
	defer func() { _ = r.client.Signal(syscall.SIGCONT) }()
	said := try(t, t.TempDir(), `ln -s "$1" ~/.acpmux; ln -s "$2" ~/.claude
		run() { timeout 30 acpfs "${@:2}" > "$1" 2>&1 || echo "status $?" >> "$1"; }
		run ls --store "$1" --store "$2" ls sessions &
		run grep --store "$1" --store "$2" grep zqxjkv &
		run alone --store "$1" doctor &
		run usual ls sessions &
		wait; for name in ls grep alone usual; do cat $name; echo ===; done`, r.dir, local)
	outputs := strings.Split(said.stdout, "===")
	stalled := "sessions of " + r.dir + " are left out: the store does not answer"
	contains(t, outputs[0], stalled)
	equal(t, "lines of ls", strings.Count(outputs[0], "\n"), 1+len(names(t, mountStores(t, local).path("sessions"))))
	contains(t, outputs[1], stalled, "status 2\n")
	contains(t, outputs[2], stalled, "status 1\n")
	contains(t, outputs[3], ".acpmux are left out")
	lacks(t, outputs[0]+outputs[3], "status")

	mnt := mountStores(t, r.dir, local)
	contains(t, read(t, mnt.log), stalled)
	others := len(names(t, mnt.path("sessions")))
	check(t, r.client.Signal(syscall.SIGCONT))
	within(t, 20*time.Second, "it shows", func() bool { return len(names(t, mnt.path("sessions"))) == others+1 })
}

func TestWhatCannotBeReadIsNamed(t *testing.T) {
	t.Parallel()
	dir := samples(t)
	for name, test := range map[string]struct{ closed, listing string }{
		"store":          {".claude", "sessions"},
		"projects":       {".claude/projects", "sessions"},
		"project":        {".claude/projects/*/", "sessions"},
		"log":            {".claude/projects/*/*-*-*.jsonl", "recent"},
		"agents":         {".claude/projects/*/*/subagents/..", ""},
		"date":           {".codex/sessions/*/*/*/", "sessions"},
		"acpmux session": {".acpmux/sessions/*/", "recent"},
	} {
		t.Run(name, func(t *testing.T) {
			r := asUser(t, `for kind in claude codex acpmux; do cp -r `+dir+`/$kind .$kind; done; chmod -R a+rX .
				closed=(`+test.closed+`); chmod 0 "${closed[0]}"`, `
				acpfs grep zqxjkv 2>&1 || echo "status $?"; echo ===
				acpfs doctor 2> /dev/null || echo "status $?"; echo ===
				acpfs ls `+test.listing+` 2>&1 > /dev/null`, "")
			equal(t, "status: "+r.stderr, r.status, 0)
			outputs := strings.Split(r.stdout, "===")
			contains(t, outputs[0], "permission denied", "status 2\n")
			contains(t, outputs[1], "permission denied", "status 1\n")
			if test.listing != "" {
				contains(t, outputs[2], "permission denied")
			}
		})
	}
}

func TestAcpmuxHomesThatAreCreatedAfterTheMountShow(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	sh(t, home, "mkdir -p .claude/projects")
	mnt := start(t, []string{"env", "HOME=" + home})
	for i, place := range []string{".acpmux/builds/a", ".acpmux/tags/b", ".cmux/chief/c/acpmux", ".acpmux"} {
		m := synth.New(1).Mux(home+"/"+place, fmt.Sprint("chat", i), 1<<20, "")
		m.Turn(100)
		m.Close()
		within(t, 20*time.Second, place+" shows", func() bool { return len(names(t, mnt.path("sessions"))) == i+1 })
		if i == 0 {
			sh(t, home, "ln -s a .acpmux/builds/current") // another name doubles nothing
		}
	}
}

func TestACodexHomeWithNoSessionIsAStore(t *testing.T) {
	t.Parallel()
	said := sh(t, t.TempDir(), `mkdir .codex work; touch work/config.toml
		acpfs --store .codex --store work doctor || true`)
	contains(t, said, "codex store", "/.codex: 0 sessions", "/work: 0 sessions")
}
