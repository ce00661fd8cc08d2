package main

import (
	"fmt"

	"acpfs/internal/synth"
	"acpfs/internal/testkit/generate"
)

// writer adds to one session of any kind.
type writer struct {
	size func() int64
	turn func(outputBytes int)
	// fail logs a command's output, or in a kind that keeps none, the agent's words.
	fail func(text string)
	// write logs the making of a file. It is nil if a turn has edits of its own.
	write func(path, text string)
	close func()
}

// starter starts a session in the store at dir.
type starter func(s *synth.Source, dir, cwd, session string) writer

func sizeOf(log *synth.Log) func() int64 { return func() int64 { return log.Size } }

func failing(run func(command, output string, exit int)) func(string) {
	return func(text string) { run("make tune", text, 2) }
}

func startClaude(s *synth.Source, dir, cwd, session string) writer {
	c := s.Claude(dir, cwd, session)
	return writer{sizeOf(c.Log), c.Turn, failing(c.Bash), nil, c.Close}
}

// startCodex makes up an id, since Codex's have the time in them.
func startCodex(s *synth.Source, dir, cwd, _ string) writer {
	c := s.Codex(dir, cwd, 0, "")
	return writer{sizeOf(c.Log), c.Turn, failing(c.Exec), c.Write, c.Close}
}

func startAcpmux(s *synth.Source, dir, cwd, session string) writer {
	const segmentBytes = 8 << 20
	m := s.Mux(dir, session, segmentBytes, `"cwd":`+synth.Quote(cwd))
	say := func(text string) {
		m.Say(text, 7)
		m.EndTurn()
	}
	return writer{m.Written, m.Turn, say, m.Write, m.Close}
}

func startGemini(s *synth.Source, dir, cwd, session string) writer {
	g := generate.NewGemini(s, dir, cwd, session)
	return writer{sizeOf(g.Log), g.Turn, func(text string) { g.Shell("", "make tune", text, 2) }, g.Write, g.Close}
}

func startOpenCode(s *synth.Source, dir, cwd, session string) writer {
	o := generate.NewOpenCode(s, dir)
	o.Exec("BEGIN")
	o.Session(session, cwd)
	commit := func() {
		o.Exec("COMMIT")
		o.Close()
	}
	return writer{func() int64 { return o.Size }, o.Turn, failing(o.Bash), o.Write, commit}
}

func startCopilot(s *synth.Source, dir, cwd, session string) writer {
	c := generate.NewCopilot(s, dir, cwd, session)
	return writer{sizeOf(c.Log), c.Turn, failing(c.Bash), c.Write, c.Close}
}

func startPi(s *synth.Source, dir, cwd, session string) writer {
	p := generate.NewPi(s, dir, cwd, session)
	return writer{sizeOf(p.Log), p.Turn, failing(p.Bash), p.Write, p.Close}
}

func startCursor(s *synth.Source, dir, cwd, session string) writer {
	c := generate.NewCursor(s, dir, cwd, session)
	return writer{sizeOf(c.Log), c.Turn, c.Answer, nil, c.Finish}
}

func startCursorEditor(s *synth.Source, dir, cwd, session string) writer {
	c := generate.NewCursorEditor(s, dir, cwd, session)
	return writer{func() int64 { return c.Size }, c.Turn, failing(c.Bash), c.Write, c.Close}
}

func startAntigravity(s *synth.Source, dir, cwd, session string) writer {
	a := generate.NewAntigravity(s, dir, cwd, session)
	return writer{sizeOf(a.Log), a.Turn, failing(a.Bash), a.Write, a.Close}
}

// fill writes turns up to a size. With plants, the rare word comes a third of the way in.
func (w writer) fill(s *synth.Source, cwd string, bytes int64, outputBytes int, plants bool) {
	defer w.close()
	const turnsPerWrite = 10
	for turns := 0; w.size() < bytes; turns++ {
		w.turn(outputBytes)
		if w.write != nil && turns%turnsPerWrite == 0 {
			w.write(fmt.Sprintf("%s/part%d.go", cwd, s.IntN(100)), s.Code(outputBytes/2))
		}
		if plants && w.size() >= bytes/3 {
			w.fail("panic: " + rare)
			plants = false
		}
	}
}

// oneSession generates a store whose only session has so many bytes.
func oneSession(start starter, bytes int64) generator {
	return func(dir string, s *synth.Source, by scale) {
		const cwd = "/srv/almanac"
		start(s, dir, cwd, id).fill(s, cwd, by.times(bytes), 4000, true)
	}
}

// manySessions generates a store of 2,000 small sessions, eight to a day.
func manySessions(start starter) generator {
	return func(dir string, s *synth.Source, by scale) {
		count := by.times(2000)
		for i := range count {
			session := s.UUID()
			if i == count/3 {
				session = id
			}
			s.Now = s.Now.AddDate(0, 0, int(i%8)/7)
			cwd := fmt.Sprintf("/srv/project%d", i%40)
			start(s, dir, cwd, session).fill(s, cwd, 35_000, 1500, session == id)
		}
	}
}
