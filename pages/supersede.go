package pages

import (
	"slices"
	"strconv"

	"acpfs/internal/event"
	"acpfs/internal/jsonv"
)

// folder leaves out tool output that a newer update of the same call replaces. Some
// agents send a command's whole output again in every update, so that a log grows
// with the square of it. The rules are acpmux's own, applied newest first:
//
//  1. A prompt or the start of a turn clears all state, as ids may be used again.
//  2. An update that carries only output loses its content if a newer one has content.
//  3. If it then says nothing new and ends nothing, it is provisional: it goes as soon
//     as an older record of the call comes. The oldest stays, to give the start time.
//  4. Any other update stays. The call's start stays, and clears the call's state.
//  5. A stub supersedes nothing.
type folder struct {
	calls                                map[event.CallKey]*foldedCall
	provisionalBytes, provisionalRecords int
}

// fields is a set of an update's fields. Only two can be superseded, so the rest are one.
type fields uint8

const (
	statusField fields = 1 << iota
	contentField
	otherField
)

type foldedCall struct {
	fields      fields // of the newer updates
	provisional provisional
}

type provisional struct{ index, size int }

// foldStep is what examine found, for commit to apply unless the record becomes a stub.
type foldStep struct {
	line        jsonv.Value
	key         event.CallKey
	kind        event.Kind // Call or Update, or 0 for a record that is neither
	fields      fields
	provisional bool
}

// examine returns the record as the page should have it. A record that the page leaves
// out is only checked for whether it clears state.
func (f *folder) examine(record *event.Record, delivered bool) foldStep {
	step := foldStep{line: record.Line}
	kind := record.Native.Kind
	at := slices.IndexFunc(record.Events, func(e event.Event) bool { return e.Kind == event.Call || e.Kind == event.Update })
	switch {
	case record.Native.Dir == "mux" && (kind == "user_message" || kind == "turn_started"):
		*f = folder{}
	case at < 0:
	case kind == "tool_call":
		step.key, step.kind = record.Events[at].CallKey(), event.Call
		if !delivered {
			f.forget(step.key)
			step.kind = 0
		}
	case kind == "tool_call_update" && delivered:
		step.key, step.kind = record.Events[at].CallKey(), event.Update
		f.examineUpdate(&step, record, record.Events[at].Status)
	}
	return step
}

func (f *folder) examineUpdate(step *foldStep, record *event.Record, status event.Status) {
	params := record.Native.Params
	update := params.Get("update")
	var content jsonv.Value
	step.fields, content = fieldsOf(update)
	newer := f.calls[step.key]
	if newer == nil || step.fields&otherField != 0 || content != "" && !isAllText(content) || !hasOnlyOwner(params.Get("_meta")) {
		return
	}
	// Damage before the record is marked on its line, so such a record must stay.
	step.provisional = step.fields&^newer.fields == 0 && !status.Ended() && record.Events[0].Topic != event.Damage
	if step.fields&newer.fields&contentField != 0 {
		meta := update.Get("_meta")
		meta = meta.With("acpmux", meta.Get("acpmux").With("supersededContent", jsonv.Value(strconv.Itoa(len(content)))))
		params = params.With("update", update.With("content", "").With("_meta", meta))
		step.line = record.Line.With("msg", record.Line.Get("msg").With("params", params))
	}
}

// fieldsOf skips what names the call, and what no reader folds.
func fieldsOf(update jsonv.Value) (set fields, content jsonv.Value) {
	for key, value := range update.Members() {
		switch key {
		case "toolCallId", "sessionUpdate":
		case "status":
			set |= statusField
		case "content":
			set, content = set|contentField, value
		case "_meta":
			for name, inner := range value.Members() {
				if name != "terminal_output_delta" && (name != "acpmux" || !hasOnly(inner, "supersededContent")) {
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
	return meta == "" || hasOnly(meta, "acpmux") && hasOnly(meta.Get("acpmux"), "subagent") && !meta.Get("acpmux").IsEmpty()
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

// commit applies a step whose record is the draft's index-th, of size bytes. It returns
// the provisional record that can now go, if there is one.
func (f *folder) commit(step foldStep, index, size int) (dropped provisional, ok bool) {
	if step.kind == 0 {
		return dropped, false
	}
	call := &foldedCall{}
	if newer := f.forget(step.key); newer != nil {
		call.fields, dropped = newer.fields, newer.provisional
	}
	if step.kind == event.Update {
		call.fields |= step.fields
		if step.provisional {
			call.provisional = provisional{index, size}
			f.provisionalBytes, f.provisionalRecords = f.provisionalBytes+size, f.provisionalRecords+1
		}
		if f.calls == nil {
			f.calls = map[event.CallKey]*foldedCall{}
		}
		f.calls[step.key] = call
	}
	return dropped, dropped.size > 0
}

func (f *folder) forget(key event.CallKey) *foldedCall {
	call := f.calls[key]
	if delete(f.calls, key); call != nil && call.provisional.size > 0 {
		f.provisionalBytes, f.provisionalRecords = f.provisionalBytes-call.provisional.size, f.provisionalRecords-1
	}
	return call
}
