package main

import (
	"cmp"
	"fmt"

	"acpfs/internal/catalog"
	"acpfs/internal/event"
	"acpfs/internal/log/transcript"
	"acpfs/internal/store"
	"acpfs/trajectories"
)

// survey is what a pass over a session and its agents finds amiss.
type survey struct {
	// problem is the first thing that could not be read.
	problem error
	// damaged counts the marks of damage, and firstDamage says where and what one is.
	damaged     int
	firstDamage string
	// unknownTypes counts the lines that were skipped, by their type.
	unknownTypes map[string]int
}

func surveySession(session catalog.Described) survey {
	s := survey{unknownTypes: map[string]int{}}
	s.read(&session.Log)
	agents, err := trajectories.All(session.Session)
	for _, agent := range agents {
		s.read(&agent.Log)
	}
	s.problem = cmp.Or(s.problem, err, session.Problem)
	return s
}

func (s *survey) read(log *store.Log) {
	t, err := log.Transcript()
	if err != nil {
		s.problem = cmp.Or(s.problem, err)
		return
	}
	if t.IsWithin() {
		return // its lines have been read as its parent's
	}
	streamed, done := t.Streamed()
	defer done()
	for record, err := range streamed.Records(transcript.Scan{Span: t.All()}) {
		if err != nil {
			s.problem = cmp.Or(s.problem, err)
		} else {
			s.note(t, record)
		}
	}
}

func (s *survey) note(t *transcript.Transcript, record *transcript.Record) {
	if record.UnknownType != "" {
		s.unknownTypes[store.Title(record.UnknownType)]++
	}
	for i := range record.Events {
		if e := &record.Events[i]; e.Topic == event.Damage {
			s.damaged++
			where := fmt.Sprintf("%srecords/%d.md", t.Dir, record.Position)
			s.firstDamage = cmp.Or(s.firstDamage, where+": "+e.Detail.Plain())
		}
	}
}
