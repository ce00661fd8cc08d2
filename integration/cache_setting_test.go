//go:build linux

package integration

import "testing"

func TestADescriptionFollowsWhatItsDecoderKnows(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	session := root + "/sessions/" + chat
	write(t, session+"/session.json", `{"createdAt":1000,"updatedAt":1000}`)
	write(t, session+"/events/000001.ndjson", `{"seq":1,"at":1000,"dir":"in","kind":"subagent_state_update","msg":{"params":`+
		`{"update":{},"_meta":{"acpmux":{"subagents":[{"id":"thread","state":"completed"}]}}}}}`+"\n")
	waitUntilTrusted()
	a := newAccount(t, root)
	contains(t, a.compare("ls", "recent"), "untitled")

	// The subagent was the session itself, so nothing happened in it.
	write(t, session+"/session.json", `{"createdAt":1000,"updatedAt":1000,"agentSessionId":"thread"}`)
	lacks(t, a.compare("ls", "recent"), "untitled")
}
