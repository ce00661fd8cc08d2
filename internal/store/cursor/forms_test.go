package cursor_test

import (
	"testing"

	"acpfs/internal/store/cursor"
	"acpfs/internal/synth"
	"acpfs/internal/testkit/storetest"
)

func TestTheFormsOfATranscript(t *testing.T) {
	dir := t.TempDir()
	const aborted = `{"type":"turn_ended","status":"aborted","error":"Stopped by hand."}`
	writeTranscript(dir, "forms/forms",
		`{"type":"metadata","metadata":{"overview":"A chat about the cart."}}`,
		exportedPrompt("", "Review the cart."),
		exportedReply("Looking.\n\n[REDACTED]\n[REDACTED]",
			`"name":"ReadFile","input":{"path":"cart.py"}`, `"name":"rg","input":{"pattern":"total"}`,
			`"name":"Subagent","input":{"description":"Review","prompt":"Review cart.py."}`),
		aborted,
		exportedPrompt("", "The above subagent result is already visible to the user. Be brief."),
		aborted)
	tree := storetest.Open(t, cursor.Kind, dir)
	expectInOrder(t, tree.Read("sessions/forms/whole/transcript.md"),
		"## User", "### Read `cart.py`", "### Grep `total`", "### Agent `Review`", "Interrupted", "## From `Cursor`")
	expectCounts(t, tree, count{"forms/latest.md", "[REDACTED]", 0}, count{"forms/whole/raw.jsonl", "aborted", 1})
}

func TestTheChatsOfAFolderShareItsDirectory(t *testing.T) {
	dir := t.TempDir()
	reads := func(path string) string { return exportedReply("", `"name":"Read","input":{"path":`+quote(path)+`}`) }
	writeTranscript(dir, "a/a", exportedPrompt("", "No path here."))
	writeTranscript(dir, "b/b", reads("/srv/kiln/plan.md"))
	synth.WriteFile(dir+"/projects/c-work-press/agent-transcripts/c/c.jsonl", reads(`C:\work\press\a.md`)+"\n")
	synth.WriteFile(dir+"/projects/agent-transcripts/d/d.jsonl", exportedPrompt("", "No workspace.")+"\n")
	tree := storetest.Open(t, cursor.Kind, dir)
	expectSessions(t, tree, "a", "b", "c", "d")
	expectCounts(t, tree,
		count{"a/info.json", `"cwd": "/srv/kiln"`, 1},
		count{"c/info.json", `"cwd": "C:\\work\\press"`, 1},
		count{"d/info.json", `"cwd": null`, 1},
	)
}

func TestATextTranscriptHasThoughtsAndCalls(t *testing.T) {
	dir := t.TempDir()
	synth.WriteFile(dir+"/projects/src-kiln/agent-transcripts/text.txt", `user:
Add a glaze.

assistant:
[Thinking] I need to:
1. ponder

Then ponder more.
I will add it.
[Tool call] Write
  path: /src/kiln/glaze.yaml
  contents: glaze:
  colour: blue
  path: elsewhere

[Tool result] Write

assistant:
<think>
I ponder again.
</think>
It is added.

assistant:
[Thinking] A last ponder.

Goodbye.
`)
	tree := storetest.Open(t, cursor.Kind, dir)
	expectInOrder(t, tree.Read("sessions/text/whole/chat.md"), "I will add it.", "glaze.yaml", "It is added.", "Goodbye.")
	expectCounts(t, tree,
		count{"text/info.json", `"cwd": "/src/kiln"`, 1},
		count{"text/whole/chat.md", "ponder", 0},
		count{"text/whole/chat.md", "blue", 0},
		count{"text/latest.md", "ponder", 4},
		count{"text/latest.md", "glaze:\n    colour: blue\n    path: elsewhere\n", 1},
		count{"text/latest.md", "[Tool", 0},
	)
}
