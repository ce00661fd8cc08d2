package main

import (
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/search"
)

// object writes a line of --json about a file. rest writes the members after its path.
func (p *printer) object(path string, rest func(*jsonv.Builder)) error {
	session, _ := inSession(path)
	b := jsonv.Builder{Bytes: p.out.AvailableBuffer()}
	b.Object("", func() {
		b.String("session", session)
		b.String("path", path)
		rest(&b)
	})
	b.EndLine()
	_, err := p.out.Write(b.Bytes)
	return err
}

func (p *printer) hitObject(path string, hit search.Hit, text string) error {
	isContext := jsonv.Value("false")
	if hit.IsContext {
		isContext = "true"
	}
	return p.object(path, func(b *jsonv.Builder) {
		b.Int("line", int64(hit.Number))
		b.Text("text", jsonv.Escape(strings.ToValidUTF8(text, "\uFFFD")))
		b.Value("context", isContext)
	})
}
