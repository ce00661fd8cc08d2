package main

import (
	"fmt"

	"acpfs/internal/synth"
)

func init() {
	generators["pi-270M"] = func(dir string, s *synth.Source, scale int64) {
		piSession(s.Pi(dir, "/srv/almanac", id), 270*megabyte*scale, 4000, true)
	}
	generators["pi-2000"] = manyPiSessions
}

func manyPiSessions(dir string, s *synth.Source, scale int64) {
	for i := range 2000 * scale {
		session := s.TimeUUID()
		if i == 700 {
			session = id
		}
		piSession(s.Pi(dir, fmt.Sprintf("/srv/project%d", i%40), session), 35_000, 1500, session == id)
	}
}

// piSession fills a session with turns. With plant, one output a third of the way in has the rare word.
func piSession(p *synth.Pi, bytes int64, outputBytes int, plant bool) {
	defer p.Close()
	for p.Size < bytes {
		if plant && p.Size > bytes/3 {
			p.Bash("make tune", "panic: "+rare, 2)
			plant = false
		}
		p.Turn(outputBytes)
	}
}
