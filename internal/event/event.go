// Package event is the one model that every store's decoder yields and every view
// consumes. A Record is a source line; its Events say what the line means.
//
// Texts point into the buffer that the line was read into, which the next line
// overwrites. Whoever keeps an event calls Detach.
package event

import (
	"slices"
	"strings"

	"acpfs/internal/base/jsonv"
)

// Kind says what an event is, and which of its fields matter.
type Kind uint8

// The kinds of event.
const (
	Prompt    Kind = iota + 1 // the person's words: Text, Attachments, Arrival; Detail is a remark
	Message                   // anyone else's that start or steer a turn: as Prompt, with the sender's name in Title
	Answer                    // Text; ID is the message's
	Thought                   // as Answer
	Call                      // a tool call starts; ID is the call's
	Update                    // a call changes: a field that is set replaces the earlier one
	Plan                      // Steps, whole
	Notice                    // Topic, Title, Subject, Verb, Detail, Text; one with an ID shows once a turn
	TurnStart                 // shows nothing, and closes a streamed message
	TurnEnd                   // as TurnStart
)

// IsSpeech reports whether events of this kind are words said to the agent.
func (k Kind) IsSpeech() bool { return k == Prompt || k == Message }

// Status is a tool call's progress, in ACP's words.
type Status string

// The statuses that acpfs acts on.
const (
	Running   Status = "in_progress"
	Completed Status = "completed"
	Failed    Status = "failed"
	// Unrecorded is acpfs's own, for a call that is over in a store that keeps no results.
	Unrecorded Status = "unknown"
)

// Ended reports whether the status is final.
func (s Status) Ended() bool { return s == Completed || s == Failed || s == Unrecorded }

// Topic says what a notice is about. It is the notice's kind in events/.
type Topic string

// The topics.
const (
	Compaction   Topic = "compaction"
	Error        Topic = "error"
	Interrupt    Topic = "interrupt"
	Rewind       Topic = "rewind"
	Damage       Topic = "damaged"
	Permission   Topic = "permission"
	UserCommand  Topic = "user_command"
	ProcessStart Topic = "process_started"
	ProcessEnd   Topic = "process_ended"
	AgentNews    Topic = "subagent"
	Remark       Topic = "notice"
	Unrecognised Topic = "unrecognised" // see tool.Unrecognised
)

// Style says how a text is set. Any value but Quoted names the language of a code block.
type Style string

// The styles that decoders name.
const (
	Output Style = ""
	Quoted Style = ">"
	Shell  Style = "sh"
	Patch  Style = "diff"
)

// OutputChange says what a call's Text does to its output so far.
type OutputChange uint8

// The changes.
const (
	KeepOutput OutputChange = iota
	ReplaceOutput
	AppendOutput
)

// Event is one thing that happened.
type Event struct {
	Kind     Kind
	Streamed bool // an Answer or Thought that its neighbours continue
	Resets   bool // call ids may be used again from here on
	Nested   bool // a Call that a script made, not the model
	// IsCommand is set for a call whose Subject is a shell command.
	IsCommand bool
	// StartsAgent is set for a notice that tells of its Trajectory's start.
	StartsAgent bool
	// AsksPerson is set for a call or notice whose text the person answers, such as a question or
	// a plan to approve. chat.md shows that text too.
	AsksPerson bool
	// IsReport is set for an Update that replaces the output with what a subagent concluded. chat.md shows that too.
	IsReport bool
	// IsRepeat is set for words that an earlier event has too, as when a queued prompt runs. Pages
	// show them only there, so Detail says where that is.
	IsRepeat bool
	Change   OutputChange
	Arrival  Arrival

	ID    jsonv.Text
	Owner jsonv.Text // the subagent that this belongs to, if it streams into its parent's log

	Title       jsonv.Text // the tool's name, or a notice's first words
	Subject     jsonv.Text // the command, path or pattern
	Verb        jsonv.Text // what a notice says of its subject
	Detail      jsonv.Text // a short remark
	Text        jsonv.Text // the message, or a call's output
	Style       Style
	Attachments []Attachment
	Steps       []Step
	Topic       Topic

	ToolKind  jsonv.Text  // ACP's: execute, read, edit, ...
	Input     jsonv.Value // as logged; only events/ shows it
	Body      jsonv.Text  // the input as a person reads it
	BodyStyle Style
	Path      jsonv.Text // the file that a call is about
	Diffs     []Diff
	Status    Status
	Exit      Exit

	Process    string     // the id of the background process that this starts or ends
	HasOutput  bool       // that process has an output to point to
	Trajectory Trajectory // that this starts or ends
	SideFile   string     // names the file with the whole output, to the transcript's store

	joiner *jsonv.Joiner // has made Text, unless that has been set since
}

// AddText puts texts after the event's Text, on lines of their own. However often it is
// called, each is copied about once.
func (e *Event) AddText(texts ...jsonv.Text) {
	if e.Text == "" {
		e.Text = jsonv.Join(texts...)
		return
	}
	if e.joiner == nil || e.joiner.Text() != e.Text {
		e.joiner = new(jsonv.Joiner)
		e.joiner.Add(e.Text)
	}
	e.joiner.Add(texts...)
	e.Text = e.joiner.Text()
}

// Arrival says how words reached the agent, or that they did not. Its values are part of events/.
type Arrival string

// The arrivals.
const (
	AsTurn       Arrival = ""                // it starts a turn
	MidTurn      Arrival = "mid-turn"        // it steers a turn that is under way
	Queued       Arrival = "queued"          // it waits for a turn, which may never come
	WithRefusal  Arrival = "refusing a call" // typed when refusing a call or a plan
	WithApproval Arrival = "approving a call"
	AsAnswer     Arrival = "answering a question"
	AsGoal       Arrival = "as a goal"
	ByChannel    Arrival = "through a channel"
	Blocked      Arrival = "blocked"    // by a hook or a policy, so the agent never saw it
	TakenBack    Arrival = "taken back" // by the person
	Undelivered  Arrival = "never delivered"
)

// Trajectory names an agent, or a workflow run of several. The zero value is none.
type Trajectory struct {
	ID    string
	IsRun bool
}

// AgentTrajectory names one agent.
func AgentTrajectory(id string) Trajectory { return Trajectory{ID: id} }

// RunTrajectory names a workflow run.
func RunTrajectory(id string) Trajectory { return Trajectory{ID: id, IsRun: id != ""} }

// Exit is an exit code that may be unknown.
type Exit struct {
	Code  int64
	Known bool
}

// ExitOf reads an exit code from JSON.
func ExitOf(value jsonv.Value) Exit {
	code, known := value.Number()
	return Exit{code, known}
}

// Step is an entry of a plan.
type Step struct {
	Text   jsonv.Text
	Status Status
}

// Diff is a change to a file: Unified, or else Old and New.
//
// changes.diff counts a call once, if an event with its ID has the status Completed. It takes the
// Diffs of the call's last event that has an exact one. A diff is exact in one of two ways:
//
//   - WholeFile is set, Unified is empty, and Old and New are the file byte for byte.
//   - Verbatim is set, and Unified is only hunks, with line numbers and counts that add up.
//
// Either way Path is absolute or relative to the session's directory, and Created is set if and
// only if there was no file. Any other diff becomes a comment line, and so does a call without
// diffs whose ToolKind is edit, delete or move.
type Diff struct {
	Path, Old, New, Unified jsonv.Text
	// MovedTo is the file's new path, if the change renames it.
	MovedTo          jsonv.Text
	Created, Deleted bool
	// WholeFile is set if Old and New are all of the file, so that their lines can be numbered.
	WholeFile bool
	// Verbatim is set if Unified has the file's own lines: tabs, indentation and line ends. It may
	// then be empty, for a file that is only moved.
	Verbatim bool
}

// Detach makes the event share no memory with the source line. It drops Input and inline
// attachments, which may be far larger than anything that is shown of it.
func (e *Event) Detach() {
	e.Input = ""
	e.joiner = nil
	e.Attachments = slices.Clone(e.Attachments)
	e.Steps = slices.Clone(e.Steps)
	e.Diffs = slices.Clone(e.Diffs)
	own(&e.ID, &e.Owner, &e.Title, &e.Subject, &e.Verb, &e.Detail, &e.Text, &e.ToolKind, &e.Body, &e.Path)
	for i := range e.Attachments {
		e.Attachments[i].Base64 = ""
		own(&e.Attachments[i].Type, &e.Attachments[i].Name)
	}
	for i := range e.Steps {
		own(&e.Steps[i].Text)
		own(&e.Steps[i].Status)
	}
	for i := range e.Diffs {
		own(&e.Diffs[i].Path, &e.Diffs[i].Old, &e.Diffs[i].New, &e.Diffs[i].Unified, &e.Diffs[i].MovedTo)
	}
	own(&e.Status)
	own(&e.Style, &e.BodyStyle)
	own(&e.Process, &e.Trajectory.ID, &e.SideFile)
}

func own[S ~string](fields ...*S) {
	for _, field := range fields {
		if *field != "" {
			*field = S(strings.Clone(string(*field)))
		}
	}
}
