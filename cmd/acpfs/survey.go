package main

import (
	"cmp"

	"acpfs/internal/catalog"
	"acpfs/internal/store"
	"acpfs/internal/transcript"
	"acpfs/trajectories"
)

// survey is what a pass over a session and its agents finds amiss.
type survey struct {
	// problem is the first thing that could not be read.
	problem error
	// unknownTypes counts the lines that were skipped, by their type.
	unknownTypes map[string]int
}

func surveySession(session catalog.Described) survey {
	s := survey{unknownTypes: map[string]int{}}
	s.read(session.Session)
	agents, err := trajectories.All(session.Session)
	for _, agent := range agents {
		s.read(agent)
	}
	s.problem = cmp.Or(s.problem, err, session.Problem)
	return s
}

func (s *survey) read(log store.Log) {
	t, err := log.Transcript()
	if err != nil {
		s.problem = cmp.Or(s.problem, err)
		return
	}
	if t.IsWithin() {
		return // its lines have been read as its parent's
	}
	for record, err := range t.Records(transcript.Scan{Span: t.All()}) {
		if err != nil {
			s.problem = cmp.Or(s.problem, err)
		} else if record.UnknownType != "" {
			s.unknownTypes[store.Title(record.UnknownType)]++
		}
	}
}
