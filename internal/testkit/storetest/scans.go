package storetest

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"acpfs/internal/event"
	"acpfs/internal/log/decode"
	"acpfs/internal/log/transcript"
	"acpfs/internal/store"
	"acpfs/internal/view/changes"
	"acpfs/safeopen"
	"acpfs/trajectories"
)

// logsOf returns a session's log and its agents', for the checks that look below the tree.
func logsOf(t *testing.T, kind store.Kind, dir, id string) []*store.Log {
	var logs []*store.Log
	sessions, err := kind.Open(safeopen.Root(dir), newEngine()).Find(id, func() {})
	must(t, err)
	for _, session := range sessions {
		logs = append(logs, &session.Log)
		agents, err := trajectories.All(session)
		must(t, err)
		for _, agent := range agents {
			logs = append(logs, &agent.Log)
		}
	}
	return logs
}

// checkScans checks that a format is pure, which the tree shows only in part.
func checkScans(t *testing.T, log *store.Log) {
	whole, err := log.Transcript()
	must(t, err)
	forward := decodeAll(t, whole, transcript.Forward)
	backward := decodeAll(t, whole, transcript.Backward)
	slices.Reverse(backward)
	if !slices.Equal(forward, backward) {
		t.Errorf("%s: the records differ by direction:\n%s\n\n%s",
			whole.Heading, strings.Join(forward, "\n"), strings.Join(backward, "\n"))
	}
	checkHints(t, whole, whole.Format.Processes)
	checkHints(t, whole, whole.Format.Usage)
	checkHints(t, whole, whole.Format.Titles)
	checkEditHints(t, whole)
}

// checkEditHints checks that changes.diff is the same when every line is decoded.
func checkEditHints(t *testing.T, whole *transcript.Transcript) {
	patchOf := func(shape transcript.Shape) string {
		log := whole.Engine().Snapshot(whole.Sources(whole.All()), shape)
		parts, err := changes.Patch("/", []*transcript.Transcript{log})
		must(t, err)
		var patch []byte
		for _, part := range parts {
			patch, err = part.Append(patch)
			must(t, err)
		}
		return string(patch)
	}
	unhinted := whole.Shape
	unhinted.Format.Edits.Hints = nil
	got := patchOf(whole.Shape)
	want := patchOf(unhinted)
	if got != want {
		t.Errorf("%s: the hints change the patch at %s", whole.Heading, firstDifference(got, want))
	}
}

func decodeAll(t *testing.T, whole *transcript.Transcript, direction transcript.Direction) []string {
	var records []string
	for record, err := range whole.Records(transcript.Scan{Span: whole.All(), Direction: direction}) {
		must(t, err)
		events, err := json.Marshal(append([]event.Event{}, record.Events...)) // none may be nil or empty
		must(t, err)
		records = append(records, fmt.Sprint(record.Position, record.At, string(events)))
	}
	return records
}

// checkHints checks that a filtered scan finds what an unfiltered one does.
func checkHints[Fact any](t *testing.T, whole *transcript.Transcript, extractor *decode.Extractor[Fact]) {
	if extractor == nil {
		return
	}
	filtered, err := transcript.Extract(whole, extractor, whole.All())
	must(t, err)
	unfiltered, err := transcript.Extract(whole, &decode.Extractor[Fact]{Extract: extractor.Extract}, whole.All())
	must(t, err)
	if !reflect.DeepEqual(filtered, unfiltered) {
		t.Errorf("%s: the hints hide facts:\n got %+v\nwant %+v", whole.Heading, filtered, unfiltered)
	}
}
