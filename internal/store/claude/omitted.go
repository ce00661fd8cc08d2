package claude

import (
	"slices"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/store"
)

// omitted is all that the decoder leaves out on purpose.
var omitted = &store.Omissions{
	Types: slices.Concat(bookkeepingTypes, contextTypes, []string{"redacted_thinking"}),
	Fields: []string{
		// Copies of a result, and of a task's prompt, in the client's own form.
		"toolUseResult", "wireToolInputs",
		// The client's wording of an attachment or a hook for the model, and its own marks.
		"rendered", "hookTextLead", "hookFraming", "blockingError.command", "origin",
		// Labels for the screen, beside a step or a question that shows.
		"activeForm", "questions.header",
		// The same error as the line's text.
		"errorDetails", "apiError*",
	},
	Elements: slices.Concat(contextElements, taskElements, pollElements,
		[]string{"command-message", "tools-used-before-summary"}),
	Boilerplate: slices.Concat(
		openEnded(wrapperLines, planClosings, taskFraming, refusals, confirmations, answerIntroductions),
		openEnded([]string{
			summaryIntroduction, summaryClosing, summaryInstruction, workflowPreamble, promptBlocked,
			refusalClosing, planApproved, taskRecordStart,
			approvedPlanHeading, fileCreated, searchIntroduction, searchReminder, searchLinks, handBack,
		}),
		openEnded(droppedWithResult),
		placeholders,
		[]string{
			originalPrompt, noOutput, noContent, "Conversation compacted", "Stop hook feedback:",
			"PreToolUse:Bash hook error: ",
		},
	),
	Lines: isForModelOnly,
}

// bookkeepingTypes are lines that say nothing, or repeat what others say.
var bookkeepingTypes = []string{
	"progress", "api-request*", "call-started", "declined-call", "tools-used", "last-prompt", "cost-state",
	"custom-title", "ai-title", "summary", "agent-name", "agent-color", "agent-setting", "tag", "pr-link",
	"mode", "permission-mode", "atis-latch", "file-history-*", "relocated", "worktree-state",
	"turn_duration", "stop_hook_summary", "scheduled_task_fire", "microcompact_boundary",
}

// contextTypes are attachments that only inform the model.
var contextTypes = []string{
	"environment", "model", "date", "date_change", "session_context", "remote_session_change", "prompt_snapshot",
	"deferred_tools_*", "agent_listing_delta", "mcp_instructions_delta", "skill_listing", "invoked_skills",
	"auto_mode*", "plan_mode*", "plan_file_reference", "command_permissions", "output_style",
	"silent_turn_reminder", "task_reminder", "todo_reminder", "hook_success", "hook_additional_context",
	"file", "directory", "compact_file_reference", "edited_text_file", "nested_memory", "diagnostics",
	"opened_file_in_ide", "selected_lines_in_ide",
}

// isForModelOnly tells the user lines that are context, such as the text of a skill or a slash command,
// and the results that only tell the model how to wait for an agent or a workflow.
func isForModelOnly(object jsonv.Value) bool {
	l := parseLine(object)
	if l.kind != "user" {
		return false
	}
	message := said(l.message.Get("content"))
	if !isEmpty(&message) {
		return l.author(message.Text) == byInjection
	}
	var d details
	d.parse(l.result)
	return d.areOfLaunch()
}

var (
	// contextElements come before a prompt, or after a result.
	contextElements = []string{"system-reminder", "ide_opened_file", "ide_selection"}
	// taskElements are the parts of a notification that its heading tells, or that instruct the model.
	taskElements = []string{
		"task-id", "agent-id", "tool-use-id", "task-type", "output-file", "status", "summary",
		"note", "usage", "diagnostics",
	}
	// pollElements are the parts of a task's output that its call tells.
	pollElements = []string{"retrieval_status", "task_id", "task_type", "timestamp"}
)

// How the lines start that the client puts around someone's words.
const (
	peerIntroduction    = "Another Claude session sent a message"
	summaryIntroduction = "This session is being continued"
	summaryClosing      = "If you need specific details from before compaction"
	summaryInstruction  = "Please continue the conversation from where we left"
	workflowPreamble    = "[Workflow harness"
	promptBlocked       = "UserPromptSubmit operation blocked by hook:"
	originalPrompt      = "Original prompt: "
	personRefused       = "The user doesn't want to proceed with this tool use."
	refusalClosing      = "Note: The user's next message may contain a correction"
	planApproved        = "User has approved "
	approvedPlanHeading = "## Approved Plan"
)

var (
	wrapperLines = []string{
		peerIntroduction, "This came from another Claude session",
		"Read the output file to retrieve the result", "Full transcript available at: ",
	}
	planClosings = []string{
		"If you need specific details from before exiting plan mode",
		"If this plan can be broken down into multiple independent tasks",
	}
	taskFraming = []string{
		"The coordinator sent a message while you were working:",
		"Address this before completing your current task.", "Base directory for this skill: ",
	}
	refusals            = []string{personRefused, "Permission for this tool use was denied."}
	answerIntroductions = []string{
		"User has answered your questions: ", "The user answered: ", "Your questions have been answered: ",
	}
	answerClosings = []string{"You can now continue with ", "Read the answers carefully"}
)

// taskRecordStart begins what the client queues when it starts a task, which the task's call tells.
const taskRecordStart = `{"task_id":`

// What stands for an empty reply or result.
const (
	noContent = "(no content)"
	noOutput  = "(Bash completed with no output)"
)

var placeholders = []string{"No response requested."}

// The parts of results that only say that a call did what it was asked to.
const (
	fileCreated        = "File created successfully at: "
	fileUpdated        = " has been updated successfully."
	fileIsCurrent      = " (file state is current in your context — no need to Read it back)"
	searchIntroduction = "Web search results for query: "
	searchLinks        = "Links: "
	searchReminder     = "REMINDER: You MUST include the sources above"
)

var confirmations = []string{
	"Launching skill: ", "Todos have been modified successfully", "Updated task #", "Entered plan mode.",
}

// droppedWithResult are the lines of results that a diff, a plan, a process or a trajectory stands for.
var droppedWithResult = []string{
	"The file /", "Exit code ", "Output too large (", "Preview (first ", "agentId: ", "Resuming agent ",
	"Command running in background", "Command did not complete", "Command was manually backgrounded",
	monitorStart, "Your plan has been saved to: ", "You can refer back to it if needed", "[Request interrupted by user",
	"The messages after this summary are the most recent",
}

// openEnded makes entries that match every line with one of these starts.
func openEnded(lists ...[]string) []string {
	entries := slices.Concat(lists...)
	for i := range entries {
		entries[i] += "*"
	}
	return entries
}
