package markdown

import (
	"cmp"
	"slices"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/base/linediff"
	"acpfs/internal/event"
)

// diffs gives each further file a heading, so that one pattern finds every change.
func (b *blocks) diffs(path jsonv.Text, diffs []event.Diff) {
	for i := range diffs {
		d := &diffs[i]
		isFurtherFile := d.Path != "" && path != "" && !isSamePath(d.Path, path)
		if isFurtherFile || b.measuring {
			if d.Created {
				b.put("\n### Write ")
			} else {
				b.put("\n### Edit ")
			}
			b.pathLine(d.Path)
		}
		path = cmp.Or(d.Path, path)
		b.diff(d)
	}
}

// isSamePath takes D:\src\a.go for D:/src/a.go. On Windows a call names the first, and its diff the second.
func isSamePath(one, other jsonv.Text) bool {
	return one == other || strings.ReplaceAll(one.Plain(), `\`, "/") == strings.ReplaceAll(other.Plain(), `\`, "/")
}

// pathLine ends a line with a path.
func (w *writer) pathLine(path jsonv.Text) {
	cut := w.span(path)
	w.put("\n")
	if cut {
		w.text(event.Output, path)
	}
}

// diff writes a change to a file.
func (w *writer) diff(d *event.Diff) {
	if d.Deleted {
		w.put("\nDeleted.\n")
	}
	if d.MovedTo != "" {
		w.put("\nRenamed to ")
		w.pathLine(d.MovedTo)
	}
	if w.measuring && d.Unified == "" && !mayShrinkMuch(d) {
		w.bound += sideBound(d.Old) + sideBound(d.New) + fenceFrame
		if isNumbered(d) {
			w.bound += numberedFrame
		}
		return
	}
	if w.measuring || d.Unified != "" {
		w.text(event.Patch, patch(d))
	} else {
		w.code(event.Patch, compareSides(d))
	}
}

// mayShrinkMuch reports whether a diff is worth making only to learn its size. Listing
// pages measures every edit, and most are small.
func mayShrinkMuch(d *event.Diff) bool {
	const smallEdit = 1 << 10
	return min(len(d.Old), len(d.New)) > smallEdit
}

// numberedFrame covers the first hunk's header, and each side's lack of a last line feed.
// A further header is paid for by the common lines before it, which both sides count.
const numberedFrame = len("  @@ -1000000,1000000 +1000000,1000000 @@\n") + 2*len("  \\ No newline at end of file\n")

// sideBound bounds all the lines of Old or New, each with its sign.
func sideBound(side jsonv.Text) int {
	lines := 1 + strings.Count(string(side), `\`) + strings.Count(string(side), "\n")
	return delimitedBound(side) + 2*lines + len("  ")
}

// isNumbered reports whether line numbers are known, and say anything.
func isNumbered(d *event.Diff) bool {
	hasBothSides := d.Old != "" && d.New != ""
	return d.WholeFile && hasBothSides && d.Old.Abridged() == 0 && d.New.Abridged() == 0
}

// patch returns the lines that show a change.
func patch(d *event.Diff) jsonv.Text {
	if d.Unified != "" {
		return d.Unified
	}
	return jsonv.Escape(compareSides(d))
}

func compareSides(d *event.Diff) string {
	if isNumbered(d) {
		return linediff.Hunks(d.Old.Plain(), d.New.Plain())
	}
	return linediff.Excerpt(d.Old.Plain(), d.New.Plain())
}

// patched returns a copy of diffs that holds what shows of each, in place of its two sides.
func patched(diffs []event.Diff) []event.Diff {
	diffs = slices.Clone(diffs)
	for i := range diffs {
		d := &diffs[i]
		d.Unified = patch(d)
		d.Old = ""
		d.New = ""
	}
	return diffs
}
