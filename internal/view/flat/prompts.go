package flat

import (
	"strings"

	"acpfs/internal/event"
)

// promptCollector gathers what the person said in a section.
type promptCollector struct {
	digest
	texts texts
}

func (c *promptCollector) add(record *event.Record, e *event.Event) {
	switch e.Kind {
	case event.Prompt:
		if isShownEarlier(e) {
			return
		}
		prompt := entry{Position: record.Position, At: record.At, Outcome: string(e.Arrival)}
		c.texts.put(&prompt, e.Text)
		c.Entries = append(c.Entries, prompt)
	case event.Answer, event.Thought, event.Call:
		awaited := &c.FirstReply
		if len(c.Entries) > 0 {
			awaited = &c.Entries[len(c.Entries)-1].Witness
		}
		if *awaited == 0 {
			*awaited = newWitness(e.ID, e.Subject, e.Text)
		}
	}
}

// isShownEarlier reports whether a prompt's words are those of an earlier one that waited in a queue.
// Claude Code logs the pictures of such a prompt only when it runs, so that event has them alone.
func isShownEarlier(e *event.Event) bool {
	return e.IsRepeat || e.Text == "" && strings.HasPrefix(string(e.Detail), "queued")
}

func (c *promptCollector) result() (digest, []byte) { return c.digest, c.texts }
