package blame

import (
	"slices"
	"strings"

	"acpfs/internal/base/parallel"
	"acpfs/internal/base/plaintext"
	"acpfs/internal/event"
	"acpfs/internal/log/decode"
	"acpfs/internal/log/transcript"
)

// longestWords bounds what is kept of a prompt or an answer, in bytes.
const longestWords = 600

// request is the start of a prompt that reached the agent.
type request struct {
	_        struct{} `cbor:",toarray"`
	Position event.Position
	At       event.Time
	Text     string
}

func requestsOf(t *transcript.Transcript) ([]request, error) {
	extract := func(found []request, r *decode.Record, c decode.Context) []request {
		t.Format.Decode(r, c)
		for i := range r.Events {
			if e := &r.Events[i]; isHeard(e) {
				text := plaintext.Line(e.Text.Plain(), longestWords)
				found = append(found, request{Position: r.Position, At: r.At, Text: strings.Clone(text)})
			}
		}
		return found
	}
	return transcript.Gather(t, &decode.Extractor[request]{Extract: extract})
}

func isHeard(e *event.Event) bool {
	unheard := []event.Arrival{event.Queued, event.Blocked, event.TakenBack, event.Undelivered}
	return e.Kind == event.Prompt && e.Owner == "" && e.Text != "" && !slices.Contains(unheard, e.Arrival)
}

// Explain sets the Prompt of each edit that is not nil.
func (h *History) Explain(edits []*Edit) {
	byLog := map[*editLog][]*Edit{}
	var logs []*editLog
	for _, edit := range edits {
		if edit == nil {
			continue
		}
		if byLog[edit.log] == nil {
			logs = append(logs, edit.log)
		}
		byLog[edit.log] = append(byLog[edit.log], edit)
	}
	_, _ = parallel.Map(logs, func(log *editLog) (struct{}, error) {
		requests := ask(h, &log.session.Log, log.inTree(""), requestsOf)
		for _, edit := range byLog[log] {
			edit.Prompt = lastBefore(requests, edit)
		}
		return struct{}{}, nil
	})
}

// lastBefore goes by time for an agent's edit, since the person speaks in the session's log.
func lastBefore(requests []request, edit *Edit) string {
	for _, r := range slices.Backward(requests) {
		isOwn := edit.log.dir == ""
		if isOwn && r.Position <= edit.Start || !isOwn && r.At != 0 && r.At <= edit.At {
			return r.Text
		}
	}
	return ""
}

// remarkBefore returns the end of what the agent last said before a record, in the same turn.
func remarkBefore(t *transcript.Transcript, start event.Position) (string, error) {
	var remark string
	looked := 0
	for record, err := range t.Between(1, start+1, transcript.Scan{Direction: transcript.Backward}) {
		if looked++; err != nil || looked > decode.LookBackRecords {
			return remark, err
		}
		for i := range slices.Backward(record.Events) {
			switch e := &record.Events[i]; {
			case e.Owner != "":
			case e.Kind == event.Answer && (remark == "" || e.Streamed):
				remark = strings.Clone(e.Text.Plain()) + remark
			case e.Kind.IsSpeech(), remark != "" && e.Flow() != event.Passes:
				return remark, nil
			}
		}
	}
	return remark, nil
}
