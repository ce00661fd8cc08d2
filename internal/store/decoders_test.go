package store_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"unicode/utf8"

	"acpfs/internal/cache"
	"acpfs/internal/store"
	"acpfs/internal/store/acpmux"
	"acpfs/internal/store/claude"
	"acpfs/internal/store/codex"
	"acpfs/internal/synth"
	"acpfs/internal/whole"
	"acpfs/pages"
	"acpfs/safeopen"
	"acpfs/trajectories"
)

const id = "01a2d523-97c3-7602-85dc-f7936c183ec6"

func FuzzClaude(f *testing.F) {
	fuzzDecoder(f, claude.Kind, "projects/p/"+id+".jsonl", "../../integration/testdata/stores/claude/projects/*/*.jsonl")
}

func FuzzCodex(f *testing.F) {
	fuzzDecoder(f, codex.Kind, "archived_sessions/rollout-x-"+id+".jsonl", "../../integration/testdata/stores/codex/sessions/*/*/*/*")
}

func FuzzAcpmux(f *testing.F) {
	m := synth.New(1).Mux(f.TempDir(), id, 1<<20, "")
	m.ResendingTurn("Go.", 16, 160)
	m.Process("b", "make", "running", "")
	m.Update("background_task_update", `"toolCallId":"t-b","state":"failed","exitCode":1`)
	m.UpdateWithMeta("subagent_spawned", `"subagentSessionId":"x"`, `"subagents":[{"id":"S/t","state":"running","prompt":"Count.","toolCallId":"t"}]`)
	m.Owner = "S/t"
	m.Update("tool_call", `"toolCallId":"e","kind":"edit","content":[{"type":"diff","path":"a","oldText":"x","newText":"y"}]`)
	m.Update("plan", `"entries":[{"content":"Look","status":"pending"}]`)
	m.Close()
	fuzzDecoder(f, acpmux.Kind(acpmux.Claude{}), "sessions/"+id+"/events/000001.ndjson", m.Path)
}

// fuzzDecoder reads any bytes as a log, through every view of it.
func fuzzDecoder(f *testing.F, kind store.Kind, path, seeds string) {
	files, _ := filepath.Glob(seeds)
	for _, file := range files {
		log, _ := os.ReadFile(file)
		lines := slices.DeleteFunc(slices.Collect(bytes.Lines(log)), func(line []byte) bool { return len(line) > 2500 || bytes.Contains(line, []byte("api-request")) })
		for some := range slices.Chunk(lines, 6) {
			f.Add(bytes.Join(some, nil))
		}
	}
	root := safeopen.Root(f.TempDir())
	f.Fuzz(func(t *testing.T, log []byte) {
		synth.WriteFile(root.Path(path), string(log))
		sessions, err := kind.Open(root).List(func() {})
		must(t, err)
		for _, session := range sessions {
			_, err := session.Info()
			must(t, err)
			agents, err := trajectories.All(session)
			must(t, err)
			readEveryWay(t, session)
			for _, agent := range agents {
				readEveryWay(t, agent)
			}
		}
	})
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func readEveryWay(t *testing.T, log store.Log) {
	transcript, err := log.Transcript()
	must(t, err)
	for _, format := range []pages.Format{pages.Markdown, pages.Events} {
		book := pages.Book{Transcript: transcript, Options: pages.Options{Format: format, Bytes: pages.MinBytes}}
		listed, err := book.List()
		must(t, err)
		for _, page := range listed {
			rendered, err := book.Render(page.Range) // for the latest, what its cursor rendered
			must(t, err)
			cache.Rendered.Clear()
			again, err := book.Render(page.Range)
			if must(t, err); !bytes.Equal(again.Bytes, rendered.Bytes) {
				t.Fatalf("one page, two texts:\n%s\n%s", rendered.Bytes, again.Bytes)
			}
			if len(rendered.Bytes) > pages.MinBytes || !utf8.Valid(rendered.Bytes) {
				t.Fatalf("a page of %d bytes:\n%q", len(rendered.Bytes), rendered.Bytes)
			}
			for line := range bytes.Lines(rendered.Bytes) {
				if format == pages.Events && !json.Valid(line) {
					t.Fatalf("not JSON: %q", line)
				}
			}
		}
	}
	for _, build := range []func(*store.Transcript) (*whole.File, error){whole.Transcript, whole.Chat} {
		file, err := build(transcript)
		must(t, err)
		text, err := new(whole.Reader).Read(file, 0, int(file.Size()))
		if must(t, err); !utf8.Valid(text) || bytes.ContainsAny(text, "\x00\x1b\r") {
			t.Fatalf("not text: %q", text)
		}
	}
	usage, err := whole.Usage(transcript, nil)
	if must(t, err); !json.Valid(usage) {
		t.Fatalf("not JSON: %q", usage)
	}
	for _, err := range transcript.Records(store.Scan{Span: transcript.All(), Want: store.WantProcesses}) {
		must(t, err)
	}
}
