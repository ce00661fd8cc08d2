package opencode

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/store"
)

// export is the origin of what `opencode export` prints: {"info": …, "messages": […]}.
// Only one message is in memory at a time.
type export struct{ file store.LogFile }

var errNotExport = errors.New("it is not an export of OpenCode's")

// read calls use with a decoder that is about to read the value of one of the document's keys.
func (e *export) read(key string, use func(*json.Decoder) error) error {
	file, err := e.file.Open()
	if err != nil {
		return err
	}
	defer file.Close()
	// Some releases print "Exporting session: …" first, and an editor may add a byte-order mark.
	const mostPreface = 256
	start, err := io.ReadAll(io.NewSectionReader(file, 0, mostPreface))
	opening := strings.IndexByte(string(start), '{')
	if opening < 0 {
		return cmp.Or(err, errNotExport)
	}
	document := json.NewDecoder(io.NewSectionReader(file, int64(opening), file.Stamp.Size))
	if err := seekMember(document, key); err != nil {
		return fmt.Errorf("%s: %w", e.file.Path(), err)
	}
	return use(document)
}

func seekMember(document *json.Decoder, key string) error {
	_, err := document.Token()
	for err == nil && document.More() {
		var name json.Token
		if name, err = document.Token(); name == key {
			return nil
		}
		if err == nil {
			err = document.Decode(new(json.RawMessage))
		}
	}
	return cmp.Or(err, errNotExport)
}

func nextObject(document *json.Decoder) (jsonv.Value, error) {
	var text json.RawMessage
	err := document.Decode(&text)
	return objectOf(string(text)), err
}

func (e *export) headers(which selection) ([]header, error) {
	var info jsonv.Value
	err := e.read("info", func(document *json.Decoder) (err error) {
		info, err = nextObject(document)
		return err
	})
	h := headerOfObject(info.Get("id").Copy(), info)
	if err != nil || which.parent != "" || which.id != "" && which.id != h.id {
		return nil, err
	}
	return []header{h}, nil
}

// messages shows the place where a document is cut short or damaged, after what precedes it.
func (e *export) messages(string) iter.Seq2[message, error] {
	return func(yield func(message, error) bool) {
		err := e.read("messages", func(document *json.Decoder) error {
			_, err := document.Token()
			for err == nil && document.More() {
				var item jsonv.Value
				if item, err = nextObject(document); err == nil && !yield(exportedMessage(item), nil) {
					return nil
				}
			}
			var syntax *json.SyntaxError
			if errors.As(err, &syntax) || errors.Is(err, io.ErrUnexpectedEOF) {
				damage := objectOf("the rest of the export cannot be read: " + err.Error())
				yield(message{parts: []part{{data: damage}}}, nil)
				return nil
			}
			return err
		})
		if err != nil {
			yield(message{}, err)
		}
	}
}

func exportedMessage(item jsonv.Value) message {
	info := item.Get("info")
	m := message{id: info.Get("id").Copy(), created: event.TimeOf(info.Get("time", "created")), fields: fieldsOf(info)}
	if !info.IsObject() {
		m.parts = []part{{data: item}} // so that it shows, as unrecognised
	}
	for data := range item.Get("parts").Items() {
		m.parts = append(m.parts, part{data: withoutIDs(data)})
	}
	return m
}

func (e *export) outline(at look, _ store.Outline) (store.Outline, error) {
	return wholeOutline{at, e}, nil
}

// revision has no time, as nothing in an export is on its way.
func (e *export) revision(string) (revision, error) {
	file, err := e.file.Open()
	if err != nil {
		return revision{}, err
	}
	defer file.Close()
	return revision{digest: fmt.Sprint(file.Stamp)}, nil
}

func (e *export) activity(id string) (activity, error) {
	for _, err := range e.messages(id) {
		return activity{hasMessages: err == nil}, err
	}
	return activity{}, nil
}

func (e *export) paths(string) []string { return e.everyFile() }

func (e *export) everyFile() []string { return []string{e.file.Name} }

func (e *export) holdsCredentials() bool { return false }
