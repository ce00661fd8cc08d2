package whole

import (
	"iter"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/base/plaintext"
	"acpfs/internal/event"
	"acpfs/internal/log/transcript"
	"acpfs/internal/view/markdown"
	"acpfs/internal/view/mask"
	"acpfs/pages"
)

// About is what the files need to know of a transcript's session.
type About struct {
	Masker mask.Masker
	// Front is asked again after the pass, which may find a better title.
	Front func() markdown.Front
}

// chatStyle says how chat.md or share.md is written.
type chatStyle struct {
	cwd      string // as the header shows it
	isMasked bool
	masker   mask.Masker
}

func (c chatStyle) file() fileKey {
	if c.isMasked {
		return fileKey{name: "share", setting: c.masker.Key() + c.cwd, isMasked: true, isKept: true}
	}
	return fileKey{name: "chat", setting: c.cwd, isKept: true}
}

// Chat returns chat.md: prompts and answers, and one line for each tool call.
func Chat(t *transcript.Transcript, about About) (*File, error) {
	body, err := chatStyle{cwd: plaintext.Clean(about.Front().Cwd)}.body(t)
	if err != nil {
		return nil, err
	}
	return body.after(about.Front().Opening(t.Heading)), nil
}

// Share returns share.md: chat.md as the masker leaves it, under a header that counts what was masked.
func Share(t *transcript.Transcript, about About) (*File, error) {
	masker := about.Masker
	cwd := masker.Text(plaintext.Clean(about.Front().Cwd))
	body, err := chatStyle{cwd: cwd, isMasked: true, masker: masker}.body(t)
	if err != nil {
		return nil, err
	}
	front := about.Front()
	front.Title = masker.Title(plaintext.Clean(front.Title))
	for _, fact := range []*string{&front.Cwd, &front.Branch, &front.Session} {
		*fact = masker.Text(plaintext.Clean(*fact))
	}
	heading := masker.Text(t.Heading)
	masked := mask.Count(front.Opening(heading)) + body.masked
	front.Masked = &masked
	return body.after(front.Opening(heading)), nil
}

func (c chatStyle) body(t *transcript.Transcript) (*File, error) {
	return bySection(t, c.file(), nil, c.render)
}

func (c chatStyle) render(out []byte, t *transcript.Transcript, s section) (rendering, error) {
	defer t.Admit(s.span)()
	chat := c.newSection(t, s.span)
	for record, err := range t.Records(textOf(s.span)) {
		if err != nil {
			return rendering{}, err
		}
		chat.add(&record.Record)
	}
	text, err := chat.appendTo(out)
	return rendering{text: text}, err
}

// chatSection gathers a section of chat.md or share.md. No streamed message runs across a
// section's ends, so no secret does.
type chatSection struct {
	transcript *transcript.Transcript
	span       transcript.Span
	kept       markdown.Kept
	scratch    []markdown.Item
	// hide is nil for chat.md.
	hide func(jsonv.Text) jsonv.Text
}

func (c chatStyle) newSection(t *transcript.Transcript, span transcript.Span) *chatSection {
	s := &chatSection{transcript: t, span: span}
	s.kept.Layout = markdown.Layout{Dir: t.Dir, Chat: true, Cwd: c.cwd}
	if c.isMasked {
		s.hide = hider(c.masker)
	}
	return s
}

// hider masks a text as it would be shown, with no escapes or colour codes to break a secret up.
func hider(masker mask.Masker) func(jsonv.Text) jsonv.Text {
	return func(text jsonv.Text) jsonv.Text {
		if text == "" {
			return ""
		}
		shown := plaintext.Clean(text.Plain())
		masked := masker.Text(shown)
		if masked == shown {
			return text
		}
		return jsonv.Escape(masked)
	}
}

func (s *chatSection) add(record *event.Record) {
	s.scratch = markdown.AppendItems(s.scratch[:0], record)
	for i := range s.scratch {
		s.hideName(&s.scratch[i].Event)
		s.kept.Add(&s.scratch[i])
	}
}

// hideName masks a call's name before the layout cuts it short.
func (s *chatSection) hideName(e *event.Event) {
	if s.hide != nil && (e.Kind == event.Call || e.Kind == event.Update) {
		e.Title = s.hide(e.Title)
		e.Subject = s.hide(e.Subject)
	}
}

func (s *chatSection) appendTo(out []byte) ([]byte, error) {
	layout := s.kept.Layout
	folded := layout.Fold(s.kept.Items())
	if folded.Wants() {
		if _, err := pages.NameCalls(layout, folded, s.older()); err != nil {
			return nil, err
		}
	}
	if s.hide != nil {
		folded.RewriteChat(s.hide)
	}
	return layout.AppendBlocks(out, folded), nil
}

// older yields the records before the section, newest first.
func (s *chatSection) older() iter.Seq2[*transcript.Record, error] {
	before := transcript.Span{From: s.transcript.All().From, To: s.span.From}
	scan := transcript.Scan{Span: before, Direction: transcript.Backward, Uncut: s.hide != nil}
	return func(yield func(*transcript.Record, error) bool) {
		for record, err := range s.transcript.Records(scan) {
			if err == nil {
				for i := range record.Events {
					s.hideName(&record.Events[i])
				}
			}
			if !yield(record, err) {
				return
			}
		}
	}
}
