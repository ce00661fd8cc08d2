package editordb

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/log/sqlitefile"
	"acpfs/internal/store/cursor/chat"
)

// contentPrefix starts the keys of files. A result that names any other row is not followed.
const contentPrefix = "composer.content."

// editOf returns the change that a result tells of, or the zero Diff. Newer releases keep the
// file's two versions in rows of their own, and older ones have hunks in the result.
func editOf(r *sqlitefile.Reader, path jsonv.Text, result jsonv.Value) (event.Diff, error) {
	before, hasBefore, beforeErr := contentOf(r, result.Get("beforeContentId").Str())
	after, hasAfter, afterErr := contentOf(r, result.Get("afterContentId").Str())
	if err := cmp.Or(beforeErr, afterErr); err != nil {
		return event.Diff{}, err
	}
	isNew := !result.Get("beforeContentId").IsSet()
	if hasAfter && (hasBefore || isNew) {
		return chat.WholeEdit(path, chat.Escape(before), chat.Escape(after)), nil
	}
	var hunks []hunk
	for chunk := range result.Get("diff", "chunks").Items() {
		hunks = append(hunks, hunkOf(chunk))
	}
	if hunks == nil {
		return event.Diff{}, nil
	}
	edited := result.Get("contentsAfterEdit")
	if before, fits := undo(hunks, edited.Str()); fits && edited.IsString() {
		return chat.WholeEdit(path, chat.Escape(before), edited.Text()), nil
	}
	edit := event.Diff{Path: path, Verbatim: !edited.IsString()}
	var text strings.Builder
	for _, h := range hunks {
		fmt.Fprintf(&text, "@@ -%d,%d +%d,%d @@\n%s", h.oldStart, len(h.old), h.newStart, len(h.new), h.text)
		edit.Verbatim = edit.Verbatim && h.isExact
	}
	edit.Unified = chat.Escape(text.String())
	return edit, nil
}

func contentOf(r *sqlitefile.Reader, key string) (content string, isThere bool, err error) {
	if !strings.HasPrefix(key, contentPrefix) {
		return "", false, nil
	}
	return valueOf(r, key)
}

// hunk is a chunk of the editor's diff. The editor takes what follows a file's last newline for a line too.
type hunk struct {
	oldStart, newStart int64
	old, new           []string
	// text is the lines as a unified diff has them.
	text string
	// isExact is set if its counts add up, and it does not seem to reach the end of the file.
	isExact bool
}

// hunkOf reads lines that have a space after their mark, as in "+ added".
func hunkOf(chunk jsonv.Value) hunk {
	h := hunk{oldStart: chunk.Get("oldStart").Int(), newStart: chunk.Get("newStart").Int()}
	var text strings.Builder
	var endsInContext bool
	for marked := range strings.SplitSeq(chunk.Get("diffString").Str(), "\n") {
		mark := cmp.Or(marked, " ")[:1]
		line := marked[min(len("+ "), len(marked)):]
		text.WriteString(mark + line + "\n")
		line = strings.TrimSuffix(line, "\r") // which only some hunks of such a file have
		if mark != "+" {
			h.old = append(h.old, line)
		}
		if mark != "-" {
			h.new = append(h.new, line)
		}
		endsInContext = mark == " " && line != ""
	}
	h.text = text.String()
	addsUp := int64(len(h.old)) == chunk.Get("oldLines").Int() && int64(len(h.new)) == chunk.Get("newLines").Int()
	h.isExact = addsUp && endsInContext
	return h
}

// undo returns a file as it was before some hunks, if it has their new lines where they say.
func undo(hunks []hunk, after string) (before string, fits bool) {
	newline := "\n"
	if strings.Contains(after, "\r\n") {
		newline = "\r\n"
	}
	lines := strings.Split(after, newline)
	var old []string
	var done int64
	for _, h := range hunks {
		start := h.newStart - 1
		if start < done || start > int64(len(lines)-len(h.new)) {
			return "", false
		}
		end := start + int64(len(h.new))
		if !slices.Equal(lines[start:end], h.new) {
			return "", false
		}
		old = append(old, lines[done:start]...)
		old = append(old, h.old...)
		done = end
	}
	return strings.Join(append(old, lines[done:]...), newline), true
}
