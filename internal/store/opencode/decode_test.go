package opencode

import (
	"testing"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
)

func TestReasoningCountsOnceAsOutput(t *testing.T) {
	const (
		rest           = `"input":10,"reasoning":30,"cache":{"read":100,"write":5}}}`
		in2025, in2027 = `{"created":1765188002000,`, `{"created":1799071526713,`
	)
	for name, reply := range map[string]jsonv.Value{
		"the total includes it once": `{"tokens":{"total":165,"output":50,` + rest,
		"the total adds it":          `{"tokens":{"total":165,"output":20,` + rest,
		"an old reply of OpenAI's":   in2025 + `"providerID":"openai","tokens":{"output":50,` + rest,
		"the same through a proxy":   in2025 + `"modelID":"gpt-5","tokens":{"output":50,` + rest,
		"an output that is too low":  in2025 + `"providerID":"openai","tokens":{"output":20,` + rest,
	} {
		if got := tokensOf(reply).Output; got != 50 {
			t.Errorf("%s: got %d output tokens, want 50", name, got)
		}
	}
	for name, reply := range map[string]jsonv.Value{
		"an old reply of Google's": in2025 + `"providerID":"google","tokens":{"output":50,` + rest,
		"a reply of release 2":     in2027 + `"providerID":"openai","tokens":{"output":50,` + rest,
	} {
		if got := tokensOf(reply).Output; got != 80 {
			t.Errorf("%s: got %d output tokens, want 80", name, got)
		}
	}
}

func TestOnlyTheLastNamesOfAnOutputsPathCount(t *testing.T) {
	for recorded, want := range map[string]string{
		"/old/opencode/tool-output/tool_1": "tool-output/tool_1",
		`C:\opencode\shell\abc\sh_1.out`:   "shell/abc/sh_1.out",
		"/old/opencode/shell/../sh_1.out":  "",
		"/old/opencode/auth.json":          "",
		"sh_1.out":                         "",
	} {
		if got := sideFileName(recorded); got != want {
			t.Errorf("%s gives %q, want %q", recorded, got, want)
		}
	}
}

func TestAPatchIsExactOnlyIfItKeptItsIndentation(t *testing.T) {
	for _, c := range []struct {
		hunks, asked string
		isExact      bool
	}{
		{"@@ -9 +9,2 @@\n def f():\n+    x\n", "+    x", true},
		{"@@ -9 +9,2 @@\n def f():\n+    x\n", "+        x", false},
		{"@@ -9,2 +9 @@\n def f():\n-    x\n", "-    x", true},
		{"@@ -9,0 +9,2 @@\n+if a:\n+    }\n", "+    if a:\n+        }\n+    }", false},
		{"@@ -9 +9,2 @@\n \tx\n+\n", "+", true},
		{"@@ -9 +9,2 @@\n x\n+\n", "+", false},
	} {
		file := jsonv.Value(`{"file":"a"}`).With("patch", jsonv.Escape("--- a\n+++ a\n"+c.hunks).Value())
		if got := patchedFile(file, event.Diff{Unified: jsonv.Escape(c.asked)}).Verbatim; got != c.isExact {
			t.Errorf("%q for %q: exact is %v", c.hunks, c.asked, got)
		}
	}
}
