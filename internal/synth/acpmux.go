package synth

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/klauspost/compress/zstd"

	"acpfs/internal/base/jsonv"
)

// Mux writes an acpmux session.
type Mux struct {
	*Source
	*Log
	ID, Dir string
	// Seq is the last record's.
	Seq int64
	// Owner, unless empty, marks updates as that subagent's.
	Owner string

	segment      int
	segmentBytes int64
	// earlierBytes is the size of the segments before the current one.
	earlierBytes int64
}

// Mux starts a session in the store at root. meta adds members to its session.json.
func (s *Source) Mux(root, id string, segmentBytes int64, meta string) *Mux {
	m := &Mux{Source: s, ID: id, Dir: filepath.Join(root, "sessions", id), segmentBytes: segmentBytes}
	m.Describe(meta)
	m.Roll()
	return m
}

// Describe rewrites session.json. meta is further members, which override the usual.
func (m *Mux) Describe(meta string) {
	file := jsonv.Value(fmt.Sprintf(
		`{"schema":"acpmux.session.v1","id":%q,"name":"chat","cwd":"/srv/almanac","harness":"claude",`+
			`"family":"claude","status":"idle","createdAt":%d,"updatedAt":%[2]d}`,
		m.ID, m.Now.UnixMilli()))
	for key, value := range jsonv.Value("{" + meta + "}").Members() {
		file = file.With(key, value)
	}
	WriteFile(filepath.Join(m.Dir, "session.json"), string(file))
}

// Roll starts the next segment.
func (m *Mux) Roll() {
	if m.Log != nil {
		m.Close()
		m.earlierBytes += m.Size
	}
	m.segment++
	m.Log = NewLog(filepath.Join(m.Dir, "events", fmt.Sprintf("%06d.ndjson", m.segment)))
}

// Written returns the size of all segments.
func (m *Mux) Written() int64 { return m.earlierBytes + m.Size }

// Close closes the current segment.
func (m *Mux) Close() { m.Log.Close() }

// Record appends a record whose msg is JSON.
func (m *Mux) Record(dir, kind, msg string) {
	if m.Size >= m.segmentBytes {
		m.Roll()
	}
	m.Seq++
	m.Line(`{"seq":%d,"at":%d,"dir":%q,"kind":%q,"msg":%s}`, m.Seq, m.Tick().UnixMilli(), dir, kind, msg)
}

// Update appends a session/update. fields are the update's other members.
func (m *Mux) Update(kind, fields string) {
	meta := ""
	if m.Owner != "" {
		meta = `"subagent":` + Quote(m.Owner)
	}
	m.UpdateWithMeta(kind, fields, meta)
}

// UpdateWithMeta is Update with the members of params._meta.acpmux.
func (m *Mux) UpdateWithMeta(kind, fields, meta string) {
	if meta != "" {
		meta = `,"_meta":{"acpmux":{` + meta + `}}`
	}
	m.Record("in", kind, fmt.Sprintf(
		`{"jsonrpc":"2.0","method":"session/update","params":{"sessionId":"a1","update":{%s,"sessionUpdate":%q}%s}}`,
		fields, kind, meta))
}

// Prompt appends what the user typed, and the start of the turn.
func (m *Mux) Prompt(text string) {
	m.Record("mux", "user_message",
		fmt.Sprintf(`{"text":%s,"client":"app","promptId":"p%d","turnId":"t%[2]d"}`, Quote(text), m.Seq))
	m.Record("mux", "turn_started", fmt.Sprintf(`{"promptId":"p%d"}`, m.Seq-1))
}

// Say streams text in chunks of at most size characters.
func (m *Mux) Say(text string, size int) {
	message := m.Seq
	for rest := []rune(text); len(rest) > 0; rest = rest[min(size, len(rest)):] {
		chunk := string(rest[:min(size, len(rest))])
		m.Update("agent_message_chunk",
			fmt.Sprintf(`"content":{"text":%s,"type":"text"},"messageId":"m%d"`, Quote(chunk), message))
	}
}

// EndTurn appends the end of a turn.
func (m *Mux) EndTurn() {
	m.Record("mux", "turn_result", `{"status":"completed","stopReason":"end_turn"}`)
}

// Content returns a call's content member.
func Content(text string) string {
	return `"content":[{"type":"content","content":{"type":"text","text":` + Quote(text) + `}}]`
}

// Start appends the start of a command.
func (m *Mux) Start(id, command string) {
	m.Update("tool_call", fmt.Sprintf(
		`"toolCallId":%q,"title":%s,"kind":"execute","status":"in_progress","rawInput":{"command":%[2]s}`,
		id, Quote(command)))
}

// Finish appends the end of a call.
func (m *Mux) Finish(id, output string) {
	m.Update("tool_call_update", fmt.Sprintf(`"toolCallId":%q,"status":"completed",%s`, id, Content(output)))
}

// Write appends the making of a file.
func (m *Mux) Write(path, text string) {
	m.Update("tool_call", fmt.Sprintf(`"toolCallId":"toolu_%x","title":"Write","kind":"edit","status":"completed",`+
		`"content":[{"type":"diff","path":%s,"newText":%s}]`, m.Uint64(), Quote(path), Quote(text)))
}

// Turn appends about 61 records: a prompt, a call with about outputBytes of output, a
// streamed answer, and the harness's own traffic.
func (m *Mux) Turn(outputBytes int) {
	m.Now = m.Now.Add(5 * time.Second) // the person types
	m.Prompt(m.Words(40 + m.IntN(100)))
	id := fmt.Sprintf("toolu_%x", m.Uint64())
	m.Start(id, fmt.Sprintf("go test -run %d ./...", m.IntN(1000)))
	m.Finish(id, m.Code(outputBytes))
	for range 8 {
		m.Record("in", "claude.stream_event", `{"type":"stream_event","event":{"type":"content_block_delta",`+
			`"index":0,"delta":{"type":"text_delta","text":`+Quote(m.Words(60))+`}}}`)
	}
	m.Say(m.Words(1150), 24)
	m.EndTurn()
}

// ResendingTurn appends a turn as Codex logs it: each update of its command carries an
// increment, and one in eight the whole output so far.
func (m *Mux) ResendingTurn(prompt string, updates, outputBytes int) {
	m.Prompt(prompt)
	id := fmt.Sprintf("call_%x", m.Uint64())
	m.Start(id, "make check")
	var output strings.Builder
	for i := range updates {
		increment := m.Code(outputBytes/updates + 1)
		increment = strings.ToValidUTF8(increment[:outputBytes/updates], "") + "\n"
		output.WriteString(increment)
		fields := fmt.Sprintf(`"toolCallId":%q,"_meta":{"terminal_output_delta":{"data":%s}}`, id, Quote(increment))
		if i%8 == 7 {
			fields += "," + Content(output.String())
		}
		m.Update("tool_call_update", fields)
	}
	m.Finish(id, output.String())
	m.Say("The checks pass.", 6)
	m.EndTurn()
}

// Process appends a process's whole row.
func (m *Mux) Process(task, command, state, outputFile string) {
	ended := "null"
	if state != "running" {
		ended = fmt.Sprint(m.Now.UnixMilli())
	}
	m.Record("mux", "process_update", fmt.Sprintf(
		`{"process":{"id":"%s/%s","sessionId":%[1]q,"subagentSessionId":null,"toolCallId":"t-%[2]s",`+
			`"taskId":%[2]q,"harness":"claude","command":%s,"cwd":"/srv/almanac","startedAt":%d,"endedAt":%s,`+
			`"state":%q,"exitCode":null,"signal":null,"reason":null,"detail":null,"origin":"background",`+
			`"outputBytes":null,"outputFile":%s}}`,
		m.ID, task, Quote(command), m.Now.UnixMilli(), ended, state, Quote(outputFile)))
}

// Segments returns the paths of a session's plain segments, in order.
func Segments(dir string) []string {
	paths, err := filepath.Glob(filepath.Join(dir, "events", "*.ndjson"))
	Must(err)
	return paths
}

// Archive moves a session's log into cold.zst, as the daemon does.
func Archive(dir string) {
	compaction, err := filepath.Glob(filepath.Join(dir, "events", "compacted.json"))
	Must(err)
	paths := append(Segments(dir), compaction...)
	var files []string
	for _, path := range paths {
		info, err := os.Stat(path)
		Must(err)
		files = append(files, fmt.Sprintf(`{"name":%q,"len":%d}`, filepath.Base(path), info.Size()))
	}
	log := NewLog(filepath.Join(dir, "cold.zst.tmp-1"))
	out, err := zstd.NewWriter(log.out)
	Must(err)
	_, err = fmt.Fprintf(out, `{"schema":"acpmux.cold.v1","files":[%s]}`+"\n", strings.Join(files, ","))
	Must(err)
	for _, path := range paths {
		bytes, err := os.ReadFile(path)
		Must(err)
		_, err = out.Write(bytes)
		Must(err)
	}
	_, err = fmt.Fprintln(out, `{"sha256":[]}`)
	Must(err)
	Must(out.Close())
	log.Close()
	Must(os.Rename(log.Path, filepath.Join(dir, "cold.zst")))
	// The segments go all at once, so no reader lists some of them.
	Must(os.Rename(filepath.Join(dir, "events"), filepath.Join(dir, "events.cold-drop")))
	Must(os.RemoveAll(filepath.Join(dir, "events.cold-drop")))
}
