package transcript

import (
	"acpfs/internal/base/diskcache"
)

// A digest is something that a pass has worked out from a part of a log, such as a section's pages or
// its replies' tokens. It is kept on disk, for as long as the bytes that it was made from are unchanged.

// Key names a digest. A log has one for each Name and start of a Span, so the digest of the last section
// is replaced when that section grows.
type Key struct {
	Name string
	Span Span
	// Detail is anything else that the digest depends on.
	Detail string
}

// The texts of a digest, such as pages. They are compressed, and read only when they are wanted.
type (
	// TextWriter gathers them.
	TextWriter = diskcache.TextWriter
	// TextReader reads them.
	TextReader = diskcache.TextReader
)

func (t *Transcript) diskKey(key Key) diskcache.Key {
	slot := newHasher(t.Dir, key.Name)
	slot.add(int64(key.Span.From.Segment), key.Span.From.Offset)
	version := newHasher(t.Heading, t.Setting(), key.Detail)
	version.add(int64(key.Span.To.Segment), key.Span.To.Offset)
	return diskcache.Key{Slot: slot.Sum64() | firstValueSlot, Version: version.Sum64()}
}

// Setting returns what decoding depends on besides the lines. It asks the format once.
func (t *Transcript) Setting() string {
	t.asking.Do(func() {
		if t.Format.Setting != nil {
			t.knownSetting = t.Format.Setting()
		}
		if t.Format.DescribedSetting != nil {
			t.knownSetting += t.Format.DescribedSetting()
		}
	})
	return t.knownSetting
}

// mayKeep is false of the end of a log that is being followed. Its digest would be replaced several
// times a second, and no other process could use it.
func (t *Transcript) mayKeep(key Key) bool {
	if !t.IsCached() {
		return false
	}
	if !t.view.HasChanged {
		return true
	}
	end, err := t.view.End()
	return err == nil && key.Span.To.Before(end)
}

func (t *Transcript) find(key Key) (found diskcache.Found, exists bool) {
	if !t.mayKeep(key) {
		return diskcache.Found{}, false
	}
	revision := t.heldRevision()
	if revision == 0 {
		return diskcache.Found{}, false
	}
	return t.engine.disk.cache.Find(t.shelf.id, revision, t.diskKey(key))
}

// IsKept reports whether the cache has a digest, without reading it.
func (t *Transcript) IsKept(key Key) bool {
	_, exists := t.find(key)
	return exists
}

// Recall returns a digest, if the cache has it.
func Recall[V any](t *Transcript, key Key) (value V, isKept bool) {
	found, exists := t.find(key)
	if exists && decodeNote(found, &value) {
		return value, true
	}
	var none V
	return none, false
}

// RecallBytes lends use a digest that was kept as Bytes, and reports whether the cache has it.
func (t *Transcript) RecallBytes(key Key, use func([]byte)) (isKept bool) {
	found, exists := t.find(key)
	return exists && useNote(found, func(note []byte) bool {
		use(note)
		return true
	})
}

// RecallTexts returns the texts of a digest, which the caller must close. If there are none, each is a miss.
func (t *Transcript) RecallTexts(key Key) *TextReader {
	found, _ := t.find(key)
	return found.Texts()
}

// RecallText returns one text of a digest, in memory of its own.
func (t *Transcript) RecallText(key Key, index int) (text []byte, isKept bool) {
	texts := t.RecallTexts(key)
	defer texts.Close()
	return texts.Read(index, new([]byte))
}

// NewTextWriter returns one that does no work if the digest will not be kept.
func (t *Transcript) NewTextWriter(key Key) *TextWriter {
	if !t.mayKeep(key) {
		return nil
	}
	return new(TextWriter)
}

// Keepsake is a digest on its way to the cache.
type Keepsake struct {
	key   Key
	note  func() []byte
	texts *TextWriter
}

// Value returns a digest for Recall. It must be plain data, with exported fields. texts may be nil.
func Value[V any](key Key, value V, texts *TextWriter) Keepsake {
	return Keepsake{key, func() []byte { return encode(value) }, texts}
}

// Bytes returns a digest for RecallBytes.
func Bytes(key Key, note []byte) Keepsake {
	return Keepsake{key: key, note: func() []byte { return note }}
}

// Keep puts digests in the cache, if it can. They must have been made from t, with no error.
func (t *Transcript) Keep(digests ...Keepsake) {
	var values []diskcache.Value
	for _, d := range digests {
		if t.mayKeep(d.key) {
			values = append(values, diskcache.Value{Key: t.diskKey(d.key), Note: d.note(), Texts: d.texts})
		}
	}
	if values != nil {
		t.save(values)
	}
}

// Digest returns a digest from the cache, or else makes it and keeps it.
func Digest[V any](t *Transcript, key Key, work func() (V, error)) (V, error) {
	if value, isKept := Recall[V](t, key); isKept {
		return value, nil
	}
	value, err := work()
	if err == nil {
		t.Keep(Value(key, value, nil))
	}
	return value, err
}
