package main

import (
	"fmt"

	"acpfs/internal/synth"
	"acpfs/internal/testkit/generate"
)

// writer adds to one session of a kind that keeps each in one file.
type writer struct {
	log  *synth.Log
	turn func(outputBytes int)
	// fail logs a command's output, or in a kind that keeps none, the agent's words.
	fail  func(text string)
	close func()
}

// starter starts a session in the store at dir.
type starter func(s *synth.Source, dir, cwd, session string) writer

func startClaude(s *synth.Source, dir, cwd, session string) writer {
	c := s.Claude(dir, cwd, session)
	return writer{c.Log, c.Turn, func(text string) { c.Bash("make tune", text, 2) }, c.Close}
}

func startGemini(s *synth.Source, dir, cwd, session string) writer {
	g := generate.NewGemini(s, dir, cwd, session)
	return writer{g.Log, g.Turn, func(text string) { g.Shell("", "make tune", text, 2) }, g.Close}
}

func startCopilot(s *synth.Source, dir, cwd, session string) writer {
	c := generate.NewCopilot(s, dir, cwd, session)
	return writer{c.Log, c.Turn, func(text string) { c.Bash("make tune", text, 2) }, c.Close}
}

func startPi(s *synth.Source, dir, cwd, session string) writer {
	p := generate.NewPi(s, dir, cwd, session)
	return writer{p.Log, p.Turn, func(text string) { p.Bash("make tune", text, 2) }, p.Close}
}

func startCursor(s *synth.Source, dir, cwd, session string) writer {
	c := generate.NewCursor(s, dir, cwd, session)
	return writer{c.Log, c.Turn, c.Answer, c.Finish}
}

// fill writes turns up to a size. With plants, the rare word comes a third of the way in.
func (w writer) fill(bytes int64, outputBytes int, plants bool) {
	defer w.close()
	for w.log.Size < bytes/3 {
		w.turn(outputBytes)
	}
	if plants {
		w.fail("panic: " + rare)
	}
	for w.log.Size < bytes {
		w.turn(outputBytes)
	}
}

// oneSession generates a store whose only session has so many bytes.
func oneSession(start starter, bytes int64) generator {
	return func(dir string, s *synth.Source, scale int64) {
		start(s, dir, "/srv/almanac", id).fill(bytes*scale, 4000, true)
	}
}

// manySessions generates a store of 2,000 small sessions.
func manySessions(start starter) generator {
	return func(dir string, s *synth.Source, scale int64) {
		for i := range 2000 * scale {
			session := s.UUID()
			if i == 700 {
				session = id
			}
			start(s, dir, fmt.Sprintf("/srv/project%d", i%40), session).fill(35_000, 1500, session == id)
		}
	}
}
