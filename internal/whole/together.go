package whole

import (
	"acpfs/internal/cache"
	"acpfs/internal/event"
	"acpfs/internal/mask"
	"acpfs/internal/transcript"
)

// Whoever lists whole/ and then asks for one size, as ls -l does, is about to ask for all. So
// chat.md, share.md and transcript.md are then measured in one pass. A file that is opened by
// its name pays only for itself.

type listedKey struct{}

// NoteListing records that a transcript's whole/ has been listed.
func NoteListing(t *transcript.Transcript) { t.Lasting().Put(listedKey{}, true, 0) }

func wasListed(t *transcript.Transcript) bool {
	_, found := cache.Peek[bool](t.Lasting(), listedKey{})
	return found
}

// measureTogether leaves the size of each section where bySection looks for it. It reports no
// error, since each file then meets that error itself.
func measureTogether(t *transcript.Transcript, masker mask.Masker) {
	type togetherKey struct {
		section
		masker string
	}
	sections, err := sectionsOf(t, transcriptFile(t))
	if err != nil {
		return
	}
	keys := make([]togetherKey, len(sections))
	for i, s := range sections {
		keys[i] = togetherKey{s, masker.Key()}
	}
	_, _ = transcript.Remembered(t, keys, func(key togetherKey) (struct{}, int, error) {
		return struct{}{}, 0, measureAll(t, key.section, masker)
	})
}

// measureAll measures a section of transcript.md, and the same span of the other two.
func measureAll(t *transcript.Transcript, s section, masker mask.Masker) error {
	if isMeasured(t, s) || mayPause(t, s) {
		return measureChats(t, s, masker, func(chats recordSink) error { return feed(t, s.span, chats) })
	}
	return measureChats(t, s, masker, func(chats recordSink) error {
		return remember(t, s, func(out []byte, _ *transcript.Transcript, _ section) ([]byte, error) {
			stream := newSectionStream(out, t, s.span.From)
			stream.also = chats
			err := stream.extend(t, s.span.To)
			if err == nil && s.sealed {
				stream.Close()
			}
			return stream.Bytes(), err
		})
	})
}

// measureChats measures chat.md and share.md from the records that scan hands over.
func measureChats(t *transcript.Transcript, s section, masker mask.Masker, scan func(recordSink) error) error {
	styles := []chatStyle{{}, {isMasked: true, masker: masker}}
	var chats []*chatSection
	for _, style := range styles {
		chats = append(chats, style.newSection(t, s.span))
	}
	err := scan(func(record *event.Record) {
		for _, chat := range chats {
			chat.add(record)
		}
	})
	if err != nil {
		return err
	}
	for i, chat := range chats {
		render := func(out []byte, _ *transcript.Transcript, _ section) ([]byte, error) { return chat.appendTo(out) }
		if err := remember(t, section{styles[i].file(), s.span, s.sealed}, render); err != nil {
			return err
		}
	}
	return nil
}

func isMeasured(t *transcript.Transcript, s section) bool {
	_, found := cache.Peek[measurement](t.Lasting(), s)
	return found
}

func remember(t *transcript.Transcript, s section, render renderer) error {
	m, err := measure(t, s, render)
	if err == nil {
		t.Lasting().Put(s, m, 0)
	}
	return err
}
