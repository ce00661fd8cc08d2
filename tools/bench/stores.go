package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"acpfs/internal/synth"
)

// rare is in one tool output of each store that is searched.
const rare = "xylophone_overflow"

// Session ids, so that cases can name their files.
const (
	id  = "00000000-0000-4000-8000-000000000001"
	run = "wf_bench"
)

const megabyte = 1_000_000

// generator writes a store into a directory. scale multiplies its size.
type generator func(dir string, s *synth.Source, scale int64)

var generators = map[string]generator{
	"claude-1M":   func(dir string, s *synth.Source, _ int64) { oneSession(startClaude, megabyte)(dir, s, 1) },
	"claude-270M": oneSession(startClaude, 270*megabyte),
	"claude-1G":   oneSession(startClaude, 1000*megabyte),
	"claude-2000": manySessions(startClaude),
	"claude-jobs": jobs,
	"claude-run":  workflow,

	"claude-orphans":    orphans,
	"claude-progress":   progress,
	"claude-long-lines": longLines,

	"acpmux-1M":   func(dir string, s *synth.Source, _ int64) { chat(dir, s, 50) },
	"acpmux-60M":  func(dir string, s *synth.Source, scale int64) { chat(dir, s, 3000*scale) },
	"acpmux-300M": func(dir string, s *synth.Source, scale int64) { chat(dir, s, 15000*scale) },
	"acpmux-1G":   func(dir string, s *synth.Source, scale int64) { chat(dir, s, 50000*scale) },
	"acpmux-archive": func(dir string, s *synth.Source, scale int64) {
		synth.Archive(chat(dir, s, 50000*scale))
	},
	"acpmux-resent":       resent,
	"acpmux-long-message": longMessage,

	"codex-270M": codex,
	"codex-2000": manyThreads,

	"gemini-270M":  oneSession(startGemini, 270*megabyte),
	"gemini-2000":  manySessions(startGemini),
	"copilot-270M": oneSession(startCopilot, 270*megabyte),
	"copilot-2000": manySessions(startCopilot),
	"pi-270M":      oneSession(startPi, 270*megabyte),
	"pi-2000":      manySessions(startPi),
	"cursor-270M":  oneSession(startCursor, 270*megabyte),
	"cursor-2000":  manySessions(startCursor),
}

// writeStore writes a store unless an earlier run has, and returns its directory.
func writeStore(name string, o options) (string, error) {
	const generatorsVersion = "3" // raise it when what they write changes
	if name == realStore && o.megabytes == 0 {
		return filepath.Abs(o.store)
	}
	dir := filepath.Join(o.dir, fmt.Sprintf("%s-x%d", name, o.scale))
	recipe := generatorsVersion
	if name == realStore {
		recipe = fmt.Sprintln(generatorsVersion, o.store, o.megabytes)
	}
	if done, _ := os.ReadFile(dir + ".done"); string(done) == recipe {
		return dir, nil
	}
	fmt.Fprintln(os.Stderr, "generating", name)
	if err := errors.Join(os.RemoveAll(dir+".done"), os.RemoveAll(dir)); err != nil {
		return "", err
	}
	if err := write(name, dir, o); err != nil {
		return "", err
	}
	if err := dateFiles(dir); err != nil {
		return "", err
	}
	settle()
	return dir, os.WriteFile(dir+".done", []byte(recipe), 0o600)
}

func write(name, dir string, o options) error {
	if name == realStore {
		return multiply(o.store, dir, o.megabytes*megabyte*o.scale)
	}
	source := synth.New(1)
	source.Lifelike = true
	generators[name](dir, source, o.scale)
	return nil
}

func jobs(dir string, s *synth.Source, scale int64) {
	c := s.Claude(dir, "/srv/almanac", id)
	defer c.Close()
	for i := range 56_000 * scale {
		task := fmt.Sprintf("b%08d", i)
		output := filepath.Join(dir, "tasks", task+".output")
		c.Background(task, "make job N="+task, output)
		c.Ended(task, "Job "+task, output, int(i%7)/6)
		synth.WriteFile(output, "done\n")
	}
}

func workflow(dir string, s *synth.Source, scale int64) {
	c := s.Claude(dir, "/srv/almanac", id)
	defer c.Close()
	c.Turn(1000)
	for i := range 1000 * scale {
		agent := c.Agent(run, fmt.Sprintf("a%04d", i),
			fmt.Sprintf(`{"description":"scan %d","workflowPhase":"Scan"}`, i))
		for range 6 {
			agent.Turn(4000)
		}
		agent.Close()
	}
}

func chat(dir string, s *synth.Source, turns int64) string {
	m := s.Mux(dir, id, 8<<20, "")
	for i := range turns {
		m.Turn(4000)
		if i == turns/3 {
			m.Say("It ends in "+rare+".", 7)
			m.EndTurn()
		}
	}
	m.Close()
	return m.Dir
}

func resent(dir string, s *synth.Source, scale int64) {
	m := s.Mux(dir, id, 8<<20, "")
	for range 200 * scale {
		m.ResendingTurn(m.Words(60), 400, 34_000)
	}
	m.Close()
}

func codex(dir string, s *synth.Source, scale int64) {
	c := s.Codex(dir, "/srv/almanac", 0, "")
	defer c.Close()
	for c.Size < 270*megabyte*scale {
		c.Turn(4000)
	}
	c.Exec("make tune", "panic: "+rare, 2)
}

func manyThreads(dir string, s *synth.Source, scale int64) {
	for i := range 2000 * scale {
		s.Now = s.Now.AddDate(0, 0, int(i%8)/7)
		c := s.Codex(dir, fmt.Sprintf("/srv/project%d", i%40), 0, "")
		for c.Size < 35_000 {
			c.Turn(1500)
		}
		c.Close()
	}
}
