package procfs

import (
	"cmp"
	"io/fs"
	"math"
	"slices"
	"strings"

	"acpfs/internal/event"
	"acpfs/internal/jsonv"
	"acpfs/internal/plaintext"
	"acpfs/pages"
	"acpfs/safeopen"
)

// MaxRows bounds a page, and with it the output files that reading one examines.
const MaxRows = 1000

// Name is a parsed name in processes/: a range of row numbers, or a cursor.
type Name struct {
	Range   pages.Range // zero for a cursor
	After   string      // the id of the row before the page, or "" for the first page
	Options pages.Options
}

// ParseName reads a name, on top of the directory's own options.
func ParseName(name string, options pages.Options) (parsed Name, ok bool) {
	stem, ok := strings.CutSuffix(name, string(pages.Events))
	stem, list, hasOptions := strings.Cut(stem, ",")
	if !ok || hasOptions && !options.Parse(list, nil) {
		return Name{}, false
	}
	parsed.Options = options
	if id, isCursor := strings.CutPrefix(stem, "after-"); isCursor {
		parsed.After = id
		return parsed, id != ""
	}
	parsed.Range, ok = pages.ParseRange(stem)
	return parsed, ok || stem == "first"
}

func rowLimit(options pages.Options) int { return min(cmp.Or(options.Limit, MaxRows), MaxRows) }

// From returns the page that starts at the row with this index, or a zero range if
// there is no such row. It examines no output file, and reserves room for each size.
func (t *Table) From(index int, options pages.Options) pages.Range {
	var b jsonv.Builder
	end, used := index, 0
	for ; end < min(len(t.Rows), index+rowLimit(options)); end++ {
		b.Bytes = b.Bytes[:0]
		if t.writeLine(&b, t.Rows[end], outputSize{math.MaxInt64, true}); len(b.Bytes) > options.Bytes {
			size := len(b.Bytes)
			b.Bytes = b.Bytes[:0]
			t.writeStub(&b, t.Rows[end], size)
		}
		if used += len(b.Bytes); used > options.Bytes && end > index {
			break
		}
	}
	if end == index {
		return pages.Range{}
	}
	return pages.Range{First: event.Position(index + 1), Last: event.Position(end)}
}

// List returns the pages that cover the table, oldest first.
func (t *Table) List(options pages.Options) []pages.Range {
	ranges, _ := t.listed.Get(options, func() (ranges []pages.Range, _ error) {
		for r := t.From(0, options); r.First != 0; r = t.From(int(r.Last), options) {
			ranges = append(ranges, r)
		}
		return ranges, nil
	})
	return ranges
}

// Page returns a range of rows. If they have outgrown the cap, the largest are stubs.
func (t *Table) Page(r pages.Range, options pages.Options) ([]byte, error) {
	if r.Last > event.Position(len(t.Rows)) {
		return nil, fs.ErrNotExist
	}
	rows := t.Rows[r.First-1 : r.Last]
	if len(rows) > rowLimit(options) {
		return nil, pages.ErrTooLarge
	}
	var outputs safeopen.Outputs
	defer outputs.Close()
	var b jsonv.Builder
	lines, bySize := make([][]byte, len(rows)), make([]int, len(rows))
	for i, row := range rows {
		start := len(b.Bytes)
		size, _ := row.outputSize(&outputs)
		t.writeLine(&b, row, size)
		lines[i], bySize[i] = b.Bytes[start:], i
	}
	used := len(b.Bytes)
	if used <= options.Bytes {
		return b.Bytes, nil
	}
	slices.SortStableFunc(bySize, func(i, j int) int { return len(lines[j]) - len(lines[i]) })
	for _, i := range bySize {
		var stub jsonv.Builder
		t.writeStub(&stub, rows[i], len(lines[i]))
		if used, lines[i] = used-len(lines[i])+len(stub.Bytes), stub.Bytes; used <= options.Bytes {
			return slices.Concat(lines...), nil
		}
	}
	return nil, pages.ErrTooLarge
}

func (t *Table) writeLine(b *jsonv.Builder, row *Row, output outputSize) {
	b.Object("", func() { t.writeRow(b, row, output) })
	b.EndLine()
}

func (t *Table) writeRow(b *jsonv.Builder, row *Row, output outputSize) {
	t.writeIdentity(b, row, math.MaxInt)
	b.String("subagentSessionId", row.Subagent)
	b.String("command", row.Command)
	b.String("cwd", row.Cwd)
	b.Number("exitCode", row.Exit.Code, row.Exit.Known)
	b.String("signal", row.Signal)
	b.String("reason", row.Reason)
	b.String("detail", row.Detail)
	b.String("origin", row.Origin)
	b.Number("outputBytes", output.bytes, output.known)
	b.String("outputFile", row.OutputFile)
}

func (t *Table) writeIdentity(b *jsonv.Builder, row *Row, longest int) {
	b.String("id", t.Session+"/"+row.ID)
	b.String("sessionId", t.Session)
	b.String("toolCallId", plaintext.Cut(row.ToolCallID, longest))
	b.String("taskId", plaintext.Cut(row.TaskID, longest))
	b.String("harness", plaintext.Cut(row.Harness, longest))
	b.String("state", plaintext.Cut(string(row.State), longest))
	b.Number("startedAt", int64(row.StartedAt), row.StartedAt != 0)
	b.Number("endedAt", int64(row.EndedAt), row.EndedAt != 0)
}

func (t *Table) writeStub(b *jsonv.Builder, row *Row, size int) {
	const longestField = 128 // so that a stub fits the smallest page
	b.Object("", func() {
		t.writeIdentity(b, row, longestField)
		b.Object("omitted", func() {
			b.Text("reason", "too_large")
			b.Int("bytes", int64(size))
		})
	})
	b.EndLine()
}

// Info returns a row as a file of its own, which also says why there is no output.
func (t *Table) Info(row *Row) []byte {
	var outputs safeopen.Outputs
	defer outputs.Close()
	var b jsonv.Builder
	b.Object("", func() {
		size, err := row.outputSize(&outputs)
		if t.writeRow(&b, row, size); err != nil {
			b.String("outputUnavailable", whyUnavailable(err))
		}
	})
	return b.Document()
}
