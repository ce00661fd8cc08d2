package main

import (
	"fmt"

	"acpfs/internal/synth"
)

func init() {
	generators["gemini-270M"] = func(dir string, s *synth.Source, scale int64) {
		geminiSession(s.Gemini(dir, "/srv/almanac", id), 270*megabyte*scale, 4000, true)
	}
	generators["gemini-2000"] = func(dir string, s *synth.Source, scale int64) {
		for i := range 2000 * scale {
			session := s.UUID()
			if i == 700 {
				session = id
			}
			geminiSession(s.Gemini(dir, fmt.Sprintf("/srv/project%d", i%40), session), 35_000, 1500, session == id)
		}
	}
}

// geminiSession fills a session with turns. With plant, its last output has the rare word.
func geminiSession(g *synth.Gemini, bytes int64, outputBytes int, plant bool) {
	defer g.Close()
	for g.Size < bytes {
		g.Turn(outputBytes)
	}
	if plant {
		g.Shell("", "make tune", "panic: "+rare, 2)
	}
}
