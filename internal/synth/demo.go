package synth

import (
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// Demo is a sample of each kind of store, in a temporary directory.
type Demo struct {
	Stores    []string
	ClaudeDir string
	dir       string
}

// NewDemo writes the sample. The caller removes it.
func NewDemo() (*Demo, error) {
	temp, err := filepath.Abs(os.TempDir())
	if err == nil {
		temp, err = filepath.EvalSymlinks(temp)
	}
	// Logs hold this path, so a name of one length keeps positions the same from run to run.
	d := &Demo{dir: filepath.Join(temp, "acpfs-demo-"+strings.ToLower(rand.Text()[:10]))}
	mkdirErr := os.Mkdir(d.dir, 0o700)
	if err := errors.Join(err, mkdirErr); err != nil {
		return nil, err
	}
	d.ClaudeDir = filepath.Join(d.dir, "claude")
	d.Stores = []string{filepath.Join(d.dir, "acpmux"), d.ClaudeDir, filepath.Join(d.dir, "codex")}
	s := New(1)
	s.Now = s.Now.AddDate(0, 0, -2)
	d.longSession(s)
	s.Now = s.Now.Add(20 * time.Hour)
	d.codexSession(s)
	d.muxSession(s)
	s.Now = New(1).Now
	d.tideSession(s)
	return d, nil
}

// Remove deletes the sample.
func (d *Demo) Remove() { _ = os.RemoveAll(d.dir) }

func (d *Demo) output(task, text string) string {
	path := filepath.Join(d.dir, "tasks", task+".output")
	WriteFile(path, text)
	return path
}

// blueSquare is a PNG.
const blueSquare = "iVBORw0KGgoAAAANSUhEUgAAAAgAAAAICAIAAABLbSncAAAAEUlEQVR42mNQSDiAFTEMLQkAGplQAUPYyIYAAAAASUVORK5CYII="

func (d *Demo) longSession(s *Source) {
	c := s.Claude(d.ClaudeDir, "/srv/harbour", s.UUID())
	defer c.Close()
	for range 30 {
		c.Turn(3000)
	}
	c.Source = New(2) // so that the picture changes no id of the sessions that follow
	c.Now = s.Now
	c.Picture("/srv/harbour/flag.png", "image/png", blueSquare)
	c.Title("A long session of made-up words")
}

func (d *Demo) codexSession(s *Source) {
	c := s.Codex(d.Stores[2], "/srv/harbour", 0, "")
	defer c.Close()
	c.Prompt("Why does the berth service not start?")
	c.Exec("go run ./cmd/berths", "dial tcp 127.0.0.1:5432: connection refused\n", 1)
	c.Answer("It needs PostgreSQL, which is not running. Start it with `make db`.")
}

func (d *Demo) muxSession(s *Source) {
	m := s.Mux(d.Stores[0], s.TimeUUID(), 8<<20, `"title":"Watch the moon tables","gitBranch":"moon"`)
	defer m.Close()
	m.Prompt("Rebuild the moon tables whenever their source changes.")
	m.Start("t-b9", "make watch")
	m.Finish("t-b9", "")
	m.Process("b9", "make watch", "running", d.output("b9", "watching moon/\nrebuilt moon/rise.tsv\n"))
	m.Say("A watcher now rebuilds them on every change.", 7)
	m.EndTurn()
}

func (d *Demo) tideSession(s *Source) {
	c := s.Claude(d.ClaudeDir, "/srv/almanac", s.UUID())
	defer c.Close()
	c.Title("Fix the tide table")
	c.Prompt("The tide table is an hour off since the clocks changed. Fix it, then rebuild the almanac.")
	c.Think("Exactly one hour suggests a fixed offset where a time zone belongs.")
	c.Bash("go test ./tide -run TestSpringForward",
		"--- FAIL: TestSpringForward (0.00s)\n    table_test.go:41: high water at 05:10, want 06:10", 1)
	const table = "package tide\n\nfunc (s Station) Local(t time.Time) time.Time {\n\treturn t.Add(s.Offset)\n}\n"
	c.EditIn("/srv/almanac/tide/table.go", table, "\treturn t.Add(s.Offset)", "\treturn t.In(s.Zone)")

	const task = "Find every other reader of Station.Offset."
	const answer = "`Station.Offset` has one other reader, `moon/rise.go:19`, and it only prints a label."
	call := c.Call("Agent", `{"description":"Find other fixed offsets","prompt":`+Quote(task)+`}`)
	meta := `{"agentType":"general-purpose","description":"Find other fixed offsets","toolUseId":` +
		Quote(call) + `,"finished":true}`
	agent := c.Agent("", "a41c07be", meta)
	agent.Prompt(task)
	agent.Bash("rg -n '\\.Offset'", "moon/rise.go:19:\tlabel := fmt.Sprint(s.Offset)", 0)
	agent.Answer(answer)
	agent.Close()
	c.Result(call, answer, false,
		`{"status":"completed","agentId":"a41c07be","content":[{"type":"text","text":`+Quote(answer)+`}]}`)

	output := d.output("b7k2m9", "typesetting 365 days\nwrote almanac-2026.pdf\n[exited with code 0]\n")
	c.Background("b7k2m9", "make almanac YEAR=2026", output)
	c.Ended("b7k2m9", "make almanac YEAR=2026", output, 0)
	c.Answer("The table is right again, and the almanac is rebuilt.\n\n## What changed\n\n" +
		"- `Station.Local` now uses the station's **time zone** instead of a fixed offset.\n" +
		"- `moon/rise.go` still reads `Offset`, but only for a label, so I left it.")
}
