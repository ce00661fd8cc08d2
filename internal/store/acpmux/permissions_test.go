package acpmux_test

import "testing"

func TestADecisionIsItsMakers(t *testing.T) {
	tree := open(t, "testdata/made")
	expect(t, tree, "who-decided", page, counts{
		"`make clean` refused by acpmux · 04:26:43 · Nobody was there for ten minutes.": 1,
		"`make deploy` allowed by policy":                                               1, "by the user": 0,
		"## From `lead-agent` · 2026-12-23 04:26:48Z · answering a question\n\nRed\n":                   1,
		"## User · 2026-12-23 04:26:50Z · answering a question\n\nBlue\n\nNote: navy rather than sky\n": 1,
		"## From `Chief` · 2026-12-23 04:26:53Z\n\nCheck the stock list.":                               1,
	})
	expect(t, tree, "who-decided", events, counts{
		`"user_message"`: 2, `"sender":"lead-agent","text":"Red"`: 1, `"sender":"Chief"`: 1,
	})
}

func TestWhoElseSettlesARequest(t *testing.T) {
	const request = `"permissionId":"q","request":{"toolCall":{"title":"ls"},"options":[{"optionId":"y","kind":"allow_once"}]}`
	const decision = `mux permission_decision {"permissionId":"q","outcome":{"optionId":"y"},"answeredBy":`
	const automatic = `mux permission_auto {` + request + `,"optionId":"y",`
	for want, record := range map[string]string{
		"allowed by lead":     decision + `{"session":"s0","name":"lead"}}`,
		"allowed by Ada":      decision + `{"id":"u1","name":"Ada"}}`,
		"allowed by the user": decision + `{"device":"d1","name":"Phone"}}`,
		"allowed by policy · 00:00:02 · full access":           automatic + `"policy":"ask","fullAccess":"bypass"}`,
		"allowed by policy · 00:00:02 · allowed for this chat": automatic + `"policy":"ask","chatAllowance":true}`,
		"allowed by policy · 00:00:02 · a rule":                automatic + `"policy":"ask","rule":"approve"}`,
		"refused by acpmux · 00:00:02 · too many":              automatic + `"cancelled":true,"reason":"too many"}`,
	} {
		root := t.TempDir()
		writeSession(root, "s", `{}`, `mux permission_request {`+request+`}`, record)
		expect(t, open(t, root), "s", page, counts{"`ls` " + want: 1})
	}
}

func TestBookkeepingIsOnNoPage(t *testing.T) {
	tree := open(t, "testdata/made")
	expect(t, tree, "permission-group", page, counts{
		"Unrecognised": 0, "` asked": 1, "allowed by the user": 1, "Permission for this chat given": 1,
	})
	for _, file := range []string{page, events} {
		expect(t, tree, "prompt-suggestion", file, counts{"suggestion\"": 0, "old prices": 0, "Unrecognised": 0})
	}
}

func TestAPromptNamesItsDocuments(t *testing.T) {
	expect(t, open(t, "testdata/made"), "prompt-documents", page, counts{
		"[Document: prices-2027.pdf, application/pdf, 5.0 KiB]": 1, "[Document: cart.py]": 1, "Summarise this.": 1,
	})
}
