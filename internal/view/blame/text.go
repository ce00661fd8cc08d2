package blame

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"acpfs/internal/base/plaintext"
	"acpfs/internal/log/transcript"
	"acpfs/internal/store"
	"acpfs/internal/view/changes"
	"acpfs/internal/view/markdown"
)

const minute = "2006-01-02 15:04"

// ShortID returns the end of the id of the edit's session.
func (e *Edit) ShortID() string { return plaintext.Line(store.ShortID(e.Session().Name), 40) }

// Day returns the edit's local date.
func (e *Edit) Day() string { return e.Time().UTC().Local().Format(time.DateOnly) }

// Why tells who made an edit that has been explained, and what was said before it. That takes under 1,800 bytes.
func (h *History) Why(e *Edit) []byte {
	const longestTitle = 100
	remark := ask(h, e.log.source, e.log.inTree(e.log.dir), func(t *transcript.Transcript) (string, error) {
		return remarkBefore(t, e.Start)
	})
	session := e.Session()
	title := plaintext.Line(session.Info.Title, longestTitle)
	var out []byte
	for _, field := range [][2]string{
		{"Session", fmt.Sprintf("%s (%s) %s", e.ShortID(), session.Source.Kind.Name, title)},
		{"Date", e.Time().UTC().Local().Format(minute)},
		{"Person", e.Prompt},
		{"Agent", plaintext.Line(remark, longestWords)},
		{"Page", plaintext.Clean(e.Page())},
	} {
		if field[1] != "" {
			out = fmt.Appendf(out, "%-8s %s\n", field[0]+":", field[1])
		}
	}
	return out
}

// List returns the Markdown table of a file's edits, which have been explained.
func List(name string, edits []*Edit) []byte {
	const longestName, longestRequest = 1024, 120
	out := fmt.Appendf(nil, "# Edits of %s\n\n", markdown.Words(plaintext.Line(name, longestName)))
	out = append(out, "| Date (UTC) | Session | Request | Lines | Diff |\n|---|---|---|---|---|\n"...)
	for _, e := range edits {
		out = fmt.Appendf(out, "| %s | %s | %s | %s | `%s` |\n", e.Time().UTC().Format(minute), cell(e.ShortID()),
			cell(plaintext.Cut(e.Prompt, longestRequest)), e.extent(), plaintext.Clean(e.Record()))
	}
	return out
}

func cell(plain string) string { return strings.ReplaceAll(markdown.Words(plain), "|", `\|`) }

func (e *Edit) extent() string {
	var fate string
	switch {
	case e.Deleted:
		fate = "deleted"
	case e.MovedTo != "":
		fate = "moved"
	}
	if e.Hunks == nil {
		return cmp.Or(fate, "not logged")
	}
	return strings.TrimSpace(fmt.Sprintf("+%d -%d %s", e.Count(changes.Added), e.Count(changes.Removed), fate))
}
