package copilot

import (
	"cmp"
	"path"
	"strings"

	"go.yaml.in/yaml/v3"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/log/transcript"
	"acpfs/internal/store"
	"acpfs/internal/store/onefile"
	"acpfs/internal/store/tool"
	"acpfs/safeopen"
)

func describe(info *store.Info, root safeopen.Root, session onefile.File, t *transcript.Transcript) error {
	h, err := transcript.Described(t, readHeader)
	w := readWorkspace(root, session.ID)
	info.Title = cmp.Or(w.title(), info.Title)
	info.Cwd = cmp.Or(h.Cwd, w.Cwd)
	info.Branch = cmp.Or(w.Branch, h.Branch)
	info.ForkOf = h.ForkOf
	info.UpdatedAt = max(info.UpdatedAt, h.Started)
	if root != store.Nowhere {
		info.Resume = []string{"copilot", "--resume=" + session.ID}
	}
	return err
}

// workspace is workspace.yaml, the only file that has the title.
type workspace struct {
	Name        string `yaml:"name"`
	IsUserNamed bool   `yaml:"user_named"`
	Cwd         string `yaml:"cwd"`
	Branch      string `yaml:"branch"`
}

func workspacePath(id string) string { return path.Join(sessionsDir, id, "workspace.yaml") }

func sidecars(session onefile.File) []string { return []string{workspacePath(session.ID)} }

// readWorkspace gives what it can of a file that is missing, or caught in the middle of a write.
func readWorkspace(root safeopen.Root, id string) workspace {
	var w workspace
	text, _ := root.ReadFile(workspacePath(id), store.SidecarLimit)
	_ = yaml.Unmarshal([]byte(text), &w)
	return w
}

func (w workspace) title() string {
	if w.IsUserNamed {
		return store.Title(jsonv.Escape(w.Name))
	}
	return store.RequestTitle(jsonv.Escape(w.Name)) // which may be the first prompt, whole
}

// header is what a log says of its session as a whole.
type header struct {
	ID, Cwd, Branch, ForkOf string
	Started                 event.Time
}

func parseHeader(l store.Line) header {
	return header{
		ID:      l.Body.Get("sessionId").Copy(),
		Cwd:     l.Body.Get("context", "cwd").Copy(),
		Branch:  l.Body.Get("context", "branch").Copy(),
		Started: l.Time(),
	}
}

// readHeader knows a fork by its second line: that is a copy, so it is older than the first.
func readHeader(t *transcript.Transcript) (header, error) {
	var h header
	for record, err := range t.End(transcript.Scan{Direction: transcript.Forward, Undecoded: true}) {
		if err != nil {
			return h, err
		}
		l := envelope.Parse(record.Line)
		switch {
		case l.Type == "session.start":
			h = parseHeader(l)
		case l.Time() == 0:
			continue
		case l.Time() < h.Started:
			h.ForkOf, err = findSource(t, h.Started)
			return h, err
		default:
			return h, nil
		}
	}
	return h, nil
}

// findSource bisects a fork for the note that follows its copy. Only that names the source.
func findSource(t *transcript.Transcript, forked event.Time) (string, error) {
	clock := func(object jsonv.Value) (int64, bool) {
		l := envelope.Parse(object)
		if l.Type == "session.start" {
			return 0, true
		}
		return int64(l.Time()), l.Time() != 0
	}
	copyEnd, err := t.CutBy(clock, int64(forked))
	if err != nil {
		return "", err
	}
	linesLeft := 16
	for record, err := range t.Records(transcript.Scan{
		Span: transcript.Span{From: copyEnd, To: t.All().To}, Undecoded: true,
	}) {
		if err != nil || linesLeft == 0 {
			return "", err
		}
		linesLeft--
		if source := sourceIn(envelope.Parse(record.Line).Body); source != "" {
			return source, nil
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
