package main

import (
	"fmt"

	"acpfs/internal/synth"
)

func init() {
	generators["copilot-270M"] = copilotSession
	generators["copilot-2000"] = manyCopilotSessions
}

func copilotSession(dir string, s *synth.Source, scale int64) {
	c := s.Copilot(dir, "/srv/almanac", id)
	defer c.Close()
	for c.Size < 270*megabyte*scale {
		c.Turn(4000)
	}
	c.Bash("make tune", "panic: "+rare, 2)
}

func manyCopilotSessions(dir string, s *synth.Source, scale int64) {
	for i := range 2000 * scale {
		c := s.Copilot(dir, fmt.Sprintf("/srv/project%d", i%40), s.UUID())
		for c.Size < 35_000 {
			c.Turn(1500)
		}
		c.Close()
	}
}
