package markdown

import "acpfs/internal/jsonv"

// RewriteChat replaces each text that the chat layout shows, with a message's chunks joined.
// It leaves out the subjects of calls, since Keep has cut those already.
func (f *Folded) RewriteChat(rewrite func(jsonv.Text) jsonv.Text) {
	for i := range f.entries {
		e := &f.entries[i]
		if e.call != nil {
			e.Title = rewrite(e.Title)
			e.Body = rewrite(e.Body)
			continue
		}
		it := e.item
		if e.chunks != nil {
			it.Text = concat(e.chunks)
			e.chunks = nil
		}
		for _, text := range []*jsonv.Text{&it.Title, &it.Subject, &it.Verb, &it.Detail, &it.Text} {
			*text = rewrite(*text)
		}
		for j := range it.Attachments {
			it.Attachments[j].Name = rewrite(it.Attachments[j].Name)
		}
	}
}
