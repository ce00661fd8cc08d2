package search

import (
	_ "embed"
	"slices"
	"strings"

	"acpfs/internal/event"
	"acpfs/internal/jsonv"
	"acpfs/internal/needle"
	"acpfs/internal/plaintext"
	"acpfs/internal/transcript"
)

// A word on a page was put there by acpfs, or else it stands in the log, unless:
//
//   - an escape or a colour code lies inside it;
//   - it is joined from streamed chunks, or comes from a side file;
//   - it is in the name of a call that started a little earlier.
//
// So the sieve rules out a span by looking at its raw bytes, and decodes only the lines
// where one of these may apply.

// vocabulary is every word in the strings of the packages that write pages. A test
// keeps it so.
//
//go:embed vocabulary.txt
var vocabulary string

// isOwnWord reports whether acpfs itself could write word, as or within one of its own.
func isOwnWord(word string) bool {
	word = strings.ToLower(word)
	isTimeOrNumber := strings.Trim(strings.TrimSuffix(word, "z"), "0123456789") == ""
	return isTimeOrNumber || strings.Contains(vocabulary, word)
}

// sieve rules out the spans of one transcript.
type sieve struct {
	transcript *transcript.Transcript
	clauses    []clause // none if nothing can be ruled out
}

func (p *Pattern) sieve(t *transcript.Transcript) sieve {
	const mostClauses = 3
	s, names := sieve{transcript: t}, strings.ToLower(t.Heading+" "+t.Dir)
	for _, c := range p.clauses {
		if len(s.clauses) < mostClauses && !slices.ContainsFunc(c.words, func(word string) bool {
			return isOwnWord(word) || strings.Contains(names, strings.ToLower(word))
		}) {
			s.clauses = append(s.clauses, c)
		}
	}
	return s
}

// finding is what a span's bytes allow.
type finding struct {
	mayMatch bool
	// lends is set if a newer span's pages may show text of this one that matters.
	lends bool
	bytes int64
}

var escapedASCII = needle.New(`\u00`, false)

func (s sieve) examine(span transcript.Span) (found finding, _ error) {
	for i := range s.clauses {
		one, err := s.examineClause(span, &s.clauses[i])
		if transcript.IsUnreadable(err) {
			break // paging reports it
		}
		if one.lends = one.lends || found.lends; err != nil || !one.mayMatch {
			return one, err
		}
		found = one
	}
	found.mayMatch = true
	return found, nil
}

// rulesOutStream reports whether one pass, which needs no spool, shows that nothing matches.
func (s sieve) rulesOutStream() bool {
	streamed, done := s.transcript.Streamed()
	defer done()
	s.transcript = streamed
	var unmet []*clause
	for i := range s.clauses {
		unmet = append(unmet, &s.clauses[i])
	}
	streams := map[event.CallKey][]byte{}
	for block, err := range streamed.Blocks(streamed.All()) {
		if err != nil || block.Long != nil {
			return false
		}
		end := transcript.Place{Segment: block.Place.Segment, Offset: block.Place.Offset + int64(len(block.Text))}
		var metInSideFile map[*clause]bool
		if slices.ContainsFunc(streamed.Format.Joined, func(n needle.Needle) bool { return n.In(block.Text) }) {
			metInSideFile, err = s.join(streams, transcript.Span{From: block.Place, To: end})
		}
		unmet = slices.DeleteFunc(unmet, func(c *clause) bool {
			return c.metBy(block.Text) || metUnescaped(c, block.Text) || c.metJoined(streams) || metInSideFile[c]
		})
		if err != nil || len(unmet) == 0 {
			return false
		}
		const overlap = 4 << 10 // a word may run on in the next block
		for key, joined := range streams {
			streams[key] = []byte(jsonv.Text(joined).Tail(overlap))
			if key != 0 {
				delete(streams, key) // endsIn finds the rest of a word
			}
		}
	}
	return len(unmet) > 0
}

func (s sieve) examineClause(span transcript.Span, c *clause) (found finding, _ error) {
	hints := s.transcript.Format.Joined
	joins := false
	for block, err := range s.transcript.Blocks(span) {
		if err != nil {
			return found, err
		}
		found.bytes += int64(len(block.Text))
		if block.Long != nil || c.metBy(block.Text) || metUnescaped(c, block.Text) {
			found.mayMatch = true
			found.lends = found.lends || s.lends(block, c)
		}
		joins = joins || !found.mayMatch && slices.ContainsFunc(hints, func(n needle.Needle) bool { return n.In(block.Text) })
	}
	if found.mayMatch || !joins {
		return found, nil
	}
	var err error
	found.mayMatch, err = s.metJoined(span, c)
	return found, err
}

// metUnescaped looks again at the lines where an escape may stand for a letter, or for
// the start of a colour code.
func metUnescaped(c *clause, text string) bool {
	if strings.IndexByte(text, '\x1b') >= 0 {
		return true // not JSON, but read all the same
	}
	for {
		at := escapedASCII.Index(text)
		if at < 0 {
			return false
		}
		line, _, _ := strings.Cut(text[at:], "\n")
		plain := text[strings.LastIndexByte(text[:at], '\n')+1 : at+len(line)]
		text = text[at+len(line):]
		for range 2 { // JSON may hold JSON in a string
			unescaped := jsonv.Text(plain).Plain()
			if unescaped == plain && escapedASCII.In(plain) || c.metBy(plaintext.Clean(unescaped)) {
				return true
			}
			if plain = unescaped; !escapedASCII.In(plain) {
				break
			}
		}
	}
}

// lends reports whether a block that meets a clause does so in a call's name, or in a
// line that shows nothing itself and that a later one may quote.
func (s sieve) lends(block transcript.Block, c *clause) bool {
	for _, line := range block.AppendLines(nil) {
		if block.Long == nil && !c.metBy(line.Text) && !metUnescaped(c, line.Text) {
			continue
		}
		for record, err := range s.transcript.Records(transcript.Scan{Span: line.Span}) {
			if err != nil || len(record.Events) == 0 || slices.ContainsFunc(record.Events, func(e event.Event) bool {
				return c.metBy(plaintext.Clean((e.Title + " " + e.Subject).Plain()))
			}) {
				return true
			}
		}
	}
	return false
}

func (s sieve) metJoined(span transcript.Span, c *clause) (bool, error) {
	streams := map[event.CallKey][]byte{}
	metInSideFile, err := s.join(streams, span)
	return metInSideFile[c] || c.metJoined(streams), err
}

// join puts streamed texts together: each call's output, and under 0 the messages. It
// returns the clauses that a side file meets.
func (s sieve) join(streams map[event.CallKey][]byte, span transcript.Span) (map[*clause]bool, error) {
	metInSideFile := map[*clause]bool{}
	for record, err := range s.transcript.Records(transcript.Scan{Span: span, Hints: s.transcript.Format.Joined}) {
		if err != nil {
			return nil, err
		}
		for i := range record.Events {
			switch e := &record.Events[i]; {
			case e.Owner != "":
			case e.Streamed:
				streams[0] = append(streams[0], e.Text...)
			case e.Change == event.AppendOutput:
				streams[e.CallKey()] = append(streams[e.CallKey()], e.Text...)
			case e.SideFile != "":
				s.transcript.Restore(e)
				plain := plaintext.Clean(e.Text.Plain())
				for i := range s.clauses {
					if s.clauses[i].metBy(plain) {
						metInSideFile[&s.clauses[i]] = true
					}
				}
			}
		}
	}
	return metInSideFile, nil
}

func (c *clause) metJoined(streams map[event.CallKey][]byte) bool {
	for key, joined := range streams {
		plain := plaintext.Clean(jsonv.Text(joined).Plain())
		// A first increment continues an output that the hints passed over.
		if c.metBy(plain) || key != 0 && c.endsIn(plain) {
			return true
		}
	}
	return false
}

// endsIn reports whether text starts with the end of one of the clause's words.
func (c *clause) endsIn(text string) bool {
	return slices.ContainsFunc(c.words, func(word string) bool {
		for size := 1; size < len(word) && size <= len(text); size++ {
			if strings.EqualFold(word[len(word)-size:], text[:size]) {
				return true
			}
		}
		return false
	})
}
