package procfs

import (
	"cmp"
	"io/fs"
	"math"
	"slices"
	"strings"

	"acpfs/internal/event"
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
	if ok && hasOptions {
		ok = options.Parse(list, nil)
	}
	if !ok {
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
	largestSize := int64(math.MaxInt64)
	end := index
	used := 0
	for ; end < min(len(t.Rows), index+rowLimit(options)); end++ {
		size := len(t.line(t.Rows[end], &largestSize))
		if size > options.Bytes {
			size = len(t.stub(t.Rows[end], size))
		}
		used += size
		if used > options.Bytes && end > index {
			break
		}
	}
	if end == index {
		return pages.Range{}
	}
	return pages.Range{First: event.Position(index + 1), Last: event.Position(end)}
}

// List returns the pages that cover the table, oldest first. It is cut once, so a table's
// options must always be the same.
func (t *Table) List(options pages.Options) []pages.Range {
	t.listing.Do(func() {
		for r := t.From(0, options); r.First != 0; r = t.From(int(r.Last), options) {
			t.listed = append(t.listed, r)
		}
	})
	return t.listed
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
	lines := make([][]byte, len(rows))
	largestFirst := make([]int, len(rows))
	used := 0
	for i, row := range rows {
		size, _ := row.outputSize(&outputs)
		lines[i] = t.line(row, size)
		largestFirst[i] = i
		used += len(lines[i])
	}
	slices.SortStableFunc(largestFirst, func(i, j int) int { return len(lines[j]) - len(lines[i]) })
	for _, i := range largestFirst {
		if used <= options.Bytes {
			break
		}
		stub := t.stub(rows[i], len(lines[i]))
		used += len(stub) - len(lines[i])
		lines[i] = stub
	}
	if used > options.Bytes {
		return nil, pages.ErrTooLarge
	}
	return slices.Concat(lines...), nil
}
