package pages

import (
	"acpfs/internal/cache"
	"acpfs/internal/transcript"
)

// SizeListed is for whoever asks the size of one listed page after another, as ls -l and du do. It
// learns them all in one pass on all cores. Such a walk goes on to outline.md, so the pass also outlines.
// It reports no error, since each page then meets that error itself.
func (b Book) SizeListed() {
	if _, isListed := cache.Peek[[]Page](b.Current(), listKey{b.Options}); !isListed {
		return
	}
	_, sections, _ := b.Sections()
	_, _ = transcript.Remembered(b.Transcript, b.sizingKeys(sections), func(key sizingKey) (struct{}, int, error) {
		return struct{}{}, 0, b.sizeSection(key.section)
	})
}

type sizingKey struct {
	section Section
	options Options
}

func (b Book) sizingKeys(sections []Section) []sizingKey {
	keys := make([]sizingKey, len(sections))
	for i, section := range sections {
		keys[i] = sizingKey{section, b.Options}
	}
	return keys
}

func (b Book) sizeSection(section Section) error {
	var buffer []byte
	for cut, err := range b.CutsOf(section) {
		if err != nil {
			return err
		}
		if cut.Unreadable != nil {
			continue
		}
		page, err := cut.Render(buffer)
		if err != nil {
			return err
		}
		buffer = page.Bytes
		b.Lasting().Put(pageKey{b.Options, cut.Range}, page.Size(), 0)
		cut.rememberOutline()
	}
	return nil
}
