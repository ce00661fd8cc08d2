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

	"acpfs/internal/synth"
)

func compress(t *testing.T, text string) string {
	encoder, err := zstd.NewWriter(nil)
	check(t, err)
	return string(encoder.EncodeAll([]byte(text), nil))
}

// freeze turns a plain segment into a cold one.
func freeze(t *testing.T, segment string) {
	var frames, chunks []string
	raw, compressed := 0, 0
	text := read(t, segment)
	for rest := text; rest != ""; {
		size := min(len(rest), 20_000)
		size += strings.IndexByte(rest[size-1:], '\n')
		frame := compress(t, rest[:size])
		frames = append(frames, frame)
		chunks = append(chunks, fmt.Sprintf("[%d,%d,%d,%d,0]", raw, size, compressed, len(frame)))
		raw += size
		compressed += len(frame)
		rest = rest[size:]
	}
	number := strings.TrimSuffix(filepath.Base(segment), ".ndjson")
	write(t, filepath.Dir(segment)+"/../cold-segments/"+number+".zst", strings.Join(frames, ""))
	write(t, strings.TrimSuffix(segment, "ndjson")+"cold.idx", fmt.Sprintf(`{"schema":"acpmux.cold-seg.v1","rawLen":%d,"chunks":[%s]}`, raw, strings.Join(chunks, ",")))
	check(t, os.Remove(segment))
}

func compressFile(t *testing.T, path string) {
	write(t, path+".zst", compress(t, read(t, path)))
	check(t, os.Remove(path))
}

// everyText returns what a session shows, apart from where its positions and pages fall.
func everyText(t *testing.T, dir string) [3]string {
	_, transcript, _ := strings.Cut(read(t, dir+"/whole/transcript.md"), "\n")
	return [3]string{
		transcript,
		loggedTexts(markdown(t, dir)),
		loggedTexts(joined(chain(t, dir+"/pages", ".md", false))),
	}
}

func TestEachCompressedFormReadsLikeItsPlainTwin(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	forms := map[string]func(dir string, segments []string){
		"plain":   func(string, []string) {},
		"archive": func(dir string, _ []string) { synth.Archive(dir) },
		"mixed": func(dir string, segments []string) {
			for i, segment := range segments[:len(segments)-1] {
				[]func(*testing.T, string){freeze, compressFile}[i%2](t, segment)
			}
			write(t, segments[len(segments)-1]+".zst", "the plain file wins")
			write(t, dir+"/cold.zst", "segments win")
			write(t, dir+"/events/000002.ndjson.compact", "a leftover\n")
			write(t, dir+"/events-index/000001.ndjson", "a cache\n")
		},
	}
	for id, change := range forms {
		m := synth.New(1).Mux(root, id, 200<<10, "")
		for range 150 {
			m.Turn(4000)
		}
		m.Close()
		change(m.Dir, synth.Segments(m.Dir))
	}
	mnt := mountStores(t, root)
	plain := mnt.session("plain")
	for id := range forms {
		equal(t, id, everyText(t, mnt.session(id)), everyText(t, plain))
		equal(t, id+" events", joined(chain(t, mnt.session(id, "events"), ".jsonl", true)),
			joined(chain(t, plain+"/events", ".jsonl", true)))
		equal(t, id+" raw", read(t, mnt.session(id, "whole/raw.jsonl")), loggedLines(t, root+"/sessions/plain"))
	}
}

func TestReadingEveryPageOfAnArchiveDecodesItOnce(t *testing.T) {
	t.Parallel()
	root, m := newMux(t, 8<<20, "")
	for range 5000 {
		m.Turn(4000)
	}
	m.Close()
	size := int64(len(synth.Segments(m.Dir))) * 8 << 20
	synth.Archive(m.Dir)
	mnt := mountStores(t, root)
	mnt.readsAtMost(t, 1<<20, "describing it", func() { sh(t, mnt.dir, "cat index/* recent/*/info.json; ls recent/*/") })
	equal(t, "prompts", sh(t, mnt.session(chat), "cat pages/* | grep -c '^## User'"), "5000")
	if written := mnt.counter(t, "io", "wchar"); written > 3*size/2 {
		t.Errorf("wrote %d bytes for an archive of %d", written, size)
	}
	mnt.staysUnder(t, 128)
}

func TestAcpmuxForks(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	session := func(id, from string, through int64, prompts ...string) *synth.Mux {
		meta := ""
		if from != "" {
			meta = fmt.Sprintf(`"historyFrom":{"session":%q,"throughSeq":%d}`, from, through)
		}
		m := synth.New(1).Mux(root, id, 500, meta)
		m.Seq = through
		for _, prompt := range prompts { // four records each
			m.Prompt(prompt)
			m.Record("mux", "failover", `{"from":"a","to":"b"}`)
			m.EndTurn()
		}
		m.Close()
		return m
	}
	synth.Archive(session("a", "", 0, "a1", "a2", "a3").Dir)
	session("b", "a", 8, "b1", "b2")
	session("c", "b", 12, "c1")
	session("early", "b", 4, "e1")
	session("empty", "b", 12)
	session("orphan", "gone", 4, "o1")
	session("loop1", "loop2", 4, "l1")
	session("loop2", "loop1", 2, "l2")
	between := session("between", "b", 8, "m1") // the daemon has copied the history in, and not yet said so
	write(t, between.Dir+"/events/000000.ndjson", `{"seq":1,"at":1,"dir":"mux","kind":"user_message","msg":{"text":"copied"}}`+"\n")
	mnt := mountStores(t, root)
	for id, want := range map[string]string{
		"b": "a1 a2 b1 b2", "c": "a1 a2 b1 c1", "early": "a1 e1", "empty": "a1 a2 b1", "between": "copied m1",
		"orphan": "> It is in session gone, which is not in this store. o1",
		"loop1":  "> It is in session loop1, which is itself a fork of this one. l2 l1",
	} {
		eachView(t, mnt.session(id), func(text string) { equal(t, id, loggedTexts(text), want) })
	}
	equal(t, "only some kinds are inherited", strings.Count(markdown(t, mnt.session("c")), "Failover"), 1)
	equal(t, "forkOf", field(t, mnt.session("c", "info.json"), "forkOf"), "b")
	contains(t, field(t, mnt.session("c", "info.json"), "sourcePaths"), "sessions/c", "sessions/b", "sessions/a")
}

func TestAcpmuxSessionsThatAreNotQuiteThere(t *testing.T) {
	root, m := newMux(t, 1<<20, "")
	m.Prompt("No session.json yet.")
	m.Record("mux", "user_message", `{"text":"a line"}`)
	m.Seq--
	m.Record("mux", "user_message", `{"text":"written again"}`)
	m.Close()
	check(t, os.Remove(m.Dir+"/session.json"))
	write(t, root+"/sessions/cloud/session.json", `{"name":"Far away","status":"closed","updatedAt":1790000000000}`)
	write(t, root+"/sessions/cloud/cold.zst.cloud", "{}")
	write(t, root+"/sessions/residue/session.json", `{"status":"closed"}`)
	write(t, root+"/sessions/residue/events/000001.ndjson", "")
	write(t, root+"/sessions/unrelated/notes.txt", "")
	mnt := mountStores(t, root)
	equal(t, "recent/", fmt.Sprint(names(t, mnt.path("recent"))), "[01_Far-away 02_No-session.json-yet]")
	contains(t, read(t, mnt.session("cloud", "latest.md")), "only in cloud storage")
	eachView(t, mnt.session(chat), func(text string) {
		equal(t, "texts", loggedTexts(text), "No session.json yet. a line written again")
	})
}

func TestCodexForksAndCompressedRollouts(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	s := synth.New(1)
	thread := func(base string, end int, prompts ...string) *synth.Codex {
		header := ""
		if base != "" { // with an offset that a rewrite has made stale
			header = fmt.Sprintf(`"forked_from_id":%q,"history_base":{"thread_id":%[1]q,"end_ordinal_exclusive":%d,"end_byte_offset":7}`, base, end)
		}
		s.Now = s.Now.AddDate(0, 0, 40)
		c := s.Codex(root, "/srv/almanac", end, header)
		for _, prompt := range prompts { // three lines each
			c.Prompt(prompt)
		}
		c.Close()
		return c
	}
	a := thread("", 0, "a1", "a2", "a3")
	b := thread(a.ID, 7, "b1", "b2")
	want := map[string]string{
		a.ID:                      "a1 a2 a3",
		b.ID:                      "a1 a2 b1 b2",
		thread(b.ID, 11, "c1").ID: "a1 a2 b1 c1",
		thread(b.ID, 4, "d1").ID:  "a1 d1",
	}
	const gone = "019ce5a7-0000-7000-8000-000000000000"
	want[thread(gone, 4, "o1").ID] = "> It is in rollout " + gone + ", which is not in this store. o1"
	orphan := s.Codex(root, "/srv/almanac", 0, `"parent_thread_id":"`+gone+`"`)
	orphan.Prompt("an agent whose parent is gone")
	orphan.Close()
	want[orphan.ID] = "an agent whose parent is gone"
	for round := range 2 {
		mnt := mountStores(t, root)
		for id, texts := range want {
			eachView(t, mnt.session(id), func(text string) { equal(t, "texts", loggedTexts(text), texts) })
			lacks(t, markdown(t, mnt.session(id)), "Rewound")
		}
		equal(t, "sessions", len(names(t, mnt.path("sessions"))), len(want))
		if round == 0 {
			compressFile(t, a.Path)
			sh(t, root, `mkdir archived_sessions; mv "$1.zst" archived_sessions`, a.Path)
			write(t, b.Path+".zst", "the plain file wins")
		}
	}
}

// These shapes are in Codex's source, and in none of the samples.
func TestCodexLinesThatTheSamplesLack(t *testing.T) {
	root := t.TempDir()
	c := synth.New(1).Codex(root, "/srv/almanac", 0, "")
	for _, l := range [][2]string{
		{"event_msg", `{"type":"user_message","message":"Tidy up."}`},
		{"event_msg", `{"type":"agent_reasoning_raw_content","text":"Raw thought."}`},
		{"response_item", `{"type":"web_search_call","action":{"type":"search","query":"tides"}}`},
		{"response_item", `{"type":"local_shell_call","call_id":"c1","action":{"command":["bash","-lc","ls"]}}`},
		{"response_item", `{"type":"function_call","name":"spawn_agent","call_id":"c2","arguments":"{\"task_name\":\"t\",\"message\":\"gAAAAAB\"}"}`},
		{"event_msg", `{"type":"item_completed","item":{"type":"FileChange","id":"exec-1","changes":{"/old.go":{"type":"delete","content":"gone\n"}}}}`},
		{"inter_agent_communication", `{"author":"/root/t","content":"Some mail."}`},
		{"event_msg", `{"type":"thread_rolled_back","num_turns":2}`},
	} {
		c.Append(l[0], l[1])
	}
	c.Close()
	contains(t, withoutTimes(markdown(t, mountStores(t, root).session(c.ID))), "Tidy up.", "> *Thinking:* Raw thought.", "### WebSearch `tides`", "### Bash `ls`",
		"> *Task:* (encrypted)", "### Edit `/old.go`\n\nDeleted.\n\n  ```diff\n  -gone\n",
		"## From `t`\n\nSome mail.", "abandons the last 2 turns")
}

func TestAnArchiveThatIsCutShortKeepsItsEarlierSegments(t *testing.T) {
	root, m := newMux(t, 256<<10, "")
	for range 200 {
		m.Turn(4000)
	}
	m.Close()
	synth.Archive(m.Dir)
	whole := read(t, m.Dir+"/cold.zst")
	write(t, m.Dir+"/cold.zst", whole[:len(whole)/2])
	mnt := mountStores(t, root)
	contains(t, read(t, mnt.session(chat, "pages/after-0.md")), "## User")
	failsWith(t, mnt.session(chat, "latest.md"), syscall.EIO)
	listing := names(t, mnt.session(chat, "pages"))
	failsWith(t, mnt.session(chat, "pages", listing[0]), syscall.EIO)
	contains(t, read(t, mnt.session(chat, "pages", listing[1])), "## User")
	doctor := try(t, root, "acpfs doctor --store .")
	equal(t, "doctor's status", doctor.status, 1)
	contains(t, doctor.stdout, chat+": cannot read", "cold.zst: decoding zstd")
}
