package pages

import (
	"errors"

	"acpfs/internal/base/grams"
	"acpfs/internal/log/transcript"
)

// A search goes newest first, but an archive can be decoded only from its start. So the first search
// digests it going forward, and then finds its pages in the cache, as every later one does.

// SectionsToSearch is Sections, but first digests the book's archives, if the cache lacks them.
func (b Book) SectionsToSearch() ([]Section, error) {
	if b.awaitsArchives() && b.digestArchives() == nil { // after an error, the search reads a spool
		b.Keep(transcript.Bytes(b.archivesKey(), nil))
	}
	return b.Sections()
}

// archivesKey names an empty digest, which says that the archives have been digested.
func (b Book) archivesKey() transcript.Key { return b.keyOf("archives", Section{span: b.Archived()}) }

// awaitsArchives is false of agents whose lines are among their parent's. One spool serves them
// all, where each would need a stream of its own.
func (b Book) awaitsArchives() bool {
	return b.HasArchive() && b.IsCached() && !b.IsWithin() && !b.IsKept(b.archivesKey())
}

// digestArchives cannot tell which sections the latest page will take records from until it has come
// to the end. So it digests each one whole, and at the end again those few.
func (b Book) digestArchives() error {
	each := func(streamed *transcript.Transcript, span transcript.Span) error {
		return Book{streamed, b.Options}.keepDigests(Section{span: span, below: transcript.Newest})
	}
	last := func(streamed *transcript.Transcript) error {
		book := Book{streamed, b.Options}
		sections, err := book.Sections()
		if err != nil {
			return err
		}
		_, err = transcript.Pass(b.Engine(), sections, func(section Section) (struct{}, error) {
			return struct{}{}, book.keepDigests(section)
		})
		return err
	}
	return b.StreamSections(each, last)
}

var errNotKept = errors.New("the cache does not take the section")

// keepDigests leaves in the cache all that a search reads of a section. A search for nothing does that.
func (b Book) keepDigests(section Section) error {
	filters := b.keyOf("filters", section)
	if b.IsKept(filters) {
		return nil
	}
	nothing := func(grams.Filter) bool { return false }
	err := b.Search(section, nothing, func(page Page, _ []byte, _ error) {
		for _, position := range page.Partial {
			_, _ = b.SearchRecord(position, nothing) // the real search meets any error again
		}
	})
	if err == nil && !b.IsKept(filters) {
		return errNotKept
	}
	return err
}
