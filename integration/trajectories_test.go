//go:build linux

package integration

import (
	"fmt"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"acpfs/internal/synth"
)

// withAgents writes a Claude session with an agent <id>-agent, and a run wf_<id> of one agent.
func withAgents(root, id string) {
	c := synth.New(1).Claude(root, "/srv/almanac", id)
	defer c.Close()
	c.Prompt("Go.")
	for run, name := range map[string]string{"": id + "-agent", "wf_" + id: "worker"} {
		agent := c.Agent(run, name, `{"description":"Job of `+id+`","toolUseId":"toolu_`+name+`"}`)
		agent.Prompt("The task.")
		agent.Bash("ls", "a.go", 0)
		agent.Answer("The answer of " + id + ".")
		agent.Close()
	}
}

func TestATrajectoryReadsAsItsPromptStepsAndAnswer(t *testing.T) {
	root := t.TempDir()
	withAgents(root, "s")
	dir := mountStores(t, root).session("s", "trajectories")
	for _, agent := range []string{"s-agent", "wf_s/worker"} {
		equal(t, "files", fmt.Sprint(names(t, dir+"/"+agent)), "[events info.json latest.md pages records whole]")
		equal(t, "text", loggedTexts(read(t, dir+"/"+agent+"/latest.md")), "The task. a.go The answer of s.")
		contains(t, read(t, dir+"/"+agent+"/pages/latest,limit=1.md"), "Older: `trajectories/"+agent+"/pages/before-")
	}
	for _, name := range []string{
		"worker",
		"wf_s/s-agent",
		"wf_other",
		"s-agent.jsonl",
		"a b",
		strings.Repeat("a", 129),
	} {
		failsWith(t, dir+"/"+name+"/latest.md", syscall.ENOENT)
	}
}

func TestALongTrajectoryIsWholeAndOpensFromItsEnd(t *testing.T) {
	t.Parallel()
	root, c := newClaude(t)
	for c.Size < 20<<20 {
		c.Turn(4000)
	}
	agent := c.Agent("", "long", `{}`)
	c.Close()
	agent.Prompt("The very first line.")
	agent.Bash("dump", strings.Repeat("x", 20<<20), 0)
	for agent.Size < 40<<20 {
		agent.Turn(4000)
	}
	for range 1<<20 + 1 {
		agent.Raw("{}\n")
	}
	agent.Turn(100_000)
	agent.Close()
	mnt := mountStores(t, root)
	dir := mnt.session(chat, "trajectories", "long")
	mnt.readsAtMost(t, 4<<20, "opening", func() { read(t, dir+"/pages/latest,limit=2.md") })
	lines := events(t, dir)
	equal(t, "the first line", lines[0].words(), "The very first line.")
	equal(t, "a huge line is a stub", lines[2].Msg.Omitted.Reason, "too_large")
	equal(t, "lines", len(lines), strings.Count(read(t, agent.Path), `"uuid"`))
	for _, forward := range []bool{false, true} {
		equal(t, "lines of a chain",
			strings.Count(joined(chain(t, dir+"/events", ",bytes=4MiB.jsonl", forward)), "\n"), len(lines))
	}
}

func TestAForkSeesItsAncestorsRunsAndNobodySeesAStrangers(t *testing.T) {
	root := t.TempDir()
	for _, id := range []string{"first", "second", "stranger"} {
		withAgents(root, id)
	}
	copied := func(id string, sources ...string) {
		c := synth.New(1).Claude(root, "/srv/almanac", id)
		for _, source := range sources {
			c.Chain("assistant", `"requestSessionId":"`+source+`","message":{"content":"Copied."}`)
		}
		c.Close()
	}
	copied("second", "first")
	copied("third", "first", "second")
	mnt := mountStores(t, root)
	equal(t, "a fork of a fork", fmt.Sprint(names(t, mnt.session("third", "trajectories"))), "[index.md wf_first wf_second]")
	contains(t, read(t, mnt.session("third", "trajectories/wf_second/worker/latest.md")), "The answer of second.")
	for _, path := range []string{"third/trajectories/stranger-agent", "third/trajectories/wf_stranger/worker", "first/trajectories/second-agent", "first/trajectories/wf_second/worker"} {
		failsWith(t, mnt.session(path, "latest.md"), syscall.ENOENT)
	}
}

func TestAnAcpmuxSessionFindsItsClaudeStore(t *testing.T) {
	root, stores := t.TempDir(), t.TempDir()
	for _, name := range []string{"env", "chat", "preset", "harness", "family", "hint", "override", "model-m"} {
		withAgents(filepath.Join(stores, name), "c")
		sh(t, stores, `sed -i "s/The answer of c/Found in $1/" "$1"/projects/*/c/subagents/*.jsonl`, name)
	}
	env := func(dir string) string { return `{"env":{"CLAUDE_CONFIG_DIR":"` + dir + `"}}` }
	write(t, root+"/config.json", `{"presets":{"p":`+env(stores+"/preset")+`,"m":`+env(stores+"/model-${model}")+`},"harnesses":{"work":`+env(stores+"/harness")+`},"defaults":{"fam":`+env(stores+"/family")+`}}`)
	cases := map[string]string{
		"env":     `"preset":"p","chatStore":"` + stores + `/chat","sessionEnv":{"CLAUDE_CONFIG_DIR":"` + stores + `/env"}`,
		"chat":    `"preset":"p","chatStore":"` + stores + `/chat"`,
		"preset":  `"preset":"p","harness":"work"`,
		"model-m": `"preset":"m","modelRequest":"m"`,
		"harness": `"harness":"work","family":"fam"`,
		"family":  `"family":"fam"`,
		"hint":    `"harnessRoots":[{"harness":"claude-code","path":"` + stores + `/hint"}]`,
	}
	for id, meta := range cases {
		synth.New(1).Mux(root, id, 1<<20, `"agentSessionId":"c",`+meta).Close()
	}
	plain := mountStores(t, root)
	overridden := start(t, nil, "--store", root, "--claude-dir", stores+"/override")
	for id := range cases {
		contains(t, read(t, plain.session(id, "trajectories/c-agent/latest.md")), "Found in "+id+".")
		contains(t, read(t, overridden.session(id, "trajectories/c-agent/latest.md")), "Found in override.")
	}
}

func TestAnAcpmuxForkSeesOnlyAVerifiedParentsAgents(t *testing.T) {
	root, claude := t.TempDir(), t.TempDir()
	withAgents(claude, "old")
	withAgents(claude, "new")
	session := func(id, meta string, records ...string) {
		m := synth.New(1).Mux(root, id, 1<<20, meta)
		for i := 0; i < len(records); i += 2 {
			m.Record("mux", records[i], records[i+1])
		}
		m.Close()
	}
	const fork = `"parentId":"parent","forkSeq":1`
	session("parent", `"agentSessionId":"new","previousAgentSessionIds":["old"]`, "fork_child", `{"childId":"logged"}`)
	session("verified", fork+`,"forkParentVerified":true`)
	session("logged", fork, "forked", `{"parentId":"parent"}`)
	session("claimed", fork, "forked", `{"parentId":"parent"}`)
	session("refused", fork+`,"forkParentVerified":false`)
	session("codex", `"agentSessionId":"new","agentSessionFamily":"codex"`)
	mnt := start(t, nil, "--store", root, "--claude-dir", claude)
	for id, want := range map[string]string{
		"parent": "[index.md new-agent old-agent wf_new wf_old]", "verified": "[index.md wf_new wf_old]", "logged": "[index.md wf_new wf_old]",
		"claimed": "[index.md]", "refused": "[index.md]", "codex": "[index.md]",
	} {
		equal(t, id, fmt.Sprint(names(t, mnt.session(id, "trajectories"))), want)
		equal(t, id+" opens the run", exists(mnt.session(id, "trajectories/wf_old/worker/info.json")), want != "[index.md]")
	}
}

func TestAnAcpmuxWorkflowNamesItsRunOnce(t *testing.T) {
	claude := t.TempDir()
	withAgents(claude, "c")
	root, m := newMux(t, 1<<20, `"agentSessionId":"c","name":"claude-2"`)
	change := func(kind, fields string) {
		m.UpdateWithMeta(kind, `"subagentSessionId":"S/toolu_w"`, `"subagents":[{"id":"S/toolu_w",`+fields+`}]`)
	}
	m.Prompt("Scan it all.")
	m.Update("tool_call", `"toolCallId":"toolu_w","rawInput":{"script":"scan()"},"_meta":{"claude":{"tool":"Workflow"}}`)
	change("subagent_spawned", `"state":"running","kind":"workflow","toolCallId":"toolu_w"`)
	m.Finish("toolu_w", "Launched.")
	for range 3 {
		change("subagent_progress", `"state":"running","runId":"wf_c"`)
	}
	change("subagent_state_update", `"state":"completed"`)
	m.Close()
	dir := start(t, nil, "--store", root, "--claude-dir", claude).session(chat)
	equal(t, "trajectories", fmt.Sprint(names(t, dir+"/trajectories")), "[c-agent index.md wf_c]")
	for _, text := range []string{markdown(t, dir), read(t, dir+"/whole/transcript.md")} {
		equal(t, "paths",
			fmt.Sprint(strings.Count(text, "`trajectories/"), strings.Count(text, "`trajectories/wf_c/`")), "1 1")
	}
	equal(t, "a default name is no title", field(t, dir+"/info.json", "title"), "Scan it all.")
}

func TestStreamedSubagentsStayApartAndAreReadable(t *testing.T) {
	t.Parallel()
	claude := t.TempDir()
	withAgents(claude, "c")
	root, m := newMux(t, 2000, `"agentSessionId":"c"`)
	defer m.Close()
	m.Prompt("Delegate.")
	for _, call := range []string{"toolu_c-agent", "toolu_1"} {
		m.Update("tool_call", `"toolCallId":"`+call+`","rawInput":{"description":"Count"},"_meta":{"claude":{"tool":"Agent"}}`)
		m.UpdateWithMeta("subagent_spawned", `"subagentSessionId":"x"`, `"subagents":[{"id":"S/`+call+`","state":"running","name":"Count","prompt":"Count the lines.","toolCallId":"`+call+`"}]`)
	}
	for i := range 3 {
		m.Update("agent_message_chunk", fmt.Sprintf(`"content":{"type":"text","text":"main%d"}`, i))
		m.Owner = "S/toolu_1"
		m.Update("agent_message_chunk", fmt.Sprintf(`"content":{"type":"text","text":"sub%d"}`, i))
		m.Owner = ""
	}
	m.Flush()
	dir := start(t, nil, "--store", root, "--claude-dir", claude).session(chat)
	contains(t, markdown(t, dir), "\nmain0main1main2\n", "Trajectory: `trajectories/toolu_1/latest.md`", "Trajectory: `trajectories/toolu_c-agent/latest.md`")
	lacks(t, markdown(t, dir), "sub0")
	equal(t, "trajectories", fmt.Sprint(names(t, dir+"/trajectories")), "[c-agent index.md toolu_1 wf_c]")
	contains(t, read(t, dir+"/trajectories/toolu_c-agent/latest.md"), "The answer of c.")
	equal(t, "streamed", loggedTexts(read(t, dir+"/trajectories/toolu_1/latest.md")), "Count the lines. sub0sub1sub2")

	m.UpdateWithMeta("subagent_state_update", `"subagentSessionId":"x"`, `"subagents":[{"id":"S/toolu_1","state":"completed"}]`)
	m.Flush()
	settle()
	contains(t, read(t, dir+"/trajectories/index.md"), "| Count | completed |  |  | `trajectories/toolu_1/` | sub0sub1sub2 |")
	equal(t, "transcript.md", loggedTexts(read(t, dir+"/trajectories/toolu_1/whole/transcript.md")), "Count the lines. sub0sub1sub2")
	lacks(t, read(t, dir+"/trajectories/toolu_1/whole/raw.jsonl"), "main")
}

func TestAnAgentWithNoEndOpensWithoutAPassOverItsSession(t *testing.T) {
	t.Parallel()
	root, c := newClaude(t)
	for c.Size < 20<<20 {
		c.Turn(4000)
	}
	agent := c.Agent("", "busy", `{}`)
	c.Close()
	agent.Prompt("Still at it.")
	agent.Close()
	mnt := mountStores(t, root)
	page := mnt.session(chat, "trajectories", "busy", "latest.md")
	mnt.readsAtMost(t, 2<<20, "opening", func() { contains(t, read(t, page), "Still at it.") })
}
