package flat

import (
	"strings"

	"github.com/cespare/xxhash/v2"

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
		witness := &c.FirstReply
		if len(c.Entries) > 0 {
			witness = &c.Entries[len(c.Entries)-1].Witness
		}
		if *witness == 0 {
			*witness = hashReply(e)
		}
	}
}

// isShownEarlier reports whether a prompt's words are those of an earlier one that waited in a queue.
// Claude Code logs the pictures of such a prompt only when it runs, so that event has them alone.
func isShownEarlier(e *event.Event) bool {
	return e.IsRepeat || e.Text == "" && strings.HasPrefix(string(e.Detail), "queued")
}

func hashReply(e *event.Event) uint64 {
	return xxhash.Sum64String(e.ID.Plain() + "\n" + e.Subject.Plain() + "\n" + e.Text.Plain())
}

func (c *promptCollector) result() (digest, []byte) { return c.digest, c.texts }
