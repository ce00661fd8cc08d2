package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"acpfs/internal/synth"
)

// These logs have unusual shapes, each of which would be slow without a mechanism of its own.

// jobs has many background commands.
func jobs(dir string, s *synth.Source, by scale) {
	c := s.Claude(dir, "/srv/almanac", id)
	defer c.Close()
	for i := range by.times(56_000) {
		task := fmt.Sprintf("b%08d", i)
		output := filepath.Join(dir, "tasks", task+".output")
		c.Background(task, "make job N="+task, output)
		c.Ended(task, "Job "+task, output, int(i%7)/6)
		synth.WriteFile(output, "done\n")
	}
}

// workflow has a run of many agents.
func workflow(dir string, s *synth.Source, by scale) {
	c := s.Claude(dir, "/srv/almanac", id)
	defer c.Close()
	c.Turn(1000)
	for i := range by.times(1000) {
		agent := c.Agent(run, fmt.Sprintf("a%04d", i),
			fmt.Sprintf(`{"description":"scan %d","workflowPhase":"Scan"}`, i))
		for range 6 {
			agent.Turn(4000)
		}
		agent.Close()
	}
}

// resent has commands whose output is sent again and again.
func resent(dir string, s *synth.Source, by scale) {
	m := s.Mux(dir, id, 8<<20, "")
	for range by.times(200) {
		m.ResendingTurn(m.Words(60), 400, 34_000)
	}
	m.Close()
}

// archive is a chat of 1 GB in cold.zst.
func archive(dir string, s *synth.Source, by scale) {
	oneSession(startAcpmux, 1000*megabyte)(dir, s, by)
	synth.Archive(filepath.Join(dir, "sessions", id))
}

// orphans has prompts whose parents are not in the log, so that every look-back goes all the way.
func orphans(dir string, s *synth.Source, by scale) {
	c := s.Claude(dir, "/srv/almanac", id)
	defer c.Close()
	for i := range by.times(30_000) {
		c.Line(`{"parentUuid":"gone-%d","uuid":"u%d","type":"user","message":{"content":"%400s"}}`, i, i, "hi")
	}
}

// progress ends in 100 MB of lines that show nothing.
func progress(dir string, s *synth.Source, by scale) {
	c := s.Claude(dir, "/srv/almanac", id)
	defer c.Close()
	c.Turn(4000)
	for c.Size < by.times(100*megabyte) {
		c.Chain("progress", fmt.Sprintf(`"data":"%3000s"`, ""))
	}
}

// longLines has outputs of 20 MB.
func longLines(dir string, s *synth.Source, by scale) {
	c := s.Claude(dir, "/srv/almanac", id)
	defer c.Close()
	for range max(1, by.times(8)) {
		c.Turn(4000)
		c.Bash("make", strings.Repeat("some words", 2*megabyte), 0)
	}
}

const chunkContent = `"content":{"type":"text","text":"some more words "}`

// longMessage ends in a reply that is still streaming in after 50 MB.
func longMessage(dir string, s *synth.Source, by scale) {
	m := s.Mux(dir, id, 1<<40, "")
	defer m.Close()
	m.Prompt("Go.")
	for m.Size < by.times(50*megabyte) {
		m.Update("agent_message_chunk", chunkContent)
	}
}

// appendChunk goes on with longMessage's reply. Its seq is above any in the log.
func appendChunk(_, log string) error {
	file, err := os.OpenFile(log, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	const line = `{"seq":1000000000,"at":1900000000000,"dir":"in","kind":"agent_message_chunk","msg":` +
		`{"method":"session/update","params":{"update":{"sessionUpdate":"agent_message_chunk",` + chunkContent + "}}}}\n"
	_, err = file.WriteString(line)
	return errors.Join(err, file.Close())
}

// appendTurn adds a command to a Claude Code session.
func appendTurn(store, _ string) error {
	s := synth.New(2)
	s.Now = s.Now.AddDate(5, 0, 0)
	log := s.Claude(store, "/srv/almanac", id)
	log.Parent = `"elsewhere"`
	log.Bash("make", log.Code(4000), 0)
	log.Close()
	return nil
}
