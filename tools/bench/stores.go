package main

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"

	"acpfs/internal/synth"
)

// rare is in one tool output of each generated store that is searched.
const rare = "xylophone_overflow"

// Ids, so that cases can name their files.
const (
	id  = "00000000-0000-4000-8000-000000000001"
	run = "wf_bench"
)

const megabyte = 1_000_000

// scale multiplies the size of a store.
type scale float64

func (s scale) times(n int64) int64 { return int64(math.Round(float64(s) * float64(n))) }

// generator writes a store into a directory.
type generator func(dir string, s *synth.Source, by scale)

// store is one that can be timed. It is generated, or else is copies of the original's sessions.
type store struct {
	name     string
	generate generator
	original string
	scale    scale
}

func (s store) isReal() bool { return s.original != "" }

// usualStores are those that every feature is timed on.
var usualStores = []store{
	{name: "claude-1M", generate: oneSession(startClaude, megabyte)},
	{name: "claude-270M", generate: oneSession(startClaude, 270*megabyte)},
	{name: "claude-1G", generate: oneSession(startClaude, 1000*megabyte)},
	{name: "claude-2000", generate: manySessions(startClaude)},
	{name: "codex-270M", generate: oneSession(startCodex, 270*megabyte)},
	{name: "codex-2000", generate: manySessions(startCodex)},
	{name: "acpmux-1M", generate: oneSession(startAcpmux, megabyte)},
	{name: "acpmux-60M", generate: oneSession(startAcpmux, 60*megabyte)},
	{name: "acpmux-300M", generate: oneSession(startAcpmux, 300*megabyte)},
	{name: "acpmux-1G", generate: oneSession(startAcpmux, 1000*megabyte)},
	{name: "acpmux-2000", generate: manySessions(startAcpmux)},
	{name: "gemini-270M", generate: oneSession(startGemini, 270*megabyte)},
	{name: "gemini-2000", generate: manySessions(startGemini)},
	{name: "opencode-50M", generate: oneSession(startOpenCode, 50*megabyte)},
	{name: "opencode-2000", generate: manySessions(startOpenCode)},
	{name: "copilot-270M", generate: oneSession(startCopilot, 270*megabyte)},
	{name: "copilot-2000", generate: manySessions(startCopilot)},
	{name: "pi-270M", generate: oneSession(startPi, 270*megabyte)},
	{name: "pi-2000", generate: manySessions(startPi)},
	{name: "cursor-270M", generate: oneSession(startCursor, 270*megabyte)},
	{name: "cursor-2000", generate: manySessions(startCursor)},
	{name: "cursordb-50M", generate: oneSession(startCursorEditor, 50*megabyte)},
	{name: "cursordb-2000", generate: manySessions(startCursorEditor)},
	{name: "antigravity-270M", generate: oneSession(startAntigravity, 270*megabyte)},
	{name: "antigravity-2000", generate: manySessions(startAntigravity)},
}

// oddStores are timed only by the special cases that name them.
var oddStores = []store{
	{name: "claude-jobs", generate: jobs},
	{name: "claude-run", generate: workflow},
	{name: "claude-orphans", generate: orphans},
	{name: "claude-progress", generate: progress},
	{name: "claude-long-lines", generate: longLines},
	{name: "acpmux-archive", generate: archive},
	{name: "acpmux-resent", generate: resent},
	{name: "acpmux-long-message", generate: longMessage},
}

// realStores calls a single store "real", and ~/.codex among several "real-codex".
func realStores(originals []string) (stores []store) {
	for _, original := range originals {
		name := "real"
		if len(originals) > 1 {
			name = longName(original)
		}
		stores = append(stores, store{name: name, original: original})
	}
	return stores
}

func longName(original string) string {
	return "real-" + strings.TrimPrefix(filepath.Base(original), ".")
}

// prepare writes a store unless an earlier run has, and returns its directory.
func (b *bench) prepare(s store) (string, error) {
	const generatorsVersion = "4" // raise it when what they write changes
	recipe := fmt.Sprintln(generatorsVersion, s.original)
	megabytes := s.scale.times(b.megabytes)
	name := fmt.Sprint(s.name, "-x", s.scale)
	if s.isReal() {
		if b.megabytes == 0 {
			return s.original, nil
		}
		name = fmt.Sprint(longName(s.original), "-", megabytes, "M")
	}
	dir := filepath.Join(b.dir, name)
	if done, _ := os.ReadFile(dir + ".done"); string(done) == recipe {
		return dir, nil
	}
	fmt.Fprintln(os.Stderr, "generating", name)
	if err := errors.Join(os.RemoveAll(dir+".done"), os.RemoveAll(dir)); err != nil {
		return "", err
	}
	if s.isReal() {
		if err := b.multiply(s.original, dir, megabytes*megabyte); err != nil {
			return "", err
		}
	} else {
		source := synth.New(1)
		source.Lifelike = true
		s.generate(dir, source, s.scale)
	}
	if err := dateFiles(dir); err != nil {
		return "", err
	}
	settle()
	return dir, os.WriteFile(dir+".done", []byte(recipe), 0o600)
}
