package copilot

import (
	"cmp"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/store"
	"acpfs/internal/store/tool"
	"acpfs/safeopen"
)

func describe(info *store.Info, session store.File, log *store.Snapshot) error {
	w := workspaceOf(session)
	info.Title = cmp.Or(w.Title, info.Title)
	info.Cwd = cmp.Or(info.Cwd, w.Cwd)
	info.Branch = cmp.Or(w.Branch, info.Branch)
	if !session.IsLone() {
		info.Resume = []string{"copilot", "--resume=" + session.ID}
	}
	if info.ForkOf != unknownSource {
		return nil
	}
	source, err := store.Described(log, readSource)
	info.ForkOf = string(source)
	return err
}

// header is what the decoder needs of a log's first line.
type header struct {
	ID      string
	Started event.Time
}

func parseHeader(l store.Line) header {
	return header{ID: l.Body.Get("sessionId").Copy(), Started: l.Time()}
}

// unknownSource is the ForkOf of a log that may be a fork, until describe has looked.
const unknownSource = "?"

// suspectFork spares readSource the usual log, whose second line is no older than its first.
// Benchmark: acpfs cat index/sessions.tsv with an empty cache, on copilot-2000.
func suspectFork(facts *store.Facts, _, next jsonv.Value) {
	if envelope.TimeOf(next) < facts.Created {
		facts.ForkOf = unknownSource
	}
}

// forkSource is the id of the session that a log is a fork of, or "".
type forkSource string

// readSource knows a fork by its second line: that is a copy, so it is older than the first.
func readSource(log *store.Snapshot) (forkSource, error) {
	var started event.Time
	for record, err := range log.Head() {
		if err != nil {
			return "", err
		}
		l := envelope.Parse(record.Line)
		switch {
		case l.Type == "session.start":
			started = l.Time()
		case l.Time() == 0:
			continue
		case l.Time() < started:
			return findSource(log, started)
		default:
			return "", nil
		}
	}
	return "", nil
}

// findSource bisects a fork for the note that follows its copy. Only that names the source.
func findSource(log *store.Snapshot, forked event.Time) (forkSource, error) {
	clock := func(object jsonv.Value) (int64, bool) {
		l := envelope.Parse(object)
		if l.Type == "session.start" {
			return 0, true
		}
		return int64(l.Time()), l.Time() != 0
	}
	linesLeft := 16
	for record, err := range log.From(clock, int64(forked)) {
		if err != nil || linesLeft == 0 {
			return "", err
		}
		linesLeft--
		if source := sourceIn(envelope.Parse(record.Line).Body); source != "" {
			return forkSource(source), nil
		}
	}
	return "", nil
}

// sourceIn reads `Forked from "NAME" (ID) as "NAME" (ID).`, where a name may hold anything.
func sourceIn(note jsonv.Value) string {
	const uuidBytes = 36
	message := note.Get("message").Str()
	if note.Get("infoType").Text() != "fork" || !strings.HasPrefix(message, "Forked from") {
		return ""
	}
	for part := range strings.SplitAfterSeq(message, ")") {
		id := tool.Between(part[max(len(part)-uuidBytes-len("()"), 0):], "(", ")")
		if len(id) == uuidBytes && safeopen.IsPlainName(id) {
			return strings.Clone(id)
		}
	}
	return ""
}
