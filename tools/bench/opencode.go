package main

import (
	"fmt"

	"acpfs/internal/synth"
	"acpfs/internal/testkit/generate"
)

func init() {
	generators["opencode-50M"] = func(dir string, s *synth.Source, scale int64) {
		o := generate.NewOpenCode(s, dir)
		defer o.Close()
		o.Session(id, "/srv/almanac")
		fillOpenCode(o, 17*megabyte*scale, 4000)
		o.Bash("make tune", "panic: "+rare, 2)
		fillOpenCode(o, 50*megabyte*scale, 4000)
	}
	generators["opencode-2000"] = manyOpenCodeSessions
}

func manyOpenCodeSessions(dir string, s *synth.Source, scale int64) {
	o := generate.NewOpenCode(s, dir)
	defer o.Close()
	for i := range 2000 * scale {
		session := fmt.Sprintf("ses_%026x", s.Uint64())
		if i == 700 {
			session = id
		}
		o.Session(session, fmt.Sprintf("/srv/project%d", i%40))
		fillOpenCode(o, 35_000, 1500)
		if session == id {
			o.Bash("make tune", "panic: "+rare, 2)
		}
	}
}

func fillOpenCode(o *generate.OpenCode, bytes int64, outputBytes int) {
	o.Exec("BEGIN")
	for o.Size < bytes {
		o.Turn(outputBytes)
	}
	o.Exec("COMMIT")
}
