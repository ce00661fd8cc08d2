package fs

import (
	"acpfs/internal/catalog"
	"acpfs/internal/event"
	"acpfs/internal/whole"
	"acpfs/pages"
)

type wholeDir struct{ logRef }

var wholeChildren = children[logRef]{
	{"changes.diff", KindFile, logRef.changesFile},
	{"chat.md", KindFile, logRef.chatFile},
	{"outline.md", KindFile, logRef.outlineFile},
	{"raw.jsonl", KindFile, func(r logRef) (Node, error) { return r.growingFile(rawGrowth) }},
	{"transcript.md", KindFile, func(r logRef) (Node, error) { return r.growingFile(transcriptGrowth) }},
	{"usage.json", KindFile, logRef.usageFile},
}

func (d wholeDir) List() ([]Entry, error) { return wholeChildren.list(d.logRef), nil }

func (d wholeDir) lookup(name string) (Node, error) { return wholeChildren.lookup(d.logRef, name) }

func (r logRef) chatFile() (Node, error) {
	t, err := r.transcript()
	if err != nil {
		return nil, err
	}
	file, err := whole.Chat(t)
	if err != nil {
		return nil, err
	}
	attr := Attr{Size: file.Size(), Modified: r.modified(), Version: t.Version()}
	return &longFile{r, attr, file, t, t.All()}, nil
}

func (r logRef) outlineFile() (Node, error) {
	book, err := r.book(r.tree.pageOptions(pages.Markdown))
	if err != nil {
		return nil, err
	}
	outline, err := whole.Outline(book)
	return newBytesFile(outline, r.modified()), err
}

func (r logRef) usageFile() (Node, error) {
	t, err := r.transcript()
	if err != nil {
		return nil, err
	}
	var recorded *event.Usage
	if session, err := r.entry(); err == nil && r.agent == "" {
		recorded = catalog.Describe(session).Info.Totals
	}
	usage, err := whole.Usage(t, recorded)
	return newBytesFile(usage, r.modified()), err
}
