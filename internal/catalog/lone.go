package catalog

import (
	"fmt"
	"os"
	"strings"

	"acpfs/internal/log/transcript"
	"acpfs/internal/store"
	"acpfs/safeopen"
)

// recogniseFile returns the first kind that knows the content of the file at path.
func recogniseFile(kinds []store.Kind, path string) (sighting, error) {
	info, err := os.Stat(path)
	if err != nil {
		return sighting{}, absence(unreadable(path, err).Error())
	}
	if !info.Mode().IsRegular() {
		return sighting{}, absence(fmt.Sprintf(
			"%s is a pipe or a device, and a transcript is read more than once; save it to a file and name that", path))
	}
	file, err := store.ReadLoneFile(path)
	if err != nil {
		return sighting{}, fmt.Errorf("the transcript %s cannot be read: %w", path, err)
	}
	kind, recognised, err := store.RecogniseFile(kinds, file)
	if err != nil {
		return sighting{}, fmt.Errorf("the transcript %s cannot be read: %w", path, err)
	}
	if recognised != nil {
		return sighting{kind: kind, file: recognised}, nil
	}
	var tried []string
	for _, kind := range kinds {
		tried = append(tried, kind.Name)
	}
	cause := "its first records are of none of the kinds " + strings.Join(tried, ", ")
	switch {
	case info.Size() == 0:
		cause = "it is empty"
	case file.IsDatabase():
		cause = "it is a database with no history that acpfs reads"
	case file.Head == nil:
		cause = "it is no agent's document, and does not start with lines of JSON in UTF-8, plain or compressed with zstd"
	}
	return sighting{}, absence(fmt.Sprintf(
		"%s is not a transcript: %s; name an agent's log, or its directory, such as ~/.claude", path, cause))
}

// open returns the store that was sighted at root.
func (s sighting) open(engine *transcript.Engine, root safeopen.Root) *Source {
	kind := s.kind
	if s.file != nil {
		kind.OpenStore = func(safeopen.Root, *transcript.Engine) store.Store { return kind.OpenFile(s.file, engine) }
	} else {
		engine.AddStore(root, s.identity)
	}
	return NewSource(engine, kind, root)
}
