package claude

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/store"
)

// A result's structuredPatch is made for the client's screen, and has spaces where the file
// has tabs. Its line numbers are right, so each line is taken from the file's own text.

// diffsOf returns a result's change. If it returns none, the call's own old and new text stand.
func diffsOf(d *details) []event.Diff {
	if d.patch.IsEmpty() {
		return nil
	}
	if !hasTab(d.original) && !hasTab(d.content) && !d.editsHaveTab() {
		return []event.Diff{{Path: d.path, Unified: unified(d.patch)}}
	}
	before := d.original.Str()
	if exact, fits := exactUnified(d.patch, before, d.edited(before)); fits {
		return []event.Diff{{Path: d.path, Unified: exact}}
	}
	if d.content.IsString() {
		return []event.Diff{{Path: d.path, Unified: unified(d.patch)}} // all that there is of the old text
	}
	return nil
}

var escapedTab = store.WordOf(`\t`)

func hasTab(value jsonv.Value) bool { return escapedTab.In(string(value)) }

func (d *details) editsHaveTab() bool {
	return hasTab(d.oldText) || hasTab(d.newText) || hasTab(d.edits)
}

// edited returns the file as the call has left it.
func (d *details) edited(file string) string {
	if d.content.IsString() {
		return d.content.Str()
	}
	if d.edits == "" {
		return replace(file, d.oldText.Str(), d.newText.Str(), d.replaceAll)
	}
	for edit := range d.edits.Items() {
		file = replace(file, edit.Get("old_string").Str(), edit.Get("new_string").Str(), edit.Get("replace_all").True())
	}
	return file
}

// replace edits as the client does, which deletes a text together with its line end.
func replace(file, oldText, newText string, all bool) string {
	if newText == "" && !strings.HasSuffix(oldText, "\n") && strings.Contains(file, oldText+"\n") {
		oldText += "\n"
	}
	if all && oldText != "" {
		return strings.ReplaceAll(file, oldText, newText)
	}
	return strings.Replace(file, oldText, newText, 1)
}

func hunkHeader(hunk jsonv.Value) string {
	return fmt.Sprintf("@@ -%d,%d +%d,%d @@",
		hunk.Get("oldStart").Int(), hunk.Get("oldLines").Int(), hunk.Get("newStart").Int(), hunk.Get("newLines").Int())
}

// unified returns the hunks as logged.
func unified(hunks jsonv.Value) jsonv.Text {
	var diff strings.Builder
	diff.Grow(len(hunks))
	for hunk := range hunks.Items() {
		diff.WriteString(hunkHeader(hunk))
		diff.WriteString(`\n`)
		for line := range hunk.Get("lines").Items() {
			diff.WriteString(string(line.Text()))
			diff.WriteString(`\n`)
		}
	}
	return jsonv.Text(diff.String())
}

// exactUnified returns the hunks with the lines of the file before and after, if those fit them.
func exactUnified(hunks jsonv.Value, before, after string) (diff jsonv.Text, fits bool) {
	oldFile := fileLines{lines: strings.Split(before, "\n")}
	newFile := fileLines{lines: strings.Split(after, "\n")}
	var lines []string
	for hunk := range hunks.Items() {
		lines = append(lines, hunkHeader(hunk))
		oldFile.next = hunk.Get("oldStart").Int()
		newFile.next = hunk.Get("newStart").Int()
		for line := range hunk.Get("lines").Items() {
			lines = append(lines, exactLines(cmp.Or(line.Str(), " "), &oldFile, &newFile)...)
		}
	}
	return jsonv.Escape(strings.Join(lines, "\n") + "\n"), !oldFile.misfit && !newFile.misfit
}

func exactLines(logged string, oldFile, newFile *fileLines) []string {
	text := logged[1:]
	switch logged[0] {
	case '-':
		return []string{"-" + oldFile.take(text)}
	case '+':
		return []string{"+" + newFile.take(text)}
	case ' ':
		oldLine := oldFile.take(text)
		newLine := newFile.take(text)
		if oldLine != newLine { // only in tabs, which the client did not see
			return []string{"-" + oldLine, "+" + newLine}
		}
		return []string{" " + oldLine}
	}
	return []string{logged}
}

// fileLines reads a file along a hunk.
type fileLines struct {
	lines  []string
	next   int64 // counts from 1
	misfit bool  // a line has differed from the hunk's in more than white space
}

func (f *fileLines) take(logged string) string {
	if f.next < 1 || f.next > int64(len(f.lines)) {
		f.misfit = true
		return ""
	}
	line := f.lines[f.next-1]
	f.next++
	if line != logged && !slices.Equal(strings.Fields(line), strings.Fields(logged)) {
		f.misfit = true
	}
	return line
}
