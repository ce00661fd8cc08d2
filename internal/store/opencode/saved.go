package opencode

import (
	"cmp"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/store"
)

// OpenCode writes no log, and its database holds credentials. So the backup of a session is a
// saved whole/raw.jsonl, which has the lines that lines.go makes.

var savedKind = store.Kind{
	Name:   kindName,
	Header: store.Header{Is: isHeader, ID: "id", Cwd: "directory", Complete: completeHeader},
	Format: savedFormat, Describe: describeSaved,
}

func isHeader(line jsonv.Value) bool { return line.Get("type").Text() == headerLine }

func completeHeader(facts *store.Facts, header, _ jsonv.Value) {
	facts.Created = event.TimeOf(header.Get("created"))
	facts.ForkOf = header.Get("forkOf").Copy()
	facts.IsAgent = header.Get("parentID").IsString()
}

func savedFormat(file store.File) store.Format { return newFormat(file.Store, file.Header().IsAgent) }

func describeSaved(info *store.Info, file store.File, log *store.Snapshot) error {
	title, err := savedTitle(log)
	info.Title = cmp.Or(title, info.Title)
	info.CreatedAt = file.Header().Created
	info.ForkOf = file.Header().ForkOf
	return err
}

// savedTitle reads as far as the title's line, once for each version of the log.
func savedTitle(log *store.Snapshot) (string, error) {
	type title struct{ Text string }
	found, err := store.Described(log, func(log *store.Snapshot) (title, error) {
		for record, err := range log.Find(store.Hints(titleLine)) {
			if err != nil {
				return title{}, err
			}
			if record.Line.Get("type").Text() == titleLine {
				return title{store.Title(record.Line.Get("title").Text())}, nil
			}
		}
		return title{}, nil
	})
	return found.Text, err
}
