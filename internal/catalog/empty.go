package catalog

import (
	"slices"

	"acpfs/internal/base/parallel"
	"acpfs/internal/event"
	"acpfs/internal/log/transcript"
	"acpfs/internal/store"
)

// dateByMtime is for a log that has no times.
func (d *Described) dateByMtime() {
	if modified := d.Modified(); modified != store.AnyTime {
		d.Info.UpdatedAt = modified
	}
}

// isEmpty reports whether nothing was said or done in the session. What cannot be read may hold anything.
func (d *Described) isEmpty() bool {
	if d.Problem != nil || d.Info.HasPrompt {
		return false
	}
	isBlank, err := parallel.Guard(d.hasBlankLog)
	if err != nil || !isBlank {
		return false
	}
	agents, err := d.ListedByDir()
	return err == nil && len(agents) == 0
}

// hasBlankLog reads up to the first record that shows anything, once for each version of the log.
func (d *Described) hasBlankLog() (bool, error) {
	t, err := d.Transcript()
	if err != nil || t.HasArchive() { // a listing opens no archive for this
		return false, err
	}
	type blankness struct{ IsBlank bool }
	found, err := transcript.Described(t, func(t *transcript.Transcript) (blankness, error) {
		for record, err := range t.Records(transcript.Scan{Span: t.All()}) {
			if err != nil || record.UnknownType != "" || slices.ContainsFunc(record.Events, shows) {
				return blankness{}, err
			}
		}
		return blankness{IsBlank: true}, nil
	})
	return found.IsBlank, err
}

func shows(e event.Event) bool { return e.Kind != event.TurnStart && e.Kind != event.TurnEnd }
