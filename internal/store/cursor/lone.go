package cursor

import (
	"slices"
	"strings"

	"acpfs/internal/log/ndjson"
	"acpfs/internal/log/transcript"
	"acpfs/internal/store"
	"acpfs/internal/store/onefile"
	"acpfs/safeopen"
)

func recognisesFile(file *store.LoneFile) bool { return slices.ContainsFunc(file.Head, isMessage) }

func openFile(file *store.LoneFile, engine *transcript.Engine) store.Store {
	session := onefile.File{ID: file.SessionID(idIn(file.File.Name)), Storage: file.Storage}
	if _, isPlain := file.Storage.(ndjson.File); isPlain {
		session.Storage = sessionLog(file.File.Root, file.File.Name)
	}
	alone := onefile.Layout{
		Format: formatIn,
		Describe: func(info *store.Info, _ safeopen.Root, _ onefile.File, _ *transcript.Transcript) error {
			dateByFile(info, session)
			return nil
		},
	}
	return alone.OpenLone(file, session, engine)
}

// idIn returns the UUID that a file is named after, or "". No line has the session's id.
func idIn(name string) string {
	const uuidSize, uuidHyphens = 36, 4
	id, _, _ := strings.Cut(name, ".")
	if len(id) != uuidSize || strings.Count(id, "-") != uuidHyphens {
		return ""
	}
	return id
}
