package opencode

import (
	"cmp"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/log/sqlitefile"
)

// The server's second engine keeps a message and its parts in one row of session_message.
// Here such a row is given the shape of the others.

func secondEngineEntries(r *sqlitefile.Reader, id string) ([]entry, error) {
	if !r.Has("session_message") {
		return nil, nil
	}
	const query = `SELECT id, time_created FROM session_message WHERE session_id = ? ORDER BY time_created, id`
	return sqlitefile.Rows(r, secondEngineEntry, query, id)
}

func secondEngineEntry(row sqlitefile.Row) entry {
	const query = `SELECT time_updated, ` + boundedData + `, type FROM session_message AS p WHERE id = ?`
	id := row.Text(0)
	created := event.Time(row.Int(1))
	return entry{id, created, func(r *sqlitefile.Reader) ([]message, error) {
		return sqlitefile.Rows(r, func(row sqlitefile.Row) message {
			m := secondEngineMessage(row.Text(2), partOfRow(row))
			m.id = id
			m.created = created
			return m
		}, query, id)
	}}
}

func secondEngineMessage(kind string, row part) message {
	m := message{fields: fieldsOf(`{"role":"user"}`)}
	add := func(data jsonv.Value) { m.parts = append(m.parts, part{updated: row.updated, data: data}) }
	switch {
	case row.data.Get("type").IsSet() && !row.data.Get("time").IsSet(): // it stands for a row that cannot be read
		add(row.data)
	case kind == "user":
		add(jsonv.Value(`{"type":"text"}`).With("text", row.data.Get("text")))
		for file := range row.data.Get("files").Items() {
			add(secondEngineFile(file))
		}
	case kind == "assistant":
		reply := row.data.With("content", "").With("role", `"assistant"`)
		m.fields = fieldsOf(reply.With("modelID", row.data.Get("model", "id")))
		for content := range row.data.Get("content").Items() {
			add(secondEnginePart(content))
		}
	default:
		add(row.data.With("type", jsonv.Escape(kind).Value()))
	}
	return m
}

func secondEngineFile(file jsonv.Value) jsonv.Value {
	return jsonv.Value(`{"type":"file"}`).With("mime", file.Get("mime")).
		With("filename", file.Get("name")).With("url", file.Get("uri"))
}

func secondEnginePart(content jsonv.Value) jsonv.Value {
	times := jsonv.Value(`{}`).With("start", cmp.Or(content.Get("time", "ran"), content.Get("time", "created"))).
		With("end", content.Get("time", "completed"))
	if content.Get("type").Text() != "tool" {
		return content.With("time", times)
	}
	state := content.Get("state")
	var b jsonv.Builder
	b.Object("", func() {
		b.Text("type", "tool")
		b.Value("tool", content.Get("name"))
		b.Value("callID", content.Get("id"))
		b.Object("state", func() {
			b.Value("status", state.Get("status"))
			b.Value("input", state.Get("input"))
			b.Value("error", cmp.Or(state.Get("error", "message"), state.Get("error")))
			b.Value("metadata", state.Get("structured"))
			b.Value("time", times)
			addSecondEngineOutput(&b, state.Get("content"))
		})
	})
	return jsonv.Value(b.Bytes)
}

func addSecondEngineOutput(b *jsonv.Builder, content jsonv.Value) {
	var texts []jsonv.Text
	b.Array("attachments", func() {
		for item := range content.Items() {
			if item.Get("type").Text() == "text" {
				texts = append(texts, item.Get("text").Text())
			} else {
				b.Value("", secondEngineFile(item))
			}
		}
	})
	b.Text("output", jsonv.Join(texts...))
}
