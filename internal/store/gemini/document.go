package gemini

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"strings"
	"sync/atomic"
	"time"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/log/ndjson"
	"acpfs/safeopen"
)

// document is a session of an old release, which empties the file and writes it again at
// every step. It is read as the lines that a newer release would have appended.
type document struct {
	file ndjson.File
	// lastWhole is the last state that lines were made from.
	lastWhole atomic.Pointer[safeopen.Stamp]
}

var errNotWhole = errors.New("it is not one whole JSON document: Gemini CLI is rewriting it, or it was cut short")

func (d *document) Path() string { return d.file.Path() }

func (d *document) Basis() ndjson.Basis { return ndjson.BasisOf(d.file) }

// Open answers with the last whole state while the file is being written. The engine
// still has that state's lines, so readers notice nothing.
func (d *document) Open() (ndjson.Original, error) {
	const longestWrite = time.Minute
	file, err := d.file.Open()
	if err != nil {
		return nil, err
	}
	state := &documentState{document: d, file: file, stamp: file.Stamp}
	last := d.lastWhole.Load()
	if last == nil || *last == file.Stamp {
		return state, nil
	}
	_, err = state.read()
	isRecent := time.Since(time.Unix(0, file.Stamp.Modified)) < longestWrite
	if err != nil && isRecent {
		state.stamp = *last
	}
	return state, nil
}

// documentState is a document at one moment.
type documentState struct {
	document *document
	file     *safeopen.File
	stamp    safeopen.Stamp
	whole    jsonv.Value
}

func (s *documentState) Stamp() ndjson.Stamp { return ndjson.Stamp{File: s.stamp} }

func (s *documentState) Close() { s.file.Close() }

func (s *documentState) read() (jsonv.Value, error) {
	if s.whole != "" {
		return s.whole, nil
	}
	text, err := s.file.ReadAll(ndjson.MaxWholeLine)
	if err != nil {
		return "", err
	}
	whole, isObject := jsonv.Object(strings.TrimPrefix(text, byteOrderMark))
	if !isObject || !whole.Get("messages").IsArray() {
		return "", errNotWhole
	}
	s.whole = whole
	return whole, nil
}

// WriteLines keeps what changes out of earlier lines, so that a step of the session is an append.
func (s *documentState) WriteLines(w io.Writer) error {
	whole, err := s.read()
	if err != nil {
		return err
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
	s.document.lastWhole.Store(&s.stamp)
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
