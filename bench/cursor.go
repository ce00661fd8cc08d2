package main

import (
	"fmt"

	"acpfs/internal/synth"
)

func init() {
	generators["cursor-270M"] = cursorSession
	generators["cursor-2000"] = manyCursorSessions
}

func cursorSession(dir string, s *synth.Source, scale int64) {
	bytes := 270 * megabyte * scale
	c := s.Cursor(dir, "/srv/almanac", id)
	defer c.Close()
	for c.Size < bytes/3 {
		c.Turn(4000)
	}
	c.Answer("panic: " + rare)
	for c.Size < bytes {
		c.Turn(4000)
	}
	c.EndTurn()
}

func manyCursorSessions(dir string, s *synth.Source, scale int64) {
	for i := range 2000 * scale {
		c := s.Cursor(dir, fmt.Sprintf("/srv/project%d", i%40), s.UUID())
		for range 1 + s.IntN(10) {
			c.Turn(4000)
		}
		c.EndTurn()
		c.Close()
	}
}
