package procfs

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"text/tabwriter"
	"time"

	"acpfs/internal/base/plaintext"
	"acpfs/internal/event"
)

// shownEnded is how many ended processes ps.txt shows.
const shownEnded = 50

// PS returns a table to read: every process that is not known to have ended, then the
// latest that have.
func (t *Table) PS() []byte {
	var running, unknown, ended []*Row
	for _, row := range t.Rows {
		switch {
		case row.State == event.ProcessRunning:
			running = append(running, row)
		case row.State.Ended():
			ended = append(ended, row)
		default:
			unknown = append(unknown, row)
		}
	}
	slices.Reverse(ended)
	slices.SortStableFunc(ended, func(a, b *Row) int { return cmp.Compare(b.EndedAt, a.EndedAt) })
	var out bytes.Buffer
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "ID\tSTATE\tEXIT\tSTARTED\tRAN\tCOMMAND")
	for _, row := range slices.Concat(running, unknown, ended[:min(len(ended), shownEnded)]) {
		exit := cmp.Or(plaintext.Line(row.Signal, 16), "-")
		started := "-"
		ran := "-"
		if row.Exit.Known {
			exit = strconv.FormatInt(row.Exit.Code, 10)
		}
		if row.StartedAt != 0 {
			started = row.StartedAt.UTC().Format(time.RFC3339)
		}
		if row.StartedAt != 0 && row.EndedAt >= row.StartedAt {
			ran = row.EndedAt.UTC().Sub(row.StartedAt.UTC()).Round(time.Second).String()
		}
		state := plaintext.Line(string(row.State), 16)
		command := plaintext.Line(row.Command, 120)
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\n", row.ID, state, exit, started, ran, command)
	}
	_ = table.Flush()
	if more := len(ended) - shownEnded; more > 0 {
		fmt.Fprintf(&out, "\n%d more have ended: see the .jsonl pages, or by-id/.\n", more)
	}
	if len(unknown) > 0 {
		out.WriteString("\nunknown: the log records no end, and there is no sign that the process still runs.\n")
	}
	return out.Bytes()
}
