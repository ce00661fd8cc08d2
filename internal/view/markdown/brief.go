package markdown

import (
	"slices"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/base/lazy"
	"acpfs/internal/base/plaintext"
)

// In a chat or an outline a call is one line, and its subject does not follow in full. So that
// line spends its room on what tells one call from the next.

const lineBreak = " ↵ "

// brief returns a call's subject for such a line.
func (l Layout) brief(subject jsonv.Text, isCommand bool) jsonv.Text {
	text := strings.TrimSpace(clean(subject.Head(keptSubjectLimit)))
	if cwd := strings.TrimRight(l.Cwd, `/\`); cwd != "" {
		text = withoutDir(text, cwd, isCommand)
	}
	if strings.Contains(text, "\n") {
		text = onOneLine(text)
	}
	return jsonv.Escape(text)
}

var opensHereDocument = lazy.Regexp(`(^|[^<])<<-? *['"]?[A-Za-z_]`)

// onOneLine joins a script's lines. Agents give a commit's message as a here-document, often
// after a long `git add`. So a document's first line is kept, at the cost of what comes before it:
//
//	git add tide/table.go ti… && git commit -m "$(cat <<'EOF' ↵ Fix the tide table…
func onOneLine(script string) string {
	const roomForDocument = spanLimit / 2
	var lines []string
	for line := range strings.Lines(script) {
		if line = strings.TrimSpace(line); line != "" {
			lines = append(lines, line)
		}
	}
	opener := slices.IndexFunc(lines, opensHereDocument().MatchString)
	if opener < 0 || opener == len(lines)-1 {
		return strings.Join(lines, lineBreak)
	}
	document := lineBreak + plaintext.Cut(lines[opener+1]+"…", roomForDocument)
	command := strings.Join(lines[:opener+1], lineBreak)
	return withoutMiddle(command, spanLimit-len(document)) + document
}

// withoutMiddle shortens s to at most size bytes.
func withoutMiddle(s string, size int) string {
	if len(s) <= size {
		return s
	}
	tail := strings.ToValidUTF8(s[len(s)-size/2:], "")
	return plaintext.Cut(s, size-len(tail)) + tail
}

// withoutDir leaves a directory out of a subject. For /src/kiln:
//
//	/src/kiln/go.mod           go.mod
//	cd /src/kiln && make       make
//	wc -l /src/kiln/go.mod     wc -l …/go.mod
//
// A command gets no "./", since it may have changed directory.
func withoutDir(subject, dir string, isCommand bool) string {
	below, startsWithDir := strings.CutPrefix(subject, dir)
	if startsWithDir && !isCommand && len(below) > 1 && isSeparator(below[0]) {
		return below[1:]
	}
	parts := strings.Split(strings.TrimPrefix(subject, "cd "+dir+" && "), dir)
	short := parts[0]
	for _, after := range parts[1:] {
		short += standIn(short, dir, after) + after
	}
	return short
}

func isSeparator(c byte) bool { return c == '/' || c == '\\' }

// standIn returns what is written for a directory between two texts. /src/kiln is no part of /src/kiln-2.
func standIn(before, dir, after string) string {
	switch {
	case before != "" && !strings.ContainsAny(before[len(before)-1:], wordBounds):
		return dir
	case after == "" || strings.ContainsAny(after[:1], wordBounds):
		return "…/"
	case isSeparator(after[0]):
		return "…"
	}
	return dir
}

// wordBounds is what may stand beside a path in a command.
const wordBounds = " \t\n\"'=();"
