package whole

import (
	"reflect"
	"strings"
	"testing"

	"acpfs/internal/event"
	"acpfs/internal/log/transcript"
)

// plant puts a secret in every text that a value holds, at any depth. Each secret ends in the path of
// its field, so that a leak says where it came from.
func plant(value reflect.Value, path string) {
	switch value.Kind() {
	case reflect.String:
		value.SetString("ghp" + "_" + strings.Repeat("Q7", 10) + path)
	case reflect.Slice:
		value.Set(reflect.MakeSlice(value.Type(), 1, 1))
		plant(value.Index(0), path)
	case reflect.Pointer:
		value.Set(reflect.New(value.Type().Elem()))
		plant(value.Elem(), path)
	case reflect.Struct:
		for field, inner := range value.Fields() {
			if field.IsExported() {
				plant(inner, path+"_"+field.Name)
			}
		}
	}
}

// plantedEvents returns an event of a kind in each state that changes what is shown of it.
func plantedEvents(kind event.Kind) []event.Event {
	var planted event.Event
	plant(reflect.ValueOf(&planted).Elem(), "")
	planted.Kind = kind
	planted.Owner = "" // or it would be a subagent's, and not shown
	planted.Change = event.ReplaceOutput
	planted.Exit = event.Exit{Code: 1, Known: true}

	var events []event.Event
	for _, topic := range []event.Topic{planted.Topic, event.Error, event.Remark, event.AgentNews, event.UserCommand} {
		planted.Topic = topic
		events = append(events, planted)
	}
	for field := range reflect.TypeFor[event.Event]().Fields() {
		if field.IsExported() && field.Type.Kind() == reflect.Bool {
			flagged := planted
			reflect.ValueOf(&flagged).Elem().FieldByIndex(field.Index).SetBool(true)
			events = append(events, flagged)
		}
	}
	return events
}

func chatOf(t *testing.T, style chatStyle, e event.Event) string {
	t.Helper()
	emptyLog := transcript.NewEngine(transcript.DefaultBudgets).Snapshot(nil, transcript.Shape{})
	section := style.newSection(emptyLog, transcript.Span{})
	newTurn := event.Event{Kind: event.TurnStart, Resets: true} // so no older section is asked for a call
	section.add(&event.Record{Events: []event.Event{newTurn, e}})
	text, err := section.appendTo(nil)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestNoFieldOfAnyEventIsSharedUnmasked(t *testing.T) {
	var unmasked strings.Builder
	const moreThanAllKinds = 32
	for kind := range event.Kind(moreThanAllKinds) {
		for _, e := range plantedEvents(kind) {
			unmasked.WriteString(chatOf(t, chatStyle{}, e))
			if shared := chatOf(t, chatStyle{isMasked: true}, e); strings.Contains(shared, "Q7") {
				t.Errorf("an event of kind %d is shared as %s", kind, shared)
			}
		}
	}
	for _, field := range []string{"Title", "Subject", "Text", "Body\n", "Attachments_Name"} {
		if !strings.Contains(unmasked.String(), "Q7_"+field) {
			t.Errorf("chat.md never shows %q, so its masking is not tested", field)
		}
	}
}
