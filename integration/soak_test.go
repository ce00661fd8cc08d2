//go:build linux

package integration

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"

	"acpfs/internal/synth"
)

// In a soak every prompt is a number that counts up, and a text that follows from it and
// from the session. So a reader can check any page without knowing what the writers did.

func soakText(session string, n int) string {
	return fmt.Sprintf("%s number %d %s.", session, n, strings.Repeat(string(rune('a'+n%26)), n*37%900))
}

var soakPrompt = regexp.MustCompile(`(soak\d) number (\d+) [^\n"]*`)

func checkSoaked(session, text string) error {
	if strings.Contains(text, "\x00") || strings.Contains(text, "Damaged") {
		return errors.New("a NUL or damage")
	}
	previous := -1
	for _, match := range soakPrompt.FindAllStringSubmatch(text[:strings.LastIndexByte(text, '\n')+1], -1) {
		n, _ := strconv.Atoi(match[2])
		if match[0] != soakText(session, n) || previous >= 0 && n != previous+1 {
			return fmt.Errorf("after number %d comes %.80q", previous, match[0])
		}
		previous = n
	}
	return nil
}

// soakWriter appends to a session, and now and then rolls, compacts, cuts, touches, moves,
// compresses, archives or deletes it.
func soakWriter(ctx context.Context, t *testing.T, root, session string, isMux bool) {
	s := synth.New(uint64(session[len(session)-1]))
	for ctx.Err() == nil {
		var log func() *synth.Log
		var add func(text string)
		var dir string
		if isMux {
			m := s.Mux(root, session, 30_000, "")
			log = func() *synth.Log { return m.Log }
			dir = m.Dir
			add = func(text string) {
				m.Prompt(text)
				m.Process(fmt.Sprint("b", m.Seq%50), "make", "running", "")
				m.Say(m.Words(100), 10)
			}
		} else {
			c := s.Claude(root, "/srv/soak", session)
			log = func() *synth.Log { return c.Log }
			dir = c.Path
			add = func(text string) {
				c.Prompt(text)
				c.Bash("make", c.Code(3000), 0)
			}
		}
		for n := 0; n < 600 && ctx.Err() == nil; n++ {
			add(soakText(session, n))
			log().Flush()
			time.Sleep(5 * time.Millisecond)
			path := log().Path
			switch s.IntN(60) {
			case 0: // a torn tail, and its cut
				size := sizeOf(path)
				log().Raw(`{"torn":`)
				log().Flush()
				time.Sleep(20 * time.Millisecond)
				_ = os.Truncate(path, size)
			case 1: // a compaction, which moves every offset
				text, _ := os.ReadFile(path)
				synth.WriteFile(path, "\n"+string(text))
				log().Close()
				*log() = *synth.NewLog(path)
			case 2:
				touch(path)
			case 3:
				if !isMux {
					dir = moveLog(log(), fmt.Sprint(root, "/projects/moved-", s.IntN(3)))
				} else if segments := synth.Segments(dir); len(segments) > 1 {
					compressFile(t, segments[0])
				}
			}
		}
		log().Close()
		if isMux {
			decompressSegments(dir)
			synth.Archive(dir)
		}
		time.Sleep(300 * time.Millisecond)
		if ctx.Err() == nil {
			_ = os.Rename(dir, dir+".tmp-gone")
			_ = os.RemoveAll(dir + ".tmp-gone")
		}
	}
}

// moveLog puts a log that is being written in another folder, and returns its new path.
func moveLog(log *synth.Log, folder string) string {
	path := filepath.Join(folder, filepath.Base(log.Path))
	_ = os.MkdirAll(folder, 0o700)
	_ = os.Rename(log.Path, path)
	log.Path = path
	return path
}

func decompressSegments(dir string) {
	decoder, _ := zstd.NewReader(nil)
	defer decoder.Close()
	paths, _ := filepath.Glob(dir + "/events/*.zst")
	for _, path := range paths {
		compressed, _ := os.ReadFile(path)
		text, _ := decoder.DecodeAll(compressed, nil)
		synth.WriteFile(strings.TrimSuffix(path, ".zst"), string(text))
		_ = os.Remove(path)
	}
}

func sizeOf(path string) int64 {
	info, _ := os.Stat(path)
	return info.Size()
}

// soakRead does one thing that a user might, and returns what it read.
func soakRead(mnt *mounted, session string, random *rand.Rand) (string, error) {
	dir := mnt.session(session)
	readFile := func(name string) (string, error) {
		text, err := os.ReadFile(dir + "/" + name)
		return string(text), err
	}
	switch random.IntN(8) {
	case 0:
		kind := []string{"pages", "events"}[random.IntN(2)]
		entries, err := os.ReadDir(dir + "/" + kind)
		if len(entries) == 0 {
			return "", err
		}
		return readFile(kind + "/" + entries[random.IntN(len(entries))].Name())
	case 1:
		direction := []string{"before-", "after-"}[random.IntN(2)]
		position := random.IntN(1 << random.IntN(22))
		return readFile(fmt.Sprint("pages/", direction, position, ",bytes=8KiB.md"))
	case 2: // follow
		file, err := os.Open(dir + "/whole/transcript.md")
		if err != nil {
			return "", err
		}
		defer file.Close()
		var text strings.Builder
		for i := 0; i < 5 && err == nil; i++ {
			_, err = io.Copy(&text, file)
			time.Sleep(60 * time.Millisecond)
		}
		return text.String(), err
	case 3: // get interrupted
		reader := exec.Command("cat", dir+"/whole/chat.md", dir+"/whole/outline.md")
		if err := reader.Start(); err != nil {
			return "", err
		}
		time.Sleep(time.Duration(random.IntN(5000)) * time.Microsecond)
		_ = reader.Process.Signal(syscall.SIGINT)
		_ = reader.Wait()
		return "", nil
	case 4:
		_, err := readFile([]string{"processes/ps.txt", "trajectories/index.md", "info.json", "../../index/sessions.jsonl", "whole/usage.json"}[random.IntN(5)])
		return "", err
	}
	return readFile("latest.md")
}

// ACPFS_SOAK sets the length, as in ACPFS_SOAK=10m go test -race -timeout 0 -run Soak ./integration
func TestSoak(t *testing.T) {
	length, err := time.ParseDuration(cmp.Or(os.Getenv("ACPFS_SOAK"), "12s"))
	check(t, err)
	mux, claude := t.TempDir(), t.TempDir()
	still := samples(t)
	write(t, mux+"/config.json", "{}")
	check(t, os.Mkdir(claude+"/projects", 0o700))
	const fingerprint = `find . -printf '%p %s %T@ %C@\n' -type f -exec sha256sum {} + | sort | sha256sum`
	before := sh(t, still, fingerprint)
	mnt := mountStores(t, mux, claude, still+"/claude", still+"/codex")
	sh(t, mnt.dir, "find . -type f -exec cat {} + > /dev/null")
	descriptors := func() int { return len(names(t, fmt.Sprintf("/proc/%d/fd", mnt.process.Pid))) }
	idle := descriptors()

	ctx, stop := context.WithTimeout(t.Context(), length)
	defer stop()
	var all sync.WaitGroup
	var checked, refused atomic.Int64
	for i := range 4 {
		all.Go(func() { soakWriter(ctx, t, []string{mux, claude}[i%2], fmt.Sprint("soak", i), i%2 == 0) })
	}
	for i := range 32 {
		all.Go(func() {
			for random := rand.New(rand.NewPCG(uint64(i), 0)); ctx.Err() == nil; {
				session := fmt.Sprint("soak", random.IntN(4))
				text, err := soakRead(mnt, session, random)
				// A name may be gone, or after a rewrite no longer one page.
				if errors.Is(err, syscall.ENOENT) || errors.Is(err, syscall.ESTALE) || errors.Is(err, syscall.EFBIG) {
					refused.Add(1)
					err = nil
				}
				if err = cmp.Or(err, checkSoaked(session, text)); err != nil {
					t.Errorf("%s: %v\n%s", session, err, read(t, mnt.log))
					stop()
				}
				checked.Add(int64(len(text)))
			}
		})
	}
	time.Sleep(length / 2)
	halfway := mnt.counter(t, "status", "VmHWM")
	all.Wait()
	peak := mnt.counter(t, "status", "VmHWM")
	threads := mnt.counter(t, "status", "Threads")
	const spools = 8
	within(t, 10*time.Second, "closing all but the spools", func() bool { return descriptors() <= idle+spools })
	t.Logf("checked %d MB, %d reads refused; peak memory %d MiB halfway and %d MiB at the end; %d threads; descriptors %d before and %d after",
		checked.Load()/1e6, refused.Load(), halfway>>10, peak>>10, threads, idle, descriptors())
	// The race detector multiplies memory and slows reads twentyfold, so only a run without it can level off.
	keepsGrowing := !racing && peak > halfway*3/2+32<<10
	if checked.Load() < 1e6 || keepsGrowing || threads > 100 {
		t.Error("too little was read, or something did not level off")
	}
	equal(t, "the stores that only acpfs touched", sh(t, still, fingerprint), before)

	goroutines := mnt.quit(t)
	t.Log(goroutines, "goroutines at rest")
	if goroutines > 60 {
		t.Errorf("%d goroutines at rest", goroutines)
	}
}
