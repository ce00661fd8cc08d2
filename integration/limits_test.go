//go:build linux

package integration

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/klauspost/compress/zstd"

	"acpfs/fs"
	"acpfs/fs/mount"
	"acpfs/internal/catalog"
	decoding "acpfs/internal/log/decode"
	"acpfs/internal/log/ndjson"
	"acpfs/internal/log/transcript"
	"acpfs/internal/store"
	"acpfs/internal/store/claude"
	"acpfs/internal/synth"
	"acpfs/safeopen"
)

// capped runs acpfs with at most 768 MiB of data and a minute of processor time.
func capped(t *testing.T, stores ...string) *mounted {
	if racing {
		t.Skip("the race detector needs far more memory")
	}
	needs(t, "prlimit")
	return start(t, []string{"prlimit", "--data=805306368", "--cpu=60"}, storeFlags(stores)...)
}

func TestALinePastTheLimitIsAbridgedVisibly(t *testing.T) {
	root, c := newClaude(t)
	c.Prompt("starts " + strings.Repeat("x", ndjson.MaxWholeLine) + " ends")
	c.Prompt("after")
	c.Close()
	mnt := capped(t, root)
	for _, file := range []string{"records/1.md", "whole/transcript.md"} {
		contains(t, read(t, mnt.session(chat, file)), "starts xxx", "bytes are over the limit for one line", "xxx ends")
	}
	equal(t, "as logged", stat(t, mnt.session(chat, "records/1.json")).Size > ndjson.MaxWholeLine, true)
	mnt.staysUnder(t, 64)
}

func TestNestingPastTheLimitIsDamage(t *testing.T) {
	root, c := newClaude(t)
	for _, depth := range []int{4000, 4097, 5 << 20} {
		c.Chain("user", fmt.Sprintf(`"deep":%s%s,"message":{"content":"depth %d"}`, strings.Repeat("[", depth), strings.Repeat("]", depth), depth))
	}
	c.Raw(strings.Repeat(`{"a":`, 3<<20) + "\n")
	c.Chain("user", `"message":{"content":"wide"},"wide":[`+strings.Repeat("1,", 10<<20)+`1]`)
	c.Prompt("after")
	c.Close()
	text := markdown(t, capped(t, root).session(chat))
	contains(t, text, "depth 4000", "\nwide\n", "\nafter\n")
	equal(t, "marks", strings.Count(text, "### Damaged"), 3)
}

func TestZstdPastTheLimitsIsRefused(t *testing.T) {
	root := t.TempDir()
	segment := func(id string, write func(*os.File)) {
		m := synth.New(1).Mux(root, id, 1<<20, "")
		m.Close()
		check(t, os.Remove(m.Path))
		file, err := os.Create(m.Path + ".zst")
		check(t, err)
		write(file)
		check(t, file.Close())
	}
	segment("bomb", func(file *os.File) {
		encoder, err := zstd.NewWriter(nil)
		check(t, err)
		_, err = file.WriteString(strings.Repeat(string(encoder.EncodeAll(make([]byte, 256<<20), nil)), 4))
		check(t, err)
	})
	segment("window", func(file *os.File) { // a frame that declares a window of 144 MiB
		_, err := file.Write([]byte{0x28, 0xb5, 0x2f, 0xfd, 0, 17<<3 | 1, 9, 0, 0, '\n'})
		check(t, err)
	})
	mnt := capped(t, root)
	for id, why := range map[string]string{"bomb": "more than 2000 times its size", "window": "window is over the limit of 128 MiB"} {
		failsWith(t, mnt.session(id, "latest.md"), syscall.EIO)
		contains(t, read(t, mnt.log), why)
	}
	mnt.staysUnder(t, 64)
}

func TestForksPastTheLimitSayWhatIsMissing(t *testing.T) {
	mux, codexRoot, s := t.TempDir(), t.TempDir(), synth.New(1)
	var threads []string
	for depth := range store.MaxDepth + 2 {
		meta, header := "", ""
		if depth > 0 {
			meta = fmt.Sprintf(`"historyFrom":{"session":"d%d","throughSeq":%d}`, depth-1, 2*depth)
			header = fmt.Sprintf(`"history_base":{"thread_id":%q,"end_ordinal_exclusive":%d}`, threads[depth-1], 4*depth)
		}
		m, c := s.Mux(mux, fmt.Sprint("d", depth), 1<<20, meta), s.Codex(codexRoot, "/srv", 4*depth, header)
		m.Seq, threads = int64(2*depth), append(threads, c.ID)
		m.Prompt("Go.")
		c.Prompt("Go.")
		m.Close()
		c.Close()
	}
	mnt := capped(t, mux, codexRoot)
	for id, past := range map[string]bool{"d64": false, "d65": true, threads[64]: false, threads[65]: true} {
		text := markdown(t, mnt.session(id))
		equal(t, id, fmt.Sprint(strings.Count(text, "## User"), strings.Contains(text, "more than 64 forks away")), fmt.Sprint(65, past))
	}
}

func TestTwentyThousandSessionsWithFewDescriptors(t *testing.T) {
	t.Parallel()
	needs(t, "prlimit")
	root, s := t.TempDir(), synth.New(1)
	for i := range 20_000 {
		c := s.Claude(root, fmt.Sprint("/srv/p", i%100), s.UUID())
		c.Prompt("Hello.")
		c.Close()
	}
	mnt := start(t, []string{"prlimit", "--nofile=256"}, "--store", root)
	equal(t, "counts", sh(t, mnt.dir, `wc -l < index/sessions.jsonl; ls projects/* | grep -c Hello
		ls sessions | sed 's|.*|sessions/&/latest.md|' | xargs -P 32 -n 200 grep -c ^Hello | grep -c ':1$'
		prlimit --nofile=256 acpfs --store "$1" grep -l Hello | wc -l`, root), "20000\n20000\n20000\n20000")
}

// faulty is a Claude store whose decoder panics on a word.
type faultyStore struct{ store.Store }

func (s faultyStore) Find(id string, progress func()) ([]*store.Session, error) {
	found, err := s.Store.Find(id, progress)
	for i := range found {
		sound := found[i]
		faulty := *sound
		faulty.Current = func() (*store.Snapshot, error) { return withFault(sound) }
		found[i] = &faulty
	}
	return found, err
}

func withFault(session *store.Session) (*store.Snapshot, error) {
	sound, err := session.Transcript()
	if err != nil {
		return nil, err
	}
	shape := sound.Shape
	shape.Format.Decode = func(r *decoding.Record, c decoding.Context) {
		if strings.Contains(string(r.Line), "boom") {
			panic("boom")
		}
		sound.Format.Decode(r, c)
	}
	return (*store.Snapshot)(sound.Within(sound.All(), shape)), nil
}

// The fault has to be built in, so this one mount is served by the test itself.
func TestAPanicFailsOnlyItsOwnRequest(t *testing.T) {
	if err := mount.Check(); err != nil {
		unavailable(t, err)
	}
	root, c := newClaude(t)
	for c.Size < 20<<20 {
		if c.Turn(4000); c.Size>>20 == 10 {
			c.Prompt("boom")
		}
	}
	c.Close()
	kind := claude.Kind
	kind.OpenStore = func(root safeopen.Root, engine *transcript.Engine) store.Store {
		return faultyStore{claude.Kind.Open(root, engine)}
	}
	tree := fs.New(catalog.New([]*catalog.Source{catalog.NewSource(transcript.NewEngine(transcript.DefaultBudgets), kind, safeopen.Root(root))}), fs.Options{PageBytes: 128 << 10})
	served, err := mount.Start(filepath.Join(t.TempDir(), "mnt"), tree, nil)
	check(t, err)
	defer func() { check(t, served.Stop()) }()
	for _, script := range []string{"ls pages", "cat whole/transcript.md", "cat pages/after-10500000.md", "ls pages"} {
		contains(t, try(t, "/", `cd "$1"; `+script, served.Dir+"/sessions/"+chat).stderr, "Input/output error")
		contains(t, sh(t, "/", `cat "$1/latest.md"`, served.Dir+"/sessions/"+chat), "## User")
	}
}
