package store

import (
	"errors"
	"io/fs"

	"acpfs/internal/base/cache"
	"acpfs/internal/base/jsonv"
	"acpfs/internal/log/decode"
	"acpfs/internal/log/ndjson"
	"acpfs/safeopen"
)

// SidecarLimit bounds the JSON files that describe a session or an agent.
const SidecarLimit = 16 << 20

// Sidecar reads a JSON file that describes something. One that is missing, refused, or
// caught in the middle of a write, reads as empty.
func Sidecar(root safeopen.Root, path string) jsonv.Value {
	text, _ := root.ReadFile(path, SidecarLimit)
	object, _ := jsonv.Object(text)
	return object
}

// SideFiles is decode.Format.SideFile for names that are paths below a root.
func SideFiles(root safeopen.Root) func(name string) (string, error) {
	return func(name string) (string, error) { return root.ReadFile(name, ndjson.MaxWholeLine) }
}

// Optional turns "it is not there" into no error.
func Optional[V any](value V, err error) (V, error) {
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return value, err
}

// SideLog is a small log beside the transcripts that says one thing of each id, such
// as its name. It is read again only when it has changed.
type SideLog struct {
	log Follower
	// byID spares each session a try of its own at a log that is missing.
	byID cache.Fresh[map[string]string]
}

// Get returns what fold makes of the entries, oldest first, or nil if they cannot be read.
func (l *SideLog) Get(
	engine *Engine, file LogFile, fold func(byID map[string]string, entry jsonv.Value),
) map[string]string {
	byID, _ := l.byID.Get(func(map[string]string) (map[string]string, error) { return l.read(engine, file, fold) })
	return byID
}

func (l *SideLog) read(
	engine *Engine, file LogFile, fold func(byID map[string]string, entry jsonv.Value),
) (map[string]string, error) {
	format := func() decode.Format { return decode.Format{IsRecord: jsonv.Value.IsObject} }
	log, err := l.log.Follow(engine, Owner{}, file, format)
	if err != nil {
		return nil, err
	}
	type foldedSideLog map[string]string
	return Described(log, func(log *Snapshot) (foldedSideLog, error) {
		byID := foldedSideLog{}
		for entry, err := range log.Find(nil) {
			if err != nil {
				return nil, err
			}
			fold(byID, entry.Line)
		}
		return byID, nil
	})
}

// SideFilesAt is decode.Format.SideFileAt for SideFiles.
func SideFilesAt(root safeopen.Root) func(name string) []ndjson.File {
	return func(name string) []ndjson.File { return []ndjson.File{{Root: root, Name: name}} }
}
