package acp

import (
	"strconv"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
)

// Folder leaves out tool output that a newer update of the same call replaces. Some
// agents send a command's whole output again in every update, so that a log grows
// with the square of it. The rules are acpmux's own, applied newest first:
//
//  1. A prompt or the start of a turn clears all state, as ids may be used again.
//  2. An update that carries only output loses its content if a newer one has content.
//  3. If it then says nothing new and ends nothing, it is provisional: it goes as soon
//     as an older record of the call comes. The oldest stays, to give the start time.
//     A piece of output says something new unless a newer update has the whole.
//  4. Any other update stays. The call's start stays, and clears the call's state.
//  5. A stub supersedes nothing.
type Folder struct {
	calls map[event.CallKey]*foldedCall
	// ProvisionalBytes and ProvisionalRecords count what may yet go.
	ProvisionalBytes, ProvisionalRecords int
}

// fields is a set of an update's fields. Only two can be superseded, so the rest are one.
type fields uint8

const (
	statusField fields = 1 << iota
	contentField
	otherField
	// wholeOutput is no field. It marks an update that has all the output so far.
	wholeOutput
)

type foldedCall struct {
	fields      fields // of the newer updates
	provisional Entry
}

// Entry is a record on a page: the Index-th that was added, of Size bytes.
type Entry struct{ Index, Size int }

// Step is what Examine found, for Commit to apply unless the record becomes a stub.
type Step struct {
	// Line is the record as the page should have it.
	Line jsonv.Value

	key           event.CallKey
	kind          event.Kind // Call or Update, or 0 for a record that is neither
	fields        fields
	isProvisional bool
}

// Examine takes the next older record. One that the page leaves out is only checked for
// whether it clears state.
func (f *Folder) Examine(record *event.Record, isDelivered bool) Step {
	step := Step{Line: record.Line}
	kind := record.Native.Kind
	call := callIn(record)
	switch {
	case record.Native.Dir == "mux" && (kind == "user_message" || kind == "turn_started"):
		*f = Folder{}
	case call == nil: // there is nothing to fold
	case kind == "tool_call" && !isDelivered:
		f.forget(call.CallKey())
	case kind == "tool_call":
		step.key = call.CallKey()
		step.kind = event.Call
	case kind == "tool_call_update" && isDelivered:
		step.key = call.CallKey()
		step.kind = event.Update
		f.examineUpdate(&step, record, call)
	}
	return step
}

func (f *Folder) examineUpdate(step *Step, record *event.Record, call *event.Event) {
	params := record.Native.Params
	var content jsonv.Value
	step.fields, content = fieldsOf(params.Get("update"))
	if call.Change == event.ReplaceOutput && call.Text != "" {
		step.fields |= wholeOutput
	}
	newer := f.calls[step.key]
	if newer == nil || !isOutputOnly(step.fields, content, params) {
		return
	}
	isOnlyCopy := call.Change == event.AppendOutput && newer.fields&wholeOutput == 0
	saysNothingNew := step.fields&^newer.fields&^wholeOutput == 0 && !isOnlyCopy
	// Damage before the record is marked on its line, so such a record must stay.
	marksDamage := record.Events[0].Topic == event.Damage
	step.isProvisional = saysNothingNew && !call.Status.Ended() && !marksDamage
	if step.fields&newer.fields&contentField != 0 {
		step.Line = withoutContent(record, len(content))
	}
}

func isOutputOnly(set fields, content, params jsonv.Value) bool {
	if set&otherField != 0 {
		return false
	}
	isText := content == "" || isAllText(content)
	return isText && hasOnlyOwner(params.Get("_meta"))
}

// withoutContent returns an update's line with only the size of its content.
func withoutContent(record *event.Record, size int) jsonv.Value {
	params := record.Native.Params
	update := params.Get("update")
	meta := update.Get("_meta")
	acpmux := meta.Get("acpmux").With("supersededContent", jsonv.Value(strconv.Itoa(size)))
	update = update.With("content", "").With("_meta", meta.With("acpmux", acpmux))
	msg := record.Line.Get("msg").With("params", params.With("update", update))
	return record.Line.With("msg", msg)
}

// fieldsOf skips what names the call, and what no reader folds.
func fieldsOf(update jsonv.Value) (set fields, content jsonv.Value) {
	for key, value := range update.Members() {
		switch key {
		case "toolCallId", "sessionUpdate": // they name the call
		case "status":
			set |= statusField
		case "content":
			set |= contentField
			content = value
		case "_meta":
			for name, inner := range value.Members() {
				isFoldMark := name == "acpmux" && hasOnly(inner, "supersededContent")
				if name != "terminal_output_delta" && !isFoldMark {
					set |= otherField
				}
			}
		default:
			set |= otherField
		}
	}
	return set, content
}

func hasOnly(object jsonv.Value, only jsonv.Text) bool {
	for key := range object.Members() {
		if key != only {
			return false
		}
	}
	return object.IsObject()
}

func hasOnlyOwner(meta jsonv.Value) bool {
	if meta == "" {
		return true
	}
	acpmux := meta.Get("acpmux")
	return hasOnly(meta, "acpmux") && hasOnly(acpmux, "subagent") && !acpmux.IsEmpty()
}

func isAllText(content jsonv.Value) bool {
	for block := range content.Items() {
		kind := block.Get("type")
		if kind == `"content"` {
			kind = block.Get("content", "type")
		}
		if kind != `"text"` {
			return false
		}
	}
	return content == jsonv.Null || content.IsArray()
}

// Commit applies a step whose record has become an entry of the page. It returns the
// provisional entry that can now go, if there is one.
func (f *Folder) Commit(step Step, entry Entry) (dropped Entry, drops bool) {
	if step.kind == 0 {
		return Entry{}, false
	}
	newer := f.forget(step.key)
	if step.kind == event.Update {
		call := &foldedCall{fields: newer.fields | step.fields}
		if step.isProvisional {
			call.provisional = entry
			f.ProvisionalBytes += entry.Size
			f.ProvisionalRecords++
		}
		if f.calls == nil {
			f.calls = map[event.CallKey]*foldedCall{}
		}
		f.calls[step.key] = call
	}
	return newer.provisional, newer.provisional.Size > 0
}

// forget clears a call's state, and returns what it was.
func (f *Folder) forget(key event.CallKey) foldedCall {
	call := f.calls[key]
	if call == nil {
		return foldedCall{}
	}
	delete(f.calls, key)
	if call.provisional.Size > 0 {
		f.ProvisionalBytes -= call.provisional.Size
		f.ProvisionalRecords--
	}
	return *call
}
