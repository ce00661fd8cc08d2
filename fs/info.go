package fs

import (
	"cmp"

	"al.essio.dev/pkg/shellescape"

	"acpfs/internal/base/jsonfile"
	"acpfs/internal/catalog"
	"acpfs/internal/store"
	"acpfs/trajectories"
)

func (r logRef) infoFile() (Node, error) {
	if r.agent != "" {
		agent, err := r.trajectory()
		if err != nil {
			return nil, err
		}
		summary := trajectories.Summarise(agent)
		return newBytesFile(summary.JSON(r.session), summary.Info.UpdatedAt), nil
	}
	session, err := r.entry()
	if err != nil {
		return nil, err
	}
	described := catalog.Describe(session)
	return newBytesFile(jsonfile.Document(r.tree.sessionInfo(described)), described.Info.UpdatedAt), nil
}

// sessionInfo is a session's info.json, and its line in index/sessions.jsonl.
type sessionInfo struct {
	ID          string   `json:"id"`
	Source      string   `json:"source"`
	Title       *string  `json:"title"`
	Cwd         *string  `json:"cwd"`
	Project     *string  `json:"project"`
	Branch      *string  `json:"branch"`
	Status      *string  `json:"status"`
	CreatedAt   *string  `json:"createdAt"`
	UpdatedAt   *string  `json:"updatedAt"`
	ForkOf      *string  `json:"forkOf"`
	SourcePaths []string `json:"sourcePaths"`
	Resume      *string  `json:"resume"`
	Problem     string   `json:"problem,omitempty"`
}

func (t *Tree) sessionInfo(session catalog.Described) *sessionInfo {
	info := session.Info
	file := &sessionInfo{
		ID:          session.Name,
		Source:      session.Source.Kind.Name,
		Title:       jsonfile.Known(info.Title),
		Cwd:         jsonfile.Known(info.Cwd),
		Project:     jsonfile.Known(session.Project()),
		Branch:      jsonfile.Known(info.Branch),
		Status:      jsonfile.Known(info.Status),
		CreatedAt:   jsonfile.Known(info.CreatedAt.String()),
		UpdatedAt:   jsonfile.Known(info.UpdatedAt.String()),
		ForkOf:      jsonfile.Known(info.ForkOf),
		SourcePaths: session.SourcePaths(),
		Resume:      jsonfile.Known(t.resumeCommand(info)),
	}
	if session.Problem != nil {
		file.Problem = session.Problem.Error()
	}
	return file
}

// resumeCommand falls back on the session that this one wraps.
func (t *Tree) resumeCommand(info store.Info) string {
	if info.Resume == nil && len(info.Wraps) > 0 {
		if wrapped, err := t.catalog.Find(info.Wraps[0]); err == nil {
			inner := catalog.Describe(wrapped).Info
			info.Resume, info.Cwd = inner.Resume, cmp.Or(inner.Cwd, info.Cwd)
		}
	}
	command := shellescape.QuoteCommand(info.Resume)
	if command == "" || info.Cwd == "" || info.Cwd[0] == '-' {
		return command
	}
	return "cd " + shellescape.Quote(info.Cwd) + " && " + command
}
