package copilot

import (
	"fmt"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/store"
)

var envelope = &store.Envelope{Type: "type", Time: "timestamp", ID: "id", Agent: "agentId", Body: "data"}

var schema = store.Schema[decoder]{
	Envelope: envelope,
	Before:   decoder.takesLine,
	Omitted:  omitted,
	Lines: store.Lines[decoder]{
		"user.message":            {Decode: decoder.speech},
		"assistant.message":       {Decode: decoder.reply, Usage: decoder.replyUsage},
		"assistant.reasoning":     {Decode: decoder.reasoning},
		"session.task_complete":   {Decode: decoder.taskSummary},
		"tool.execution_start":    {Decode: decoder.execution},
		"tool.execution_complete": {Decode: decoder.result, Usage: decoder.earlierRepliesUsage, Processes: decoder.resultProcesses},
		"tool.user_requested":     {Decode: decoder.userCommand},
		"permission.completed":    {Decode: decoder.decision},
		"system.notification":     {Decode: decoder.notification, Processes: decoder.notifiedProcesses},

		"subagent.completed":          {Decode: decoder.agentEnd, Usage: decoder.earlierRepliesUsage},
		"subagent.failed":             {Decode: decoder.failure},
		"abort":                       {Decode: decoder.abort},
		"session.error":               {Decode: decoder.failure},
		"session.warning":             {Decode: decoder.warning},
		"session.info":                {Decode: decoder.info},
		"session.context_cleared":     {Decode: decoder.clearing},
		"session.handoff":             {Decode: decoder.handoff},
		"session.schedule_created":    {Decode: decoder.schedule},
		"session.model_change":        {Decode: decoder.modelChange},
		"session.compaction_complete": {Decode: decoder.compaction, Usage: decoder.compactionUsage},

		// The rest are left out. First counts, which are in usage.json.
		"session.usage_record":     {Usage: decoder.recordedUsage},
		"session.shutdown":         {Usage: decoder.runUsage},
		"session.usage_checkpoint": {},
		// What the client tells the model. The model.* lines repeat the conversation for a compaction.
		"system.message": {}, "model.*": {}, "skill.*": {}, "session.mode_notice_delivered": {},
		// The client's own bookkeeping.
		"session.start": {}, "session.resume": {}, "session.context_changed": {}, "session.permissions_changed": {},
		"session.mode_changed": {}, "session.compaction_start": {}, "assistant.turn_start": {},
		"assistant.turn_end": {}, "subagent.started": {}, "subagent.configured": {},
		"subagent.selected": {}, "subagent.deselected": {}, "hook.start": {}, "hook.end": {},
		"session.auto_mode_resolved": {}, "session.plan_changed": {}, "session.workspace_file_changed": {},
		"session.truncation": {}, "session.session_limits_changed": {}, "session.remote_steerable_changed": {},
		"session.autopilot_objective_changed": {}, "session.schedule_cancelled": {}, "session.schedule_rearmed": {},
		"session.canvas.*": {}, "tool_search.activated": {},
		// What shows with the prompt or call that it belongs to.
		"session.binary_asset": {}, "permission.requested": {}, "human_response.recorded": {}, "external_tool.*": {},
	},
}

// decoder reads one speaker's lines of a log: the main agent's, or a subagent's.
type decoder struct {
	agent  jsonv.Text // as logged; "" for the main one
	family family     // empty for the main agent
}

func (d decoder) format() store.Format {
	format := schema.Format(d)
	format.Edits = store.Edits{Hints: editHints, Complete: completeEdits}
	format.Setting = func() string { return fmt.Sprint(d.agent, " ", d.family.checksum) }
	if d.agent != "" {
		format.Processes = nil // the session lists those of all its agents
	}
	return format
}

func sessionFormat() store.Format { return decoder{}.format() }

// takesLine reports whether a line is this speaker's. A subagent's first line also belongs to the
// call that started it, in its parent's pages.
func (d decoder) takesLine(r *store.Record, l store.Line, _ store.Context) bool {
	if l.Type == "subagent.started" && l.Body.Get("parentId").Text() == d.agent {
		child := event.AgentTrajectory(store.PathName(agentOf(l).Plain()))
		r.Add(event.Event{Kind: event.Update, ID: callIDOf(l), Trajectory: child})
	}
	return agentOf(l) == d.agent
}
