package opencode

import (
	"cmp"

	"acpfs/internal/event"
	"acpfs/internal/log/transcript"
	"acpfs/internal/store"
	"acpfs/internal/store/onefile"
	"acpfs/safeopen"
)

// OpenCode writes no log, and its database holds credentials. So the backup of a session is a
// saved whole/raw.jsonl, which has the lines that lines.go makes.

func recognisesFile(file *store.LoneFile) bool {
	return len(file.Head) > 0 && file.Head[0].Get("type").Text() == headerLine
}

func openFile(file *store.LoneFile, engine *store.Engine) store.Store {
	first := file.Head[0]
	layout := onefile.Layout{
		Format: func(root safeopen.Root, _ onefile.File) store.Format {
			return newFormat(root, first.Get("parentID").IsString())
		},
		Describe: func(info *store.Info, _ safeopen.Root, _ onefile.File, log *transcript.Transcript) error {
			title, err := savedTitle((*store.Snapshot)(log))
			info.Title = cmp.Or(title, info.Title)
			info.Cwd = first.Get("directory").Copy()
			info.CreatedAt = event.TimeOf(first.Get("created"))
			info.UpdatedAt = max(info.CreatedAt, info.UpdatedAt)
			return err
		},
	}
	session := onefile.File{ID: file.SessionID(first.Get("id").Copy()), Storage: file.Storage}
	return layout.OpenLone(file, session, engine)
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
