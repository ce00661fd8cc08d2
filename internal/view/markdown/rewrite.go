package markdown

import "acpfs/internal/base/jsonv"

// RewriteChat replaces each text that the chat layout shows, with a message's chunks joined.
// It leaves out the titles and subjects of calls, which must be rewritten before Keep cuts them.
func (f *Folded) RewriteChat(rewrite func(jsonv.Text) jsonv.Text) {
	for i := range f.entries {
		e := &f.entries[i]
		if e.call != nil {
			e.Body = rewrite(e.Body)
			rewriteString(rewrite, &e.BodyStyle)
			e.output = []jsonv.Text{rewrite(concat(e.output))}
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
		rewriteString(rewrite, &it.Arrival)
		rewriteString(rewrite, &it.Style)
		rewriteString(rewrite, &it.Status)
		rewriteString(rewrite, &it.Process)
		rewriteString(rewrite, &it.Trajectory.ID)
		for j := range it.Attachments {
			attachment := &it.Attachments[j]
			attachment.Name = rewrite(attachment.Name)
			attachment.Type = rewrite(attachment.Type)
			rewriteString(rewrite, &attachment.File)
		}
	}
}

// rewriteString rewrites a field that holds plain text, with no JSON escapes.
func rewriteString[S ~string](rewrite func(jsonv.Text) jsonv.Text, field *S) {
	if *field != "" {
		*field = S(rewrite(jsonv.Escape(string(*field))).Plain())
	}
}
