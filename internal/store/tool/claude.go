package tool

import "acpfs/internal/event"

// Claude is Claude Code's tools. They are here because acpmux's store has them too.
var Claude = Table{
	"Bash":      Bash,
	"Agent":     Agent,
	"Task":      Agent,
	"TodoWrite": Plan,

	"Read":         Read,
	"Edit":         Edit,
	"MultiEdit":    Edit,
	"NotebookEdit": {Title: "Edit", Kind: "edit", Subject: PathKeys, Body: "new_source"},
	"Write":        Write,
	"Grep":         {Kind: "search", Subject: Keys("pattern"), Rest: Scope},
	"Glob":         {Kind: "search", Subject: Keys("pattern"), Rest: Scope},

	"WebFetch":        {Kind: "fetch", Subject: Keys("url"), Body: "prompt", Style: event.Quoted},
	"WebSearch":       {Kind: "fetch", Subject: Keys("query")},
	"ToolSearch":      {Kind: "search", Subject: Keys("query")},
	"Skill":           {Subject: Keys("skill", "command"), Body: "args"},
	"Workflow":        {Kind: "think", Subject: Keys("name", "scriptPath"), Body: "script", Style: "js"},
	"SendMessage":     {Subject: Keys("to", "recipient"), Rest: describeMessage},
	"TaskCreate":      {Kind: "think", Subject: Keys("subject"), Body: "description", Style: event.Quoted},
	"TaskUpdate":      {Kind: "think", Subject: Keys("taskId"), Rest: OtherFields},
	"TaskGet":         {Kind: "think", Subject: Keys("taskId")},
	"CronCreate":      {Subject: Keys("cron"), Body: "prompt", Style: event.Quoted},
	"Monitor":         {Kind: "execute", IsCommand: true, Rest: describeCommand},
	"ExitPlanMode":    {Kind: "switch_mode", Body: "plan", Style: event.Quoted, AsksPerson: true},
	"AskUserQuestion": Questions,

	"TaskOutput": {Subject: TaskKeys},
	"BashOutput": {Subject: TaskKeys},
	"TaskStop":   {Subject: TaskKeys},
	"KillShell":  {Subject: TaskKeys},
	"KillBash":   {Subject: TaskKeys},
}
