package gemini

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"strings"
	"unsafe"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/store"
	"acpfs/safeopen"
)

var errNotWhole = errors.New("it is not one whole JSON document: Gemini CLI is rewriting it, or it was cut short")

// convertDocument reads a session of an old release, which writes the whole file again at every step.
// It makes the lines that a newer release would have appended. What a step changes, such as
// lastUpdated, is kept out of the earlier lines, so that the step only adds lines.
//
// A document may have hundreds of megabytes, so only one line is in memory at a time.
func convertDocument(w io.Writer, file *safeopen.File) error {
	c := converter{scanner: newScanner(file, file.Stamp.Size), out: bufio.NewWriterSize(w, windowBytes)}
	top := c.readTop()
	c.write(top.header)
	for message := range c.entries(top.messages.from) {
		c.writeMessage(message.value)
	}
	if top.summary != (span{}) {
		c.write(append(c.appendValue([]byte(`{"$set":{"summary":`), top.summary), "}}"...))
	}
	if c.err != nil {
		return c.err
	}
	return c.out.Flush()
}

// top is a document's outermost object.
type top struct {
	// header has the members that no step changes.
	header            []byte
	messages, summary span
}

// readTop fails unless the document is whole.
func (s *scanner) readTop() top {
	var start int64
	if strings.HasPrefix(string(s.bytesAt(0)), store.ByteOrderMark) {
		start = int64(len(store.ByteOrderMark))
	}
	first, start := s.next(start)
	if first != '{' {
		s.fail(errNotWhole)
	}
	found := top{header: []byte("{")}
	closing := start
	for member := range s.entries(start) {
		switch member.key {
		case `"messages"`:
			found.messages = member.value
		case `"summary"`:
			found.summary = member.value
		case `"lastUpdated"`:
		default:
			found.header = s.appendMember(found.header, member)
		}
		closing = member.value.to
	}
	if after, _ := s.next(closing + 1); after != 0 || !s.startsWith(found.messages, '[') {
		s.fail(errNotWhole)
	}
	found.header = append(found.header, '}')
	return found
}

// appendMember adds to an object that is not closed yet.
func (s *scanner) appendMember(object []byte, member entry) []byte {
	return s.appendValue(appendKey(object, member.key), member.value)
}

func appendKey(object []byte, key string) []byte {
	if len(object) > len("{") {
		object = append(object, ',')
	}
	return append(append(object, key...), ':')
}

type converter struct {
	*scanner
	out *bufio.Writer
	// line is used again for each line.
	line []byte
}

// writeMessage gives each call a line of its own, since a reply gains calls one by one.
func (c *converter) writeMessage(message span) {
	if !c.startsWith(message, '{') {
		c.write(c.appendValue(nil, message))
		return
	}
	var calls span
	bare := []byte("{") // what each call's line repeats of its reply
	c.line = append(c.line[:0], '{')
	for member := range c.entries(message.from) {
		if member.key == `"toolCalls"` && c.startsWith(member.value, '[') {
			calls = member.value
			continue
		}
		c.line = c.appendMember(c.line, member)
		if member.key != `"content"` && member.key != `"thoughts"` && member.key != `"tokens"` {
			bare = c.appendMember(bare, member)
		}
	}
	c.write(append(c.line, '}'))
	if calls == (span{}) {
		return
	}
	bare = append(appendKey(bare, `"toolCalls"`), '[')
	for call := range c.entries(calls.from) {
		c.line = c.appendValue(append(c.line[:0], bare...), call.value)
		c.write(append(c.line, "]}"...))
	}
}

func (c *converter) write(line []byte) {
	line = jsonv.Strict(line)
	text := unsafe.String(unsafe.SliceData(line), len(line)) // a copy would double what a large picture costs
	if text == "" || len(jsonv.Prefix(text)) != len(text) {
		c.fail(errNotWhole)
	}
	if c.err != nil {
		return
	}
	_, _ = c.out.Write(line) // the next write repeats its error
	c.fail(c.out.WriteByte('\n'))
}

// documentID reads no further than the id, and so finds it in a half-written document too.
func documentID(start io.Reader) string {
	buffered := bufio.NewReader(start)
	if _, err := buffered.ReadString('{'); err != nil { // past any byte-order mark
		return ""
	}
	members := json.NewDecoder(io.MultiReader(strings.NewReader("{"), buffered))
	_, _ = members.Token() // the brace
	for members.More() {
		key, keyErr := members.Token()
		var value json.RawMessage
		valueErr := members.Decode(&value)
		if keyErr != nil || valueErr != nil {
			break
		}
		if key == "sessionId" {
			return jsonv.Value(value).Copy()
		}
	}
	return ""
}
