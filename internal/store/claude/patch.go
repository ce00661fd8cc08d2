package claude

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/base/needle"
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
	if newText == "" && !strings.HasSuffix(oldText, "\n") && indexOf(oldText+"\n", file) >= 0 {
		oldText += "\n"
	}
	if all && oldText != "" {
		return strings.ReplaceAll(file, oldText, newText)
	}
	at := indexOf(oldText, file)
	if at < 0 {
		return file
	}
	return file[:at] + newText + file[at+len(oldText):]
}

// indexOf is strings.Index, which is slow for a text that starts with an indent as most lines do.
func indexOf(text, file string) int {
	if len(text) < needle.Shortest {
		return strings.Index(file, text)
	}
	word := needle.New(text, false)
	return word.Index(file)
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
	oldFile := fileLines{text: before}
	newFile := fileLines{text: after}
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
	text   string
	next   int64 // counts from 1
	misfit bool  // a line has differed from the hunk's in more than white space
	// passed is how many lines lie before offset.
	passed int64
	offset int
}

func (f *fileLines) take(logged string) string {
	line, exists := f.line(f.next)
	if !exists {
		f.misfit = true
		return ""
	}
	f.next++
	isAlike := strings.TrimSpace(line) == strings.TrimSpace(logged) // which spares most lines the split
	if !isAlike && !slices.Equal(strings.Fields(line), strings.Fields(logged)) {
		f.misfit = true
	}
	return line
}

// line goes on from the last line that it returned, if it can. What follows the last line feed counts as a line.
func (f *fileLines) line(number int64) (line string, exists bool) {
	if number <= f.passed {
		f.passed, f.offset = 0, 0
	}
	for f.passed+1 < number {
		end := strings.IndexByte(f.text[f.offset:], '\n')
		if end < 0 {
			return "", false
		}
		f.offset += end + 1
		f.passed++
	}
	line, _, _ = strings.Cut(f.text[f.offset:], "\n")
	return line, number >= 1
}
