//go:build linux

package integration

import (
	"fmt"
	"strings"
	"syscall"
	"testing"
	"time"

	"acpfs/fs/mount"
)

func TestEachMistakeGetsOneLineWithItsRemedy(t *testing.T) {
	t.Parallel()
	for script, want := range map[string][]string{
		`echo 'sourcs = []' > c; acpfs --config c ls`:                  {`unknown key "sourcs"`, "the keys are stores"},
		`printf '[page]\nbytes = "big"' > c; acpfs --config c ls`:      {"line 2", `"big" is not a size`, "128 KiB"},
		`echo 'page.bytes = "1,5 MiB"' > c; acpfs --config c ls`:       {"is not a size"},
		`echo 'stores = "x"' > c; acpfs --config c ls`:                 {"stores", "type"},
		`echo 'log.level = "loud"' > c; acpfs --config c ls`:           {"choose error, warn"},
		`acpfs --config none.toml ls`:                                  {"none.toml", "--config"},
		`acpfs --demo --page-bytes 1KiB ls`:                            {"from 4 KiB to 16 MiB"},
		`acpfs --store none mount m`:                                   {"none does not exist", "check the path"},
		`acpfs --store none mount --daemon m`:                          {"none does not exist"},
		`acpfs --store . ls`:                                           {"is not a store", "~/.claude"},
		`acpfs ls`:                                                     {"no stores found", ".codex", "--store PATH"},
		`acpfs --demo --claude-dir . ls`:                               {"not a Claude Code store"},
		`acpfs --demo cat none`:                                        {"none: no such file"},
		`acpfs --demo cat recent`:                                      {"is a directory", "acpfs ls"},
		`acpfs mount`:                                                  {"usage: acpfs mount"},
		`acpfs unmount .`:                                              {"not an acpfs mount"},
		`touch f; acpfs --demo mount .`:                                {"is not empty"},
		`mkdir -p s/projects; acpfs --store s mount s/projects/m`:      {"overlaps the store"},
		`mkdir -p s/projects; ln -s s l; acpfs --store l mount "$PWD"`: {"overlaps the store"},
	} {
		r := try(t, t.TempDir(), script)
		equal(t, script+": status and lines", fmt.Sprint(r.status, strings.Count(r.stderr, "\n")), "1 1")
		contains(t, r.stderr, want...)
	}
}

func TestStoresAreFoundAndSettingsRead(t *testing.T) {
	t.Parallel()
	const count = "acpfs ls sessions | wc -l"
	for script, want := range map[string]string{
		`ln -s "$PWD/claude" ~/.claude; ` + count:                                                                                    "13",
		`ln -s "$PWD/claude" ~/.claude; export CODEX_HOME=codex; ` + count:                                                           "28",
		`mkdir -p ~/.acpmux/tags/x/sessions/s/events; echo {} > ~/.acpmux/tags/x/sessions/s/session.json; ` + count:                  "1",
		`mkdir -p ~/.config/acpfs; ln -s "$PWD/codex" ~/c; echo 'stores = ["~/c"]' > ~/.config/acpfs/config.toml; ` + count:          "15",
		`mkdir acpfs; echo 'stores = ["../claude", "../claude/."]' > acpfs/config.toml; export XDG_CONFIG_HOME=$PWD; ` + count:       "13",
		`echo 'stores = ["claude"]' > c; acpfs --config c --store codex ls sessions | wc -l`:                                         "15",
		`echo 'page.bytes = 4096' > c; acpfs --config c --store codex cat recent/01_Note-last-years-stock/latest.md | grep -c stock`: "2",
	} {
		equal(t, script, sh(t, samples(t), script), want)
	}
	contains(t, sh(t, "/", "acpfs --version"), "acpfs version ")
}

func TestDoctor(t *testing.T) {
	if err := mount.Check(); err != nil {
		unavailable(t, err)
	}
	contains(t, sh(t, samples(t), "CODEX_HOME=codex acpfs doctor"), "FUSE: this user can mount", "/codex: 15 sessions", "/.claude: not there")
}

func TestADaemonMountsUnmountsAndIsClearedAfterACrash(t *testing.T) {
	t.Parallel()
	if err := mount.Check(); err != nil {
		unavailable(t, err)
	}
	dir := samples(t)
	t.Cleanup(func() { _ = mount.Unmount(dir + "/mnt") })
	// A signal to a daemon needs its id, which the mount's own store argument singles out.
	const daemon = `daemon() { for p in /proc/[0-9]*; do if [ "$(tr '\0' ' ' < $p/cmdline)" = "$(command -v acpfs) mount --daemon --store $PWD/claude mnt " ]; then echo ${p#/proc/}; fi; done 2>/dev/null; }
		up() { acpfs mount --daemon --store "$PWD/claude" mnt; ls mnt/sessions | wc -l; }
		gone() { while [ -n "$(daemon)" ]; do sleep 0.01; done; }
		`
	equal(t, "ready on return", sh(t, dir, daemon+"up"), "13")
	contains(t, try(t, dir, "acpfs mount --daemon --demo mnt").stderr, "in use by another acpfs")
	contains(t, try(t, dir, daemon+`kill -9 $(daemon); gone; sleep 0.5; ls mnt`).stderr, "not connected")
	equal(t, "after kill -9", sh(t, dir, daemon+"up"), "13")
	equal(t, "a signal while busy", sh(t, dir, daemon+`exec 7< mnt/README.md; kill -INT $(daemon); gone; ls -A mnt; grep -c " $PWD/mnt " /proc/mounts || true`), "0")
	equal(t, "unmount", sh(t, dir, daemon+`up; acpfs unmount mnt; gone; ls -A mnt`), "13")
}

func TestTheDemoCleansUpAfterItself(t *testing.T) {
	temp := t.TempDir()
	mnt := start(t, []string{"env", "TMPDIR=" + temp}, "--demo")
	contains(t, sh(t, mnt.dir, "cat recent/01_*/latest.md recent/01_*/processes/by-id/*/output"), "tide table", "wrote almanac-2026.pdf")
	check(t, mnt.process.Signal(syscall.SIGINT))
	within(t, 10*time.Second, "the sample is removed", func() bool { return len(names(t, temp)) == 0 })
	equal(t, "the mountpoint", len(names(t, mnt.dir)), 0)
}
