package trajectories

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"acpfs/internal/base/jsonfile"
	"acpfs/internal/base/jsonv"
	"acpfs/internal/base/parallel"
	"acpfs/internal/base/plaintext"
	"acpfs/internal/event"
	"acpfs/internal/log/transcript"
	"acpfs/internal/store"
	"acpfs/internal/view/markdown"
)

// Summary describes a trajectory.
type Summary struct {
	Trajectory
	Info store.AgentInfo
	// Answer is the first line of the agent's last answer.
	Answer string
}

// Summarise reads both ends of an agent's log. One that cannot be read is still summarised.
func Summarise(t Trajectory) Summary {
	info, err := t.Info()
	s := Summary{Trajectory: t, Info: info}
	if err == nil {
		s.Answer, err = lastAnswer(t.Agent)
	}
	s.Info.State = cmp.Or(info.State, "unknown")
	if err != nil {
		s.Info.State = "unreadable"
	}
	return s
}

func lastAnswer(agent *store.Agent) (string, error) {
	type answerLine string
	t, err := agent.Transcript()
	if err != nil {
		return "", err
	}
	line, err := transcript.Described(t, func(t *transcript.Transcript) (answerLine, error) {
		answer, err := startOfLastAnswer(t)
		line := plaintext.Line(plaintext.FirstLine(answer.Plain()), store.TitleSize)
		return answerLine(strings.Clone(line)), err
	})
	return string(line), err
}

// startOfLastAnswer joins the chunks of an answer that was streamed.
func startOfLastAnswer(t *transcript.Transcript) (jsonv.Text, error) {
	const enough = 16 * store.TitleSize
	var answer jsonv.Text
	message := event.Passes
	for record, err := range t.End(transcript.Scan{Direction: transcript.Backward}) {
		if err != nil {
			return "", err
		}
		flow := record.Flow()
		leavesMessage := message != event.Passes && flow != event.Passes && flow != message
		if message == event.Breaks || leavesMessage {
			break
		}
		for _, e := range slices.Backward(record.Events) {
			if e.Kind == event.Answer {
				answer = (e.Text.Head(enough) + answer).Head(enough).Clone()
				message = flow
			}
		}
	}
	return answer, nil
}

// infoFile is a trajectory's info.json.
type infoFile struct {
	ID          string   `json:"id"`
	SessionID   string   `json:"sessionId"`
	RunID       *string  `json:"runId"`
	Title       *string  `json:"title"`
	Type        *string  `json:"type"`
	Status      string   `json:"status"`
	Parent      *string  `json:"parent"`
	Phase       *string  `json:"phase"`
	ToolCallID  *string  `json:"toolCallId"`
	CreatedAt   *string  `json:"createdAt"`
	UpdatedAt   *string  `json:"updatedAt"`
	LastAnswer  *string  `json:"lastAnswer"`
	SourcePaths []string `json:"sourcePaths"`
}

// JSON returns the trajectory's info.json.
func (s Summary) JSON(session string) []byte {
	return jsonfile.Document(infoFile{
		ID:          s.ID,
		SessionID:   session,
		RunID:       jsonfile.Known(s.Run),
		Title:       jsonfile.Known(s.Info.Label),
		Type:        jsonfile.Known(s.Info.Type),
		Status:      s.Info.State,
		Parent:      jsonfile.Known(s.Info.Parent),
		Phase:       jsonfile.Known(s.Info.Phase),
		ToolCallID:  jsonfile.Known(s.Info.CallID),
		CreatedAt:   jsonfile.Known(s.Info.StartedAt.String()),
		UpdatedAt:   jsonfile.Known(s.Info.UpdatedAt.String()),
		LastAnswer:  jsonfile.Known(s.Answer),
		SourcePaths: s.SourcePaths(),
	})
}

const indexHeader = `# Agents

| # | Label | State | Parent | Phase | Path | Last answer |
|--:|---|---|--:|---|---|---|
`

// Index returns index.md, a table of a session's agents in start order, and the time
// of their newest record.
func Index(session *store.Session) (index []byte, modified event.Time, err error) {
	all, err := All(session)
	if err != nil {
		return nil, 0, err
	}
	summaries, err := parallel.Map(all, func(t Trajectory) (Summary, error) { return Summarise(t), nil })
	if err != nil {
		return nil, 0, err
	}
	if len(summaries) == 0 {
		return []byte("# Agents\n\nThis session has started none.\n"), 0, nil
	}
	slices.SortStableFunc(summaries, func(a, b Summary) int { return cmp.Compare(a.Info.StartedAt, b.Info.StartedAt) })
	numbers := map[string]string{}
	for i, s := range summaries {
		numbers[s.ID] = fmt.Sprint(i + 1)
	}
	index = []byte(indexHeader)
	for i, s := range summaries {
		parent := cmp.Or(numbers[s.Info.Parent], s.Info.Parent)
		index = fmt.Appendf(index, "| %d | %s | %s | %s | %s | `%s` | %s |\n",
			i+1, cell(s.Info.Label), cell(s.Info.State), cell(parent), cell(s.Info.Phase), s.Dir(), cell(s.Answer))
		modified = max(modified, s.Info.UpdatedAt)
	}
	return index, modified, nil
}

func cell(plain string) string { return strings.ReplaceAll(markdown.Words(plain), "|", `\|`) }
