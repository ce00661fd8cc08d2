package markdown

import (
	"strconv"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/base/plaintext"
)

// Front is what a file about a whole transcript says of it first. Any field may be empty.
type Front struct {
	Title, Cwd, Branch string
	// Session is the id of the session that an agent belongs to.
	Session string
	// Masked is how many things the file masks, if it is one that does.
	Masked *int
}

// Opening returns a file's title line, and a list of what is known.
func (f Front) Opening(heading string) []byte {
	w := writer{out: Title(heading)}
	if f != (Front{}) {
		w.put("\n")
	}
	if f.Title != "" {
		w.put("- Title: ")
		w.words(jsonv.Escape(f.Title))
		w.put("\n")
	}
	w.fact("Directory", f.Cwd)
	w.fact("Branch", f.Branch)
	w.fact("Session", f.Session)
	if f.Masked != nil {
		w.put("- Masked: ", strconv.Itoa(*f.Masked), "\n")
	}
	return w.out
}

func (w *writer) fact(label, value string) {
	const longestPath = 4096
	if value != "" {
		w.put("- ", label, ": ")
		w.codeSpan(plaintext.Line(value, longestPath))
		w.put("\n")
	}
}
