package flat

import (
	"slices"
	"strings"
	"unique"
	"unsafe"

	"github.com/cespare/xxhash/v2"

	"acpfs/internal/base/cache"
	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/log/decode"
	"acpfs/internal/log/transcript"
)

// entry is a prompt or a command, without its text. It never changes once its digest is made.
type entry struct {
	_        struct{} `cbor:",toarray"`
	Position event.Position
	At       event.Time
	// From and Size say where the text lies among its section's. Words is its hash.
	From, Size uint32
	Words      uint64
	// Witness is made from a command's id, or from the start of the reply to a prompt.
	Witness witness
	// Outcome is a prompt's arrival, or a command's status.
	Outcome  string
	ExitCode int64
	HasExit  bool
	// IsCommand is unset for a prompt, and for a loose update that does not say what its call is.
	IsCommand bool
	// IsLoose is set for the updates of a call that may have started in an earlier section.
	IsLoose bool
}

// witness tells a row from the same words in another conversation. It is a hash, or 0 for none.
type witness uint64

// newWitness sets the lowest bit for an id that is too long to be a counter, as "call_1" is.
func newWitness(id jsonv.Text, words ...jsonv.Text) witness {
	const shortestUniqueID = 16
	text := id.Plain()
	for _, more := range words {
		text += "\n" + more.Plain()
	}
	hash := witness(xxhash.Sum64String(text))
	if len(id) >= shortestUniqueID {
		return hash | 1
	}
	return hash &^ 1
}

func (w witness) isUnique() bool { return w&1 == 1 }

// digest is what a table has from one section.
type digest struct {
	_       struct{} `cbor:",toarray"`
	Entries []entry
	// FirstReply is the witness of the prompts that end the section before, if no prompt comes first.
	FirstReply witness
	// CopiedThrough is the last position that is known to be a fork's copy of its source, or 0.
	CopiedThrough event.Position
}

// collector is given a section's events, oldest first.
type collector interface {
	add(record *event.Record, e *event.Event)
	result() (digest, []byte)
}

// texts is the texts of a section's entries, end to end, as they are written in JSON.
type texts []byte

// put gives an entry its text. Clients escape the same words in different ways, so they are escaped anew.
func (t *texts) put(e *entry, logged jsonv.Text) {
	text := jsonv.Escape(strings.ToValidUTF8(logged.Plain(), "\uFFFD"))
	e.From = uint32(len(*t))
	e.Size = uint32(len(text))
	e.Words = xxhash.Sum64String(string(text))
	*t = append(*t, text...)
}

// section is one section of a log, for one table.
type section struct {
	table *Table
	span  transcript.Span
}

func (s section) key() transcript.Key { return transcript.Key{Name: s.table.name, Span: s.span} }

// digest returns the section's, by way of the cache, and how many bytes it holds.
func (s section) digest(t *transcript.Transcript) (digest, int, error) {
	made, isKept := transcript.Recall[digest](t, s.key())
	if !isKept {
		var text []byte
		var err error
		if made, text, err = s.collect(t); err != nil {
			return digest{}, 0, err
		}
		if made.CopiedThrough, err = s.lastCopiedReply(t, made.CopiedThrough); err != nil {
			return digest{}, 0, err
		}
		kept := t.NewTextWriter(s.key())
		kept.Add(text)
		t.Keep(transcript.Value(s.key(), made, kept))
	}
	for i := range made.Entries {
		e := &made.Entries[i]
		e.Outcome = unique.Make(e.Outcome).Value() // a few words, each of which is now held once
	}
	return made, int(unsafe.Sizeof(entry{})) * cap(made.Entries), nil
}

// texts returns those of the section's entries. It reads the log again if the cache lacks them.
func (s section) texts(t *transcript.Transcript) ([]byte, error) {
	if text, isKept := t.RecallText(s.key(), 0); isKept {
		return text, nil
	}
	return cache.Load(t.Rendered(), s, func() ([]byte, int, error) {
		_, text, err := s.collect(t)
		return text, cap(text), err
	})
}

func (s section) collect(t *transcript.Transcript) (digest, []byte, error) {
	defer t.Admit(s.span)()
	c := s.table.newCollector()
	var inheritedThrough event.Position
	for record, err := range t.Records(transcript.Scan{Span: s.span, Uncut: true, OnlyEvents: true}) {
		if err != nil {
			return digest{}, nil, err
		}
		if record.Inherited {
			inheritedThrough = record.Position
		}
		for i := range record.Events {
			if e := &record.Events[i]; e.Owner == "" { // a subagent's are in its own transcript
				c.add(&record.Record, e)
			}
		}
	}
	made, text := c.result()
	made.Entries = slices.Clone(made.Entries) // with no room to spare
	made.CopiedThrough = inheritedThrough
	return made, text, nil
}

// lastCopiedReply returns the position of the last reply that a fork has copied, if that is after a known one.
// Each kind tells those apart already, so as not to count their tokens.
func (s section) lastCopiedReply(t *transcript.Transcript, known event.Position) (event.Position, error) {
	usage := t.Format.Usage
	if usage == nil {
		return known, nil
	}
	defer t.Admit(s.span)()
	isCopiedReply := func(u event.Usage) bool { return u.IsCopy && u.Reply != "" }
	extract := func(copies []event.Position, r *decode.Record, c decode.Context) []event.Position {
		if slices.ContainsFunc(usage.Extract(nil, r, c), isCopiedReply) {
			return append(copies, r.Position)
		}
		return copies
	}
	copies, err := transcript.Extract(t, &decode.Extractor[event.Position]{Hints: usage.Hints, Extract: extract}, s.span)
	return slices.Max(append(copies, known)), err
}
