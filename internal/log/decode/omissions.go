package decode

import (
	"slices"
	"strings"

	"acpfs/internal/base/jsonv"
)

// Omissions is a format's one list of what it leaves out on purpose. Everything else shows:
// storetest fails for a text of a sample that is neither on a page nor matched here.
// An entry that ends in * matches whatever starts with the rest.
type Omissions struct {
	// Types are those of the lines, blocks, items and updates that are left out whole. A Schema adds
	// its types of line that have no decoder.
	Types []string
	// Fields are the keys whose values are left out, or repeat what another field shows.
	// "parent.key" names a key only below that parent.
	Fields []string
	// Elements are the names of the <tags> that a client puts around words for the model.
	Elements []string
	// Boilerplate is lines that the client adds to a text that otherwise shows.
	Boilerplate []string
	// Lines, if set, tells the lines that are left out whole for a mark other than their type.
	Lines func(line jsonv.Value) bool
}

// HasType reports whether things of a type are left out on purpose.
func (o *Omissions) HasType(name jsonv.Text) bool { return Matches(o.Types, string(name)) }

// Matches reports whether a list of an Omissions has an entry for name.
func Matches(entries []string, name string) bool {
	return slices.ContainsFunc(entries, func(entry string) bool {
		start, isOpen := strings.CutSuffix(entry, "*")
		return name == entry || isOpen && strings.HasPrefix(name, start)
	})
}

// Skip is for a line of a type that the decoder has no case for. Unless the type is left out
// on purpose, acpfs doctor counts it, so that a change of format is seen.
func (o *Omissions) Skip(r *Record, lineType jsonv.Text) {
	if !o.HasType(lineType) {
		r.UnknownType = lineType
	}
}
