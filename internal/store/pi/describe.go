package pi

import (
	"cmp"
	"iter"
	"path"

	"acpfs/internal/log/decode"
	"acpfs/internal/log/ndjson"
	"acpfs/internal/log/transcript"
	"acpfs/internal/store"
	"acpfs/internal/store/onefile"
	"acpfs/safeopen"
)

func describe(info *store.Info, root safeopen.Root, session onefile.File, t *transcript.Transcript) error {
	h, err := transcript.Described(t, func(t *transcript.Transcript) (header, error) {
		h, err := headerOf(t, session.Storage)
		return h, cmp.Or(err, offerNames(t))
	})
	if err != nil {
		return err
	}
	info.Cwd = h.Cwd
	info.ForkOf = h.ForkOf
	info.UpdatedAt = max(info.UpdatedAt, h.Created) // a fork may have only copies
	if file, isPlain := session.Storage.(ndjson.File); isPlain && root != store.Nowhere {
		info.Resume = resumeCommand(session.ID, file)
	}
	info.Title = cmp.Or(t.Title().Text, info.Title)
	if info.Title == clearedName {
		ends, err := store.ReadEnds(t, nil)
		info.Title = ends.Prompt
		return err
	}
	return nil
}

// resumeCommand names the file where pi would not find it by its id.
func resumeCommand(id string, file ndjson.File) []string {
	dir, name := path.Split(file.Name)
	_, isDated := idOf(name)
	if isDated && isProjectName(path.Base(dir)) {
		return []string{"pi", "--session", id}
	}
	return []string{"pi", "--session", file.Path()}
}

// nameWindow is how far from either end of a log a listing looks for a name. One that lies
// further in is found when a page or a pass reads it.
const nameWindow = 256 << 10

func offerNames(t *transcript.Transcript) error {
	if t.HasArchive() {
		return nil
	}
	tail, err := t.Tail(nameWindow)
	if err != nil {
		return err
	}
	scan := transcript.Scan{Span: tail, Undecoded: true, Hints: t.Format.Titles.Hints}
	err = offerNamesIn(t, t.Records(scan))
	if err != nil || t.Bytes(t.All()) <= nameWindow {
		return err
	}
	return offerNamesIn(t, t.Between(1, nameWindow, scan))
}

func offerNamesIn(t *transcript.Transcript, records iter.Seq2[*decode.Record, error]) error {
	for r, err := range records {
		if err != nil {
			return err
		}
		for _, name := range t.Format.Titles.Extract(nil, r, nil) {
			t.OfferTitle(name, r.Position)
		}
	}
	return nil
}
