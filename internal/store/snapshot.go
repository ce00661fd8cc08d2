package store

import (
	"iter"

	"acpfs/internal/base/cache"
	"acpfs/internal/base/needle"
	"acpfs/internal/event"
	"acpfs/internal/log/decode"
	"acpfs/internal/log/transcript"
)

// Snapshot is a log at one moment. Lines that are appended later belong to the next snapshot.
//
// It is a transcript.Transcript with only the few methods that a kind needs.
type Snapshot transcript.Transcript

func (s *Snapshot) transcript() *transcript.Transcript { return (*transcript.Transcript)(s) }

func (s *Snapshot) open() (opened *Snapshot, done func()) {
	t, done := s.transcript().Open()
	return (*Snapshot)(t), done
}

// Records is a run of records that are not decoded: each has its Line, but no time and no events.
// A record is valid only until the next.
type Records = iter.Seq2[*decode.Record, error]

// Head yields the first records, for about a megabyte. It is cheap even in a compressed log.
func (s *Snapshot) Head() Records {
	return s.transcript().End(transcript.Scan{Direction: transcript.Forward, Undecoded: true})
}

// Tail yields the last records, newest first, for about a megabyte.
func (s *Snapshot) Tail() Records {
	return s.transcript().End(transcript.Scan{Direction: transcript.Backward, Undecoded: true})
}

// Find yields the records that hold one of some words, or with none all of them, oldest first.
func (s *Snapshot) Find(words []needle.Needle) Records {
	return func(yield func(*decode.Record, error) bool) {
		streamed, done := s.transcript().Streamed()
		defer done()
		streamed.Records(transcript.Scan{Span: streamed.All(), Undecoded: true, Hints: words})(yield)
	}
}

// FindBetween is Find for the records from one position up to but not including another.
func (s *Snapshot) FindBetween(from, to event.Position, words []needle.Needle) Records {
	return s.transcript().Between(from, to, transcript.Scan{Undecoded: true, Hints: words})
}

// FindInLast is Find for the records that start in the last so many bytes.
func (s *Snapshot) FindInLast(bytes int64, words []needle.Needle) Records {
	return func(yield func(*decode.Record, error) bool) {
		window, err := s.transcript().Tail(bytes)
		if err != nil {
			yield(nil, err)
			return
		}
		s.transcript().Records(transcript.Scan{Span: window, Undecoded: true, Hints: words})(yield)
	}
}

// Size returns the size of the lines in bytes. A compressed log is decompressed to find it.
func (s *Snapshot) Size() int64 { return s.transcript().Bytes(s.transcript().All()) }

// IsCompressed reports whether any of the log is, so that reaching its end is slow.
func (s *Snapshot) IsCompressed() bool { return s.transcript().HasArchive() }

// Title returns the best title that any reader of the log has come across, or the zero Title.
func (s *Snapshot) Title() decode.Title { return s.transcript().Title() }

// OfferTitle notes the title in the line at a position, unless it is empty.
func (s *Snapshot) OfferTitle(title decode.Title, position event.Position) {
	s.transcript().OfferTitle(title, position)
}

// Described returns something small that a log's ends say, such as its working directory. A listing
// wants that of every log, so the answer is kept, on disk too, until the log changes.
//
// describe must read nothing but the snapshot that it is given. V must be plain data with exported
// fields. One answer is kept for each type V, so declare a type for each question.
func Described[V any](log *Snapshot, describe func(log *Snapshot) (V, error)) (V, error) {
	return transcript.Described(log.transcript(), func(t *transcript.Transcript) (V, error) {
		return describe((*Snapshot)(t))
	})
}

// SettingOf returns plain data with exported fields, such as a header, as a Format's Setting. It must
// hold no map, whose order would vary.
func SettingOf[V any](value V) string { return transcript.SettingOf(value) }

// DescribedFile is Described for what is read from a file directly, such as its first line.
// The answer is kept only on disk.
func DescribedFile[V any](engine *Engine, file LogFile, describe func() (V, error)) (V, error) {
	return transcript.DescribedFile(engine, file, describe)
}

// Gather returns what an extractor finds in the whole log, such as every call that started an agent.
// What it found is kept, so after an append only the end of the log is read again.
func Gather[Fact any](log *Snapshot, extractor *decode.Extractor[Fact]) ([]Fact, error) {
	return transcript.Gather(log.transcript(), extractor)
}

// Remember keeps a value in memory for as long as the log is unchanged and there is room.
// build also returns the value's size in bytes. Give the key a type of your own.
func Remember[V any](log *Snapshot, key any, build func() (V, int, error)) (V, error) {
	return cache.Load(log.transcript().Current(), key, build)
}
