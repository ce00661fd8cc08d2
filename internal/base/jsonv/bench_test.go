package jsonv

import (
	"encoding/json"
	"strings"
	"testing"
)

// benchLines are the three shapes of line that logs are made of.
var benchLines = []struct{ name, line string }{
	{"tokens", `{"seq":24584,"at":1773533465957,"dir":"in","msg":{"jsonrpc":"2.0","method":"session/update",` +
		`"params":{"update":{"content":{"text":"the tide\n","type":"text"},"sessionUpdate":"agent_message_chunk"}}}}`},
	{"code", toolResult(`\tif err := chart.Load(\"tide\"); err != nil {\n\t\treturn err // → the café\n\t}\n`)},
	{"base64", toolResult(`iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJ`)},
}

func toolResult(piece string) string {
	return `{"type":"user","msg":{"params":{"update":{"content":{"text":"` + strings.Repeat(piece, 100) + `"}}}}}`
}

func BenchmarkLines(b *testing.B) {
	var scratch []byte
	for _, shape := range benchLines {
		line := Value(shape.line)
		data := []byte(line)
		text := line.Get("msg", "params", "update", "content", "text").Text()
		plain := text.Plain()
		run := func(name string, size int, work func()) {
			b.Run(shape.name+"/"+name, func(b *testing.B) {
				b.SetBytes(int64(size))
				for b.Loop() {
					work()
				}
			})
		}
		run("validate", len(line), func() { Object(shape.line) })
		run("validate-standard", len(line), func() { json.Valid(data) })
		run("skip", len(line), func() { line.Get("missing") })
		run("unescape", len(text), func() { text.PlainIn(&scratch) })
		run("escape", len(plain), func() { Escape(plain) })
	}
}
