package claude_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"acpfs/internal/store/claude"
	"acpfs/internal/synth"
	"acpfs/internal/testkit/storetest"
)

const describedID = "00000002-2222-4222-8222-000000000002"

// treeOf returns the tree of a store with one session, which fill writes.
func treeOf(t *testing.T, fill func(c *synth.Claude)) *storetest.Tree {
	root := t.TempDir()
	c := synth.New(1).Claude(root, "/srv/kiln", describedID)
	fill(c)
	c.Close()
	return storetest.Open(t, claude.Kind, root)
}

func checkField(t *testing.T, tree *storetest.Tree, file, key, want string) {
	t.Helper()
	var fields map[string]any
	if err := json.Unmarshal([]byte(tree.Read("sessions/"+describedID+"/"+file)), &fields); err != nil {
		t.Fatal(err)
	}
	if got := fmt.Sprint(fields[key]); got != want {
		t.Errorf("%s of %s: got %s, want %s", key, file, got, want)
	}
}

// replyWith returns the members of a reply's line, which has no stop reason.
func replyWith(id, model, usage string) string {
	const form = `"message":{"id":%q,"model":%q,"content":[{"type":"text","text":"Done."}],"usage":%s}`
	return fmt.Sprintf(form, id, model, usage)
}

func TestAnAdvisorCountsUnderItsModelAndAPlaceholderUnderNone(t *testing.T) {
	const usage = `{"input_tokens":4,"output_tokens":60,"iterations":[{"type":"message","output_tokens":60},
		{"type":"advisor_message","input_tokens":9000,"output_tokens":700,"model":"wise"}]}`
	tree := treeOf(t, func(c *synth.Claude) {
		c.Prompt("Get a second opinion.")
		for range 3 {
			c.Chain("assistant", replyWith("m1", "quick", strings.ReplaceAll(usage, "\n", "")))
		}
		c.Chain("assistant", replyWith("m2", "<synthetic>", `{"output_tokens":0}`))
	})
	checkField(t, tree, "whole/usage.json", "models",
		"[map[cacheReadTokens:0 cacheWriteTokens:0 inputTokens:4 model:quick outputTokens:60] "+
			"map[cacheReadTokens:0 cacheWriteTokens:0 inputTokens:9000 model:wise outputTokens:700]]")
}

func TestAForkNamesItsSourceAndCountsOnlyItsOwnReplies(t *testing.T) {
	for _, mark := range []string{`"forkedFrom":{"sessionId":"source"},`, `"requestSessionId":"source",`} {
		tree := treeOf(t, func(c *synth.Claude) {
			c.Prompt("Mix a celadon.")
			c.Chain("assistant", mark+replyWith("m1", "quick", `{"output_tokens":400}`))
			c.Prompt("Try another way.")
			c.Chain("assistant", replyWith("m2", "quick", `{"output_tokens":50}`))
			c.Line(`{"type":"cost-state","sessionId":%q,"totalCostUSD":2}`, describedID)
		})
		checkField(t, tree, "info.json", "forkOf", "source")
		checkField(t, tree, "whole/usage.json", "outputTokens", "50")
		checkField(t, tree, "whole/usage.json", "costUsd", "<nil>")
	}
}

func TestATitleIsWhatThePersonTyped(t *testing.T) {
	const paste = "<pasted_content id=\"1\">\nworker 0: retry\n</pasted_content id=\"1\">"
	const command = "<command-message>ticket</command-message>\n<command-name>/ticket</command-name>\n" +
		"<command-args>42 soon</command-args>"
	for prompt, want := range map[string]string{
		"Why? " + paste:           "Why?",
		paste + "\nWhat is this?": "What is this?",
		command:                   "/ticket 42 soon",
		"Implement the following plan:\n\n# Gift vouchers\n\nNumber them.": "Gift vouchers",
	} {
		tree := treeOf(t, func(c *synth.Claude) {
			c.Prompt(prompt)
			c.Answer("Done.")
			c.Prompt("Thanks.")
		})
		checkField(t, tree, "info.json", "title", want)
	}
}

func TestTheSessionsLogTellsOfAnEndThatTheAgentsDoesNot(t *testing.T) {
	tree := treeOf(t, func(c *synth.Claude) {
		work := func(agent *synth.Claude) {
			agent.Prompt("Look.")
			agent.Chain("assistant", replyWith("m1", "quick", `{}`))
			agent.Close()
		}
		report := func(id string) {
			details := fmt.Sprintf(`{"status":"completed","agentId":%q,"totalDurationMs":5}`, id)
			c.Result(c.Call("Task", `{}`), "Done.", false, details)
		}
		c.Prompt("Go.")
		report("revived")
		for _, id := range []string{"awaited", "notified", "revived", "working"} {
			work(c.Agent("", id, `{}`))
		}
		report("awaited")
		c.Ended("notified", "Look", "", 1)
	})
	for id, want := range map[string]string{
		"awaited": "completed", "notified": "failed", "revived": "unknown", "working": "unknown",
	} {
		checkField(t, tree, "trajectories/"+id+"/info.json", "status", want)
	}
}

func TestTheClientsOwnRunsAreNotListedButCanBeOpened(t *testing.T) {
	tree := treeOf(t, func(c *synth.Claude) {
		c.Prompt("Go.")
		for _, id := range []string{"a1", "acompact-1f", "aprompt_suggestion-2e"} {
			agent := c.Agent("", id, `{}`)
			agent.Prompt("Summarise.")
			agent.Close()
		}
	})
	listed := tree.List("sessions/" + describedID + "/trajectories")
	slices.Sort(listed)
	if !slices.Equal(listed, []string{"a1", "index.md"}) {
		t.Errorf("listed: %v", listed)
	}
	checkField(t, tree, "trajectories/acompact-1f/info.json", "title", "Summarise.")
}
