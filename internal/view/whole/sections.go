package whole

import (
	"strconv"
	"sync"

	"acpfs/internal/base/cache"
	"acpfs/internal/log/transcript"
	"acpfs/internal/view/mask"
)

// fileKey names a file that is rendered by section.
type fileKey struct {
	name string
	// setting is what the file depends on besides its log, and edition is that of its side files.
	setting  string
	edition  uint64
	isMasked bool
	// isKept is set if the cache has the file's text, and not only its size. transcript.md is too long for that.
	isKept bool
}

// section is one section of one such file.
type section struct {
	file fileKey
	span transcript.Span
	// sealed is set unless it is the last, which more records may yet continue.
	sealed bool
}

func (s section) digestKey() transcript.Key {
	return transcript.Key{Name: s.file.name, Span: s.span, Detail: s.file.setting + strconv.FormatBool(s.sealed)}
}

// rendering is a section's text, and the side files that went into it.
type rendering struct {
	text      []byte
	sideFiles []transcript.SideFile
}

// renderer appends a section to out.
type renderer func(out []byte, t *transcript.Transcript, s section) (rendering, error)

// measurement is what a file must know of a section before it is read.
type measurement struct {
	Size int64
	// Masked is how many things the section masks.
	Masked    int
	SideFiles []transcript.SideFile
}

// buffers hold a section while it is rendered. Benchmark: cat whole/transcript.md, on acpmux-60M.
var buffers = sync.Pool{New: func() any { return new([]byte) }}

func spareBuffer() []byte { return (*buffers.Get().(*[]byte))[:0] }

func recycle(buffer []byte) {
	if cap(buffer) <= 2*transcript.SectionBytes {
		buffers.Put(&buffer)
	}
}

// bySection returns the file that is title followed by each section as render writes it.
func bySection(t *transcript.Transcript, file fileKey, title []byte, render renderer) (*File, error) {
	const pieceCost = 192
	return cache.Load(t.Current(), file, func() (*File, int, error) {
		sections, err := sectionsOf(t, file)
		if err != nil {
			return nil, 0, err
		}
		measurements, err := transcript.Remembered(t, sections, func(s section) (measurement, int, error) {
			m, err := measure(t, s, render)
			return m, 0, err
		})
		f := new(File)
		f.addBytes(title)
		for i, m := range measurements {
			f.add(piece{size: m.Size, render: func() ([]byte, error) { return reread(t, sections[i], m.Size, render) }})
			f.masked += m.Masked
		}
		return f, pieceCost * len(sections), err
	})
}

func sectionsOf(t *transcript.Transcript, file fileKey) ([]section, error) {
	spans, err := t.Sections()
	sections := make([]section, len(spans))
	for i, span := range spans {
		sections[i] = section{file, span, i < len(spans)-1}
	}
	return sections, err
}

// measure renders a section for its size, unless the cache has that. It leaves in memory the text of a chat,
// and of any last section, which is all of a short file and what tail wants of a long one.
func measure(t *transcript.Transcript, s section, render renderer) (measurement, error) {
	key := s.digestKey()
	if known, isKept := transcript.Recall[measurement](t, key); isKept && t.AreSteady(known.SideFiles) {
		return known, nil
	}
	staysInMemory := s.file.isKept || !s.sealed
	var buffer []byte
	if !staysInMemory {
		buffer = spareBuffer()
	}
	made, err := render(buffer, t, s)
	if err != nil {
		return measurement{}, err
	}
	m := measurement{Size: int64(len(made.text)), SideFiles: made.sideFiles}
	if s.file.isMasked {
		m.Masked = mask.Count(made.text)
	}
	var texts *transcript.TextWriter
	if s.file.isKept {
		texts = t.NewTextWriter(key)
		texts.Add(made.text)
	}
	if transcript.AreSettled(m.SideFiles) {
		t.Keep(transcript.Value(key, m, texts))
	}
	if staysInMemory {
		t.Rendered().Put(s, made.text, cap(made.text))
	} else {
		recycle(made.text)
	}
	return m, nil
}

func reread(t *transcript.Transcript, s section, size int64, render renderer) ([]byte, error) {
	text, found := cache.Peek[[]byte](t.Rendered(), s)
	if !found && s.file.isKept {
		text, found = t.RecallText(s.digestKey(), 0)
	}
	if !found {
		made, err := render(make([]byte, 0, size), t, s)
		if err != nil {
			return nil, err
		}
		text = made.text
	}
	if int64(len(text)) != size { // a side file has changed, so there is a new edition
		return nil, transcript.ErrStale
	}
	return text, nil
}
