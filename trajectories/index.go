package trajectories

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"acpfs/internal/cache"
	"acpfs/internal/event"
	"acpfs/internal/jsonv"
	"acpfs/internal/markdown"
	"acpfs/internal/ndjson"
	"acpfs/internal/parallel"
	"acpfs/internal/plaintext"
	"acpfs/internal/store"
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
		s.Answer, err = lastAnswer(t)
	}
	if s.Info.State = cmp.Or(info.State, "unknown"); err != nil {
		s.Info.State = "unreadable"
	}
	return s
}

func lastAnswer(agent store.Agent) (string, error) {
	t, err := agent.Transcript()
	if err != nil {
		return "", err
	}
	type key struct {
		transcript store.Key
		version    uint64
	}
	return cache.Load(cache.Tables, key{t.Key(), t.View.Version}, func() (string, int, error) {
		const enough = 16 * store.TitleSize
		var answer jsonv.Text
		message := event.Passes
		for record, err := range t.End(ndjson.Backward) {
			if err != nil {
				return "", 0, err
			}
			flow := record.Flow()
			if message == event.Breaks || message != event.Passes && flow != event.Passes && flow != message {
				break
			}
			for _, e := range slices.Backward(record.Events) {
				if e.Kind == event.Answer {
					answer, message = (e.Text.Head(enough) + answer).Head(enough).Clone(), flow
				}
			}
		}
		return plaintext.Line(plaintext.FirstLine(answer.Plain()), store.TitleSize), enough, nil
	})
}

// JSON returns the trajectory's info.json.
func (s Summary) JSON(session string) []byte {
	var b jsonv.Builder
	b.Object("", func() {
		b.String("id", s.ID())
		b.String("sessionId", session)
		b.String("runId", s.Run)
		b.String("title", s.Info.Label)
		b.String("type", s.Info.Type)
		b.String("status", s.Info.State)
		b.String("parent", s.Info.Parent)
		b.String("phase", s.Info.Phase)
		b.String("toolCallId", s.Info.CallID)
		b.String("createdAt", s.Info.StartedAt.String())
		b.String("updatedAt", s.Info.UpdatedAt.String())
		b.String("lastAnswer", s.Answer)
		b.Strings("sourcePaths", s.SourcePaths())
	})
	return b.Document()
}

// Index returns index.md, a table of a session's agents in start order, and the time
// of their newest record.
func Index(session store.Session) (index []byte, modified event.Time, _ error) {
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
		numbers[s.ID()] = fmt.Sprint(i + 1)
	}
	index = []byte("# Agents\n\n| # | Label | State | Parent | Phase | Path | Last answer |\n|--:|---|---|--:|---|---|---|\n")
	for i, s := range summaries {
		index = fmt.Appendf(index, "| %d | %s | %s | %s | %s | `%s` | %s |\n", i+1, cell(s.Info.Label), cell(s.Info.State),
			cell(cmp.Or(numbers[s.Info.Parent], s.Info.Parent)), cell(s.Info.Phase), s.Dir(), cell(s.Answer))
		modified = max(modified, s.Info.UpdatedAt)
	}
	return index, modified, nil
}

func cell(plain string) string { return strings.ReplaceAll(markdown.Words(plain), "|", `\|`) }
