package opencode

import (
	"cmp"
	"strconv"

	"acpfs/internal/base/jsonv"
)

// message gives a row of release 2 the shape that release 1 has for the same thing.
func (row release2Row) message() message {
	data := row.data
	if data.Get("type").IsSet() && !data.Get("time").IsSet() { // it stands for a row that cannot be read
		return row.notice(data)
	}
	switch row.kind {
	case "user":
		return row.prompt()
	case "assistant":
		return row.reply()
	case "shell":
		return row.usersCommand()
	case "compaction":
		return row.compaction()
	case "idle":
		return row.turnEnd()
	case "synthetic", "skill":
		injected := jsonv.Value(`{"type":"text","synthetic":true}`).With("text", data.Get("text"))
		return row.notice(injected.With("metadata", data.Get("metadata")).With("description", data.Get("description")))
	}
	return row.notice(data.With("type", jsonv.Escape(row.kind).Value()))
}

func (row release2Row) with(info jsonv.Value, parts ...jsonv.Value) message {
	m := message{id: row.id, created: row.created, fields: fieldsOf(info)}
	for _, data := range parts {
		m.parts = append(m.parts, part{updated: row.updated, data: data})
	}
	return m
}

// notice is a message from neither the person nor the model.
func (row release2Row) notice(data jsonv.Value) message { return row.with(`{"role":"system"}`, data) }

func (row release2Row) prompt() message {
	parts := []jsonv.Value{jsonv.Value(`{"type":"text"}`).With("text", row.data.Get("text"))}
	for file := range row.data.Get("files").Items() {
		parts = append(parts, filePart(file))
	}
	return row.with(`{"role":"user"}`, parts...)
}

// replyInfo is what release 1 keeps in a reply's own row.
func (row release2Row) replyInfo() jsonv.Value {
	return row.data.With("content", "").With("role", `"assistant"`).
		With("modelID", row.data.Get("model", "id")).With("providerID", row.data.Get("model", "providerID"))
}

func (row release2Row) reply() message {
	content := row.content
	if content == nil {
		for item := range row.data.Get("content").Items() {
			content = append(content, part{updated: row.updated, data: item})
		}
	}
	m := row.with(row.replyInfo())
	for _, p := range content {
		if p.data.Get("type").Text() == "tool" {
			p.data = toolPart(p.data)
		} else {
			p.data = p.data.With("time", timesOf(p.data))
			p.updated = row.created // a text is written once, however often its row is
		}
		m.parts = append(m.parts, p)
	}
	// A reply that the upgrade copied has no time.streamed, and no idle row ends its turn.
	m.leavesTurnOpen = row.data.Get("finish").Text() == "tool-calls" && row.data.Get("time", "streamed").IsSet()
	return m
}

// usersCommand is a ! command, as a reply of one call.
func (row release2Row) usersCommand() message {
	data := row.data
	status := jsonv.Text("running")
	if data.Get("time", "completed").IsSet() {
		status = "completed"
	}
	var b jsonv.Builder
	b.Object("", func() {
		b.Text("type", "tool")
		b.Text("tool", "shell")
		b.Value("callID", data.Get("shellID"))
		b.Object("state", func() {
			b.Text("status", status)
			b.Object("input", func() { b.Value("command", data.Get("command")) })
			b.Value("output", cmp.Or(data.Get("output", "output"), data.Get("output")))
			b.Object("metadata", func() { b.Value("exit", data.Get("exit")) })
			b.Value("time", timesOf(data))
		})
	})
	m := row.with(jsonv.Value(`{"role":"assistant"}`).With("time", data.Get("time")), jsonv.Value(b.Bytes))
	m.isUsersCommand = true
	return m
}

// compaction is a reply, since it has tokens of its own and may be under way or fail.
func (row release2Row) compaction() message {
	info := row.replyInfo().With("summary", "")
	status := row.data.Get("status").Text()
	if status == "running" {
		return row.with(info)
	}
	info = info.With("time", jsonv.Value(`{"completed":`+strconv.FormatInt(int64(row.created), 10)+`}`))
	if status == "failed" {
		return row.with(info)
	}
	mark := jsonv.Value(`{"type":"compaction"}`).With("summary", row.data.Get("summary"))
	if row.data.Get("reason").Text() == "auto" {
		mark = mark.With("auto", "true")
	}
	return row.with(info, mark)
}

// turnEnd has a part only if the turn was cut short.
func (row release2Row) turnEnd() message {
	m := row.with(`{"role":"system"}`)
	if outcome := row.data.Get("outcome"); outcome.Text() != "succeeded" {
		end := jsonv.Value(`{"type":"idle"}`).With("outcome", outcome)
		m = row.notice(end.With("error", withoutHeaders(row.data.Get("error"))))
	}
	m.isTurnEnd = true
	return m
}

func filePart(file jsonv.Value) jsonv.Value {
	url := file.Get("uri")
	if base64 := file.Get("data").Text(); base64 != "" {
		url = ("data:" + file.Get("mime").Text() + ";base64," + base64).Value()
	}
	return jsonv.Value(`{"type":"file"}`).With("mime", file.Get("mime")).With("filename", file.Get("name")).With("url", url)
}

func timesOf(content jsonv.Value) jsonv.Value {
	times := content.Get("time")
	return jsonv.Value(`{}`).With("start", cmp.Or(times.Get("ran"), times.Get("created"))).
		With("end", times.Get("completed"))
}

func toolPart(content jsonv.Value) jsonv.Value {
	state := fieldsOf(content.Get("state"))
	status := state.get("status")
	if status.Text() == "streaming" {
		status = `"pending"`
	}
	failure := state.get("error")
	var b jsonv.Builder
	b.Object("", func() {
		b.Text("type", "tool")
		b.Value("tool", content.Get("name"))
		b.Value("callID", content.Get("id"))
		b.Object("state", func() {
			b.Value("status", status)
			b.Value("input", state.get("input"))
			b.Value("error", cmp.Or(failure.Get("message"), failure))
			b.Value("errorType", failure.Get("type"))
			b.Value("metadata", cmp.Or(state.get("metadata"), state.get("structured")))
			b.Value("time", timesOf(content))
			addOutput(&b, state.get("content"))
		})
	})
	return jsonv.Value(b.Bytes)
}

func addOutput(b *jsonv.Builder, content jsonv.Value) {
	var texts []jsonv.Text
	b.Array("attachments", func() {
		for item := range content.Items() {
			if item.Get("type").Text() == "text" {
				texts = append(texts, item.Get("text").Text())
			} else {
				b.Value("", filePart(item))
			}
		}
	})
	b.Text("output", jsonv.Join(texts...))
}
