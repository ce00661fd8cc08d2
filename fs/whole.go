package fs

import (
	"hash/maphash"
	"strings"

	"acpfs/internal/catalog"
	"acpfs/internal/event"
	"acpfs/internal/log/transcript"
	"acpfs/internal/view/markdown"
	"acpfs/internal/view/mask"
	"acpfs/internal/view/whole"
	"acpfs/pages"
)

type wholeDir struct{ logRef }

const transcriptName = "transcript.md"

var wholeChildren = children[logRef]{
	{"changes.diff", KindFile, logRef.changesFile},
	{"chat.md", KindFile, logRef.chatFile},
	{"outline.md", KindFile, logRef.outlineFile},
	{"raw.jsonl", KindFile, func(r logRef) (Node, error) { return r.growingFile(rawGrowth) }},
	{"share.md", KindFile, logRef.shareFile},
	{transcriptName, KindFile, func(r logRef) (Node, error) { return r.growingFile(transcriptGrowth) }},
	{"usage.json", KindFile, logRef.usageFile},
}

func (d wholeDir) List() ([]Entry, error) {
	return wholeChildren.list(d.logRef), nil
}

func (d wholeDir) lookup(name string) (Node, error) { return wholeChildren.lookup(d.logRef, name) }

func (r logRef) chatFile() (Node, error) { return r.conversationFile(whole.Chat) }

func (r logRef) shareFile() (Node, error) { return r.conversationFile(whole.Share) }

func (r logRef) conversationFile(build func(*transcript.Transcript, whole.About) (*whole.File, error)) (Node, error) {
	t, err := r.transcript()
	if err != nil {
		return nil, err
	}
	about, err := r.about()
	if err != nil {
		return nil, err
	}
	file, err := build(t, about)
	if err != nil {
		return nil, err
	}
	// A title can change while the log does not.
	version := t.Version() ^ maphash.String(versionSeed, about.Masker.Key()+string(file.Opening))
	attr := Attr{Size: file.Size(), Modified: r.modified(), Version: version}
	return &longFile{r, attr, file, t, t.All()}, nil
}

func (r logRef) about() (whole.About, error) {
	session, err := r.entry()
	if err != nil {
		return whole.About{}, err
	}
	front := func() markdown.Front { return r.front(session) }
	masker := mask.Masker{Home: homeOf(session), Patterns: r.tree.options.Mask}
	return whole.About{Masker: masker, Front: front}, nil
}

// front gives an agent no directory or branch, as it may have worked in another than its session.
func (r logRef) front(session catalog.Entry) markdown.Front {
	if r.agent == "" {
		info := catalog.Describe(session).Info
		return markdown.Front{Title: info.Title, Cwd: info.Cwd, Branch: info.Branch}
	}
	front := markdown.Front{Session: session.Name}
	if agent, err := r.trajectory(); err == nil {
		info, _ := agent.Info()
		front.Title = info.Label
	}
	return front
}

// homeOf returns the home directory that a session ran in, or else the one whose dot-directory holds its log.
func homeOf(session catalog.Entry) mask.Home {
	described := catalog.Describe(session)
	if home := mask.HomeOf(described.Info.Cwd); home != "" {
		return home
	}
	for _, path := range described.SourcePaths() {
		home := mask.HomeOf(path)
		if strings.HasPrefix(path, string(home)+"/.") {
			return home
		}
	}
	return ""
}

func (r logRef) outlineFile() (Node, error) {
	book, err := r.book(r.tree.pageOptions(pages.Markdown))
	if err != nil {
		return nil, err
	}
	about, err := r.about()
	if err != nil {
		return nil, err
	}
	outline, err := whole.Outline(book, about)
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
	usage, err := whole.Usage(t, recorded, r.tree.options.Prices)
	return newBytesFile(usage, r.modified()), err
}
