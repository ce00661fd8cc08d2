package gemini

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/store"
	"acpfs/safeopen"
)

var errNotWhole = errors.New("it is not one whole JSON document: Gemini CLI is rewriting it, or it was cut short")

// convertDocument reads a session of an old release, which writes the whole file again at every step.
// It makes the lines that a newer release would have appended. What a step changes, such as
// lastUpdated, is kept out of the earlier lines, so that the step only adds lines.
func convertDocument(w io.Writer, file *safeopen.File) error {
	text, err := file.ReadAll(store.MaxWholeLine)
	if err != nil {
		return err
	}
	whole, isObject := jsonv.Object(strings.TrimPrefix(text, store.ByteOrderMark))
	if !isObject || !whole.Get("messages").IsArray() {
		return errNotWhole
	}
	lines := []jsonv.Value{whole.With("messages", "").With("lastUpdated", "").With("summary", "")}
	for message := range whole.Get("messages").Items() {
		lines = append(lines, linesOf(message)...)
	}
	if summary := whole.Get("summary"); summary != "" {
		lines = append(lines, `{"$set":{"summary":`+summary+`}}`)
	}
	var compact bytes.Buffer
	for _, line := range lines {
		compact.Reset()
		if err := json.Compact(&compact, jsonv.Strict([]byte(unindented(line)))); err != nil {
			return err
		}
		compact.WriteByte('\n')
		if _, err := w.Write(compact.Bytes()); err != nil {
			return err
		}
	}
	return nil
}

// unindented puts a value on one line. JSON has line ends and tabs only between its tokens.
func unindented(value jsonv.Value) string {
	text := strings.ReplaceAll(string(value), "\n", " ")
	text = strings.ReplaceAll(text, "\r", " ")
	return strings.ReplaceAll(text, "\t", " ")
}

// linesOf gives each call a line of its own, since a reply gains calls one by one.
func linesOf(message jsonv.Value) []jsonv.Value {
	if !message.Get("toolCalls").IsArray() {
		return []jsonv.Value{message}
	}
	reply := message.With("toolCalls", "")
	bare := reply.With("content", "").With("thoughts", "").With("tokens", "")
	lines := []jsonv.Value{reply}
	for call := range message.Get("toolCalls").Items() {
		lines = append(lines, bare.With("toolCalls", "["+call+"]"))
	}
	return lines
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
