package catalog_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"acpfs/fs"
	"acpfs/internal/catalog"
	"acpfs/internal/log/transcript"
	"acpfs/internal/store/claude"
	"acpfs/safeopen"
)

// files is a Claude Code project: the text of each file, by its path there.
type files map[string]string

const (
	log      = "s.jsonl"
	agentLog = "s/subagents/agent-x.jsonl"
	sideFile = "s/tool-results/out.txt"
)

// prompts returns a log with one prompt for each text, a second apart.
func prompts(texts ...string) string {
	var lines strings.Builder
	for i, text := range texts {
		fmt.Fprintf(&lines, `{"type":"user","uuid":"u%d","sessionId":"s","timestamp":"2026-03-01T10:00:%02dZ",`, i, i)
		fmt.Fprintf(&lines, `"message":{"role":"user","content":%q}}`+"\n", text)
	}
	return lines.String()
}

// savedOutput is a log whose one call has its output in sideFile.
const savedOutput = `{"type":"assistant","uuid":"a","sessionId":"s","message":{"role":"assistant","content":` +
	`[{"type":"tool_use","id":"c","name":"Bash","input":{"command":"make"}}]}}` + "\n" +
	`{"type":"user","uuid":"b","parentUuid":"a","sessionId":"s","message":{"role":"user","content":` +
	`[{"type":"tool_result","tool_use_id":"c","content":` +
	`"<persisted-output>\nFull output saved to: /p/` + sideFile + `\n</persisted-output>"}]}}` + "\n"

// writeStore gives every file the same mtime, as rsync -a would two copies.
func writeStore(t *testing.T, project files) string {
	t.Helper()
	root := t.TempDir()
	modified := time.Date(2026, 3, 2, 0, 0, 0, 0, time.UTC)
	for name, text := range project {
		path := filepath.Join(root, "projects/-w", name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o700))
		must(t, os.WriteFile(path, []byte(text), 0o600))
		must(t, os.Chtimes(path, modified, modified))
	}
	return root
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func catalogOf(roots []string) *catalog.Catalog {
	engine := transcript.NewEngine(transcript.DefaultBudgets)
	var sources []*catalog.Source
	for _, root := range roots {
		sources = append(sources, catalog.NewSource(engine, claude.Kind, safeopen.Root(root)))
	}
	return catalog.New(sources)
}

// readTranscript returns the transcript.md of a directory in sessions/.
func readTranscript(t *testing.T, sessions *catalog.Catalog, dir string) string {
	t.Helper()
	node, err := fs.New(sessions, fs.Options{PageBytes: 128 << 10}).Walk("sessions/"+dir+"/whole/transcript.md", true)
	must(t, err)
	file := node.(fs.File)
	attr, err := file.Stat()
	must(t, err)
	handle, err := file.Open()
	must(t, err)
	defer handle.Close()
	text, err := handle.Read(0, int(attr.Size))
	must(t, err)
	return string(text)
}

func TestCopiesMergeWhateverTheOrderOfTheirStores(t *testing.T) {
	filler := strings.Repeat("words ", 50_000)
	start := prompts("first")
	for name, test := range map[string]struct {
		stores   []files
		sessions int
		// shown has some words of the transcript of each directory in sessions/.
		shown map[string]string
	}{
		"the same log": {[]files{{log: start}, {log: start}}, 1, map[string]string{"s": "first"}},
		"a longer log": {[]files{{log: start}, {log: prompts("first", "second")}}, 1, map[string]string{"s": "second"}},
		"three lengths": {
			[]files{{log: start}, {log: prompts("first", "second", "third")}, {log: prompts("first", "second")}},
			1, map[string]string{"s": "third"},
		},
		"a copy that ends within a line": {
			[]files{{log: start + `{"type":"us`}, {log: prompts("first", "second")}}, 1, map[string]string{"s": "second"},
		},
		"logs that part": {
			[]files{{log: prompts("first", "older")}, {log: prompts("first", "other", "newer")}}, 2, map[string]string{"s": "newer"},
		},
		"one byte deep in a long log": {
			[]files{{log: prompts(filler, "a", filler, filler)}, {log: prompts(filler, "b", filler, filler)}}, 2, nil,
		},
		"a side file in one copy": {
			[]files{{log: savedOutput + start}, {log: savedOutput, sideFile: "built"}}, 1, map[string]string{"s": "built"},
		},
		"a side file that is cut short beside the longer log": {
			[]files{{log: savedOutput + start, sideFile: "built"}, {log: savedOutput, sideFile: "built and tested"}},
			1, map[string]string{"s": "built and tested"},
		},
		"an agent beside the shorter log": {
			[]files{{log: prompts("first", "second")}, {log: start, agentLog: prompts("review")}},
			1, map[string]string{"s": "second", "s/trajectories/x": "review"},
		},
		"an agent that is longer beside the shorter log": {
			[]files{{log: prompts("first", "second"), agentLog: prompts("review")}, {log: start, agentLog: prompts("review", "again")}},
			1, map[string]string{"s/trajectories/x": "again"},
		},
		"agents that differ": {
			[]files{{log: prompts("first", "second"), agentLog: prompts("review")}, {log: start, agentLog: prompts("other", "again")}},
			1, map[string]string{"s/trajectories/x": "review"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			var roots []string
			for _, project := range test.stores {
				roots = append(roots, writeStore(t, project))
			}
			for range 2 {
				sessions := catalogOf(roots)
				if got := len(sessions.List()); got != test.sessions {
					t.Errorf("got %d sessions, want %d", got, test.sessions)
				}
				for dir, words := range test.shown {
					if text := readTranscript(t, sessions, dir); !strings.Contains(text, words) {
						t.Errorf("%s lacks %q:\n%s", dir, words, text)
					}
				}
				slices.Reverse(roots)
			}
		})
	}
}

func TestEachOfTwoLogsThatDifferCanBeRead(t *testing.T) {
	sessions := catalogOf([]string{
		writeStore(t, files{log: prompts("first", "older")}),
		writeStore(t, files{log: prompts("first", "other", "newer")}),
	})
	var shown string
	for _, entry := range sessions.List() {
		shown += readTranscript(t, sessions, entry.Name)
	}
	if !strings.Contains(shown, "older") || !strings.Contains(shown, "newer") {
		t.Errorf("one is hidden:\n%s", shown)
	}
}
