package gemini

import (
	"path"
	"slices"
	"strings"
	"time"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/store"
	"acpfs/safeopen"
)

// worthReading picks among the files of one id. A resume leaves a second file with no conversation for
// a while, and a resume of an old release's document copies it into a .jsonl. Neither adds a session.
func worthReading(files []store.File) []store.File {
	filled := slices.DeleteFunc(slices.Clone(files), isStub)
	if len(filled) == 0 {
		return files[:1]
	}
	return slices.DeleteFunc(slices.Clone(filled), func(file store.File) bool {
		return slices.ContainsFunc(filled, func(other store.File) bool { return isContinuedIn(file, other) })
	})
}

func isDocument(file store.File) bool { return path.Ext(file.Name) == ".json" }

// isStub reports whether a log has no conversation.
func isStub(file store.File) bool {
	const largestStub = 256 << 10
	if isDocument(file) {
		return false
	}
	type stubness bool
	isStub, _ := store.ReadOnce(file, func(opened *safeopen.File) (stubness, error) {
		if opened.Stamp.Size > largestStub {
			return false, nil
		}
		text, err := opened.ReadAll(largestStub)
		return stubness(err == nil && hasNoConversation(text)), err
	})
	return bool(isStub)
}

func hasNoConversation(text string) bool {
	for line := range strings.Lines(text) {
		object, _ := jsonv.Object(line)
		isContext := contentOf(object.Get("content")).HasPrefix(sessionContext)
		if object.Get("type") != "" && !isContext {
			return false
		}
	}
	return true
}

// isContinuedIn reports whether file is a document that a newer release has resumed as other.
// One that was written to well after that has turns of its own.
func isContinuedIn(file, other store.File) bool {
	const whileCopied = event.Time(time.Minute / time.Millisecond)
	return isDocument(file) && !isDocument(other) && file.Modified() < other.Modified()+whileCopied
}
