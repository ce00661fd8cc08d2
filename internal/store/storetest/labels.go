package storetest

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"

	"acpfs/internal/decode"
	"acpfs/internal/event"
	"acpfs/internal/jsonv"
	"acpfs/internal/markdown"
	"acpfs/internal/needle"
	"acpfs/internal/plaintext"
	"acpfs/internal/store"
	"acpfs/internal/transcript"
)

// A search rules out pages by the words of the raw log. These checks are the reverse of
// conservation: no word may come from nowhere.

// checkDecoderLabels checks that each word of an event is in its line, or is declared.
func checkDecoderLabels(t *testing.T, log store.Log) {
	whole, err := log.Transcript()
	must(t, err)
	for record, err := range whole.Records(transcript.Scan{Span: whole.All()}) {
		must(t, err)
		hints := slices.Concat(whole.Format.Borrowers, whole.Format.Echoes, whole.Format.Joins)
		if needle.HoldsAny(string(record.Line), hints) {
			continue
		}
		logged := plain(jsonv.Text(record.Line))
		logged += plain(jsonv.Text(logged)) // JSON may hold JSON in a string
		var undeclared []string
		for word := range wordsButNumbers(textsOf(record.Events)) {
			if !strings.Contains(logged, word) && !whole.Format.MayLabel(word, false) {
				undeclared = append(undeclared, word)
			}
		}
		if undeclared != nil {
			t.Errorf("%s, record %d: add %q to the format's Labels, or a word of the line to its Borrowers or Joins",
				whole.Heading, record.Position, undeclared)
		}
	}
}

var (
	headerOrFooter = regexp.MustCompile(`(?s)\A.*?\n\n.*?\n|\n---\n\n[^\n]*\n\z`)
	timeOrCutWord  = regexp.MustCompile(`\d\d:\d\d:\d\dZ|\S*…|…\]?\n\S*`)
	nonWord        = regexp.MustCompile(`[^\pL\pN_]+`)
)

// checkRendererLabels checks that each word of a page is in an event, or is a label.
func checkRendererLabels(t *testing.T, tree *Tree, session string, log store.Log) {
	whole, err := log.Transcript()
	must(t, err)
	known := strings.Join(markdown.CommonLabels, "\n") + whole.Dir
	var chunks string
	for record, err := range whole.Records(transcript.Scan{Span: whole.All()}) {
		must(t, err)
		known += textsOf(record.Events)
		for _, e := range record.Events {
			chunks += plain(e.Text)
			known += rareLabelsOf(&e)
		}
	}
	known += chunks
	undeclared := map[string]bool{}
	for _, page := range tree.files("sessions/" + session + "/" + whole.Dir + "pages") {
		body := headerOrFooter.ReplaceAllString(tree.Read(page), "")
		body = nonWord.ReplaceAllString(timeOrCutWord.ReplaceAllString(body, " "), " ")
		for word := range wordsButNumbers(body) {
			if !strings.Contains(known, word) {
				undeclared[word] = true
			}
		}
	}
	if len(undeclared) > 0 {
		words := slices.Sorted(maps.Keys(undeclared))
		t.Errorf("%s: add %q to the labels or texts in markdown/labels.go", whole.Heading, words)
	}
}

// rareLabelsOf returns the words of those that an event is known to bring.
func rareLabelsOf(e *event.Event) string {
	brought := markdown.WithRareLabels(e)
	var words strings.Builder
	for _, word := range nonWord.Split(strings.Join(markdown.RareLabels, " "), -1) {
		if strings.Contains(brought, word) {
			words.WriteString(word + "\n")
		}
	}
	return words.String()
}

func plain(text jsonv.Text) string { return plaintext.Clean(text.Plain()) }

func textsOf(events []event.Event) string {
	var all strings.Builder
	for i := range events {
		for _, text := range markdown.AppendTexts(nil, &events[i]) {
			all.WriteString(plain(text) + "\n")
		}
	}
	return all.String()
}

func wordsButNumbers(text string) map[string]bool {
	words := map[string]bool{}
	for word := range decode.Words(text) {
		isSigns := !strings.ContainsFunc(word, unicode.IsNumber) && len(word) >= needle.Shortest
		if strings.ContainsFunc(word, unicode.IsLetter) || isSigns {
			words[word] = true
		}
	}
	return words
}
