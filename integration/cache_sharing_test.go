//go:build linux

package integration

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

// answers returns what each command of everyView gives with no cache.
func (a *account) answers() (want []result) {
	for _, command := range everyView {
		want = append(want, a.runWithNoCache(command...))
		equal(a.t, fmt.Sprint(command, ": errors"), want[len(want)-1].stderr, "")
	}
	return want
}

func (a *account) givesAnswers(t *testing.T, want []result) {
	t.Helper()
	for i, command := range everyView {
		sameResult(t, strings.Join(command, " "), a.run(command...), want[i])
	}
}

func TestWritersThatAreKilledLeaveASoundCache(t *testing.T) {
	t.Parallel()
	root, _ := claudeHistory(t, 30, 100<<10)
	a := newAccount(t, root)
	want := a.answers()
	began := time.Now()
	a.run(everyView[0]...)
	wholeRun := time.Since(began)
	random := rand.New(rand.NewPCG(*changesSeed, 0))
	for range 8 {
		check(t, os.RemoveAll(a.cacheDir()))
		asked := random.IntN(len(everyView))
		for range 3 {
			writers := []*exec.Cmd{a.command(everyView[asked]...), a.command(everyView[0]...)}
			for _, writer := range writers {
				check(t, writer.Start())
			}
			for _, writer := range writers {
				time.Sleep(time.Duration(random.Int64N(int64(wholeRun / 2))))
				_ = writer.Process.Kill()
				_ = writer.Wait()
			}
		}
		sameResult(t, fmt.Sprint(everyView[asked]), a.run(everyView[asked]...), want[asked])
		sameResult(t, "a search", a.run(everyView[0]...), want[0])
	}
}

func TestAMountAndSeveralCommandsShareTheCache(t *testing.T) {
	t.Parallel()
	root, _ := claudeHistory(t, 12, 200<<10)
	a := newAccount(t, root)
	want := a.answers()
	const readAll = `find sessions index whole -type f | sort | xargs cksum`
	wantFiles := sh(t, a.mount("--no-cache").dir, readAll)
	mnt := a.mount()
	tests := map[string]func(*testing.T){
		"mount": func(t *testing.T) { sameText(t, "the files", sh(t, mnt.dir, readAll), wantFiles) },
		"clear": func(*testing.T) {
			time.Sleep(200 * time.Millisecond)
			a.run("cache", "clear")
		},
	}
	for i := range 3 {
		tests[fmt.Sprint("commands ", i)] = func(t *testing.T) { a.givesAnswers(t, want) }
	}
	atOnce(t, tests)
	sameText(t, "a later mount's files", sh(t, a.mount().dir, readAll), wantFiles)
}

func TestACacheThatCannotBeWrittenChangesNoAnswer(t *testing.T) {
	t.Parallel()
	needsRoot(t)
	root, _ := claudeHistory(t, 12, 200<<10)
	want := newAccount(t, root).answers()
	onTmpfs := func(t *testing.T, size string) (a *account, disk string) {
		a = newAccount(t, root)
		disk = filepath.Dir(a.cacheDir())
		check(t, os.Mkdir(disk, 0o700))
		check(t, unix.Mount("tmpfs", disk, "tmpfs", 0, "size="+size))
		t.Cleanup(func() { check(t, unix.Unmount(disk, unix.MNT_DETACH)) })
		return a, disk
	}
	t.Run("a disk that fills up", func(t *testing.T) {
		a, _ := onTmpfs(t, "128k")
		a.givesAnswers(t, want)
	})
	t.Run("a read-only disk", func(t *testing.T) {
		a, disk := onTmpfs(t, "64m")
		a.run(everyView[0]...)
		equal(t, "it has texts", len(a.cacheFiles("text-")) > 0, true)
		check(t, unix.Mount("", disk, "", unix.MS_REMOUNT|unix.MS_RDONLY, ""))
		a.givesAnswers(t, want)
	})
}

func TestAMountThatStartsFromTheCacheFollowsItsLogs(t *testing.T) {
	t.Parallel()
	tests := map[string]func(*testing.T){}
	bothAges(tests, "claude", func(t *testing.T, age func()) {
		root, c := newClaude(t)
		defer c.Close()
		c.Turn(4000)
		c.Prompt("Why the glaze crazes")
		for c.Size < 5<<20 {
			c.Turn(4000)
		}
		c.Flush()
		a := newAccount(t, root)
		age()
		views := []string{"whole/transcript.md", "whole/chat.md", "whole/outline.md", "whole/usage.json", "pages/[0-9]*"}
		catAll := func() (text string) {
			for _, view := range views {
				text += a.runWithNoCache("cat", "sessions/"+chat+"/"+view).stdout
			}
			return strings.TrimSuffix(text, "\n")
		}
		readAll := "cat " + strings.Join(views, " ")
		first := a.mount()
		sh(t, first.session(chat), readAll)
		first.stop()

		mnt := a.mount()
		sameText(t, "at first", sh(t, mnt.session(chat), readAll), catAll())
		followed := open(t, mnt.session(chat, "whole/transcript.md"))
		tailed := rest(t, followed)
		c.Prompt("And the pinholes?")
		c.Answer("Those are gas.")
		c.Flush()
		within(t, 10*time.Second, "the new turn is read", func() bool {
			tailed += rest(t, followed)
			return strings.Contains(tailed, "Those are gas.")
		})
		sameText(t, "what tail -f read", tailed, a.runWithNoCache("cat", chat+"/whole/transcript.md").stdout)
		settle()
		sameText(t, "after an append", sh(t, mnt.session(chat), readAll), catAll())

		overwrite(t, c.Path, "crazes", "shines")
		settle()
		sameText(t, "after an edit", sh(t, mnt.session(chat), readAll), catAll())
	})
	atOnce(t, tests)
}
