package search

import (
	"flag"
	"go/scanner"
	"go/token"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite vocabulary.txt")

// The sieve would miss a hit on a word that acpfs writes and the vocabulary lacks.
func TestVocabularyHasEveryWordThatPagesMayAdd(t *testing.T) {
	words := map[string]bool{"kib": true, "mib": true, "gib": true, "tib": true, "turns": true} // from go-humanize
	for _, pattern := range []string{"../markdown", "../event", "../jsonv", "../store", "../store/*", "../transcript", "../../pages"} {
		files, _ := filepath.Glob(pattern + "/*.go")
		if len(files) == 0 {
			t.Fatalf("no sources in %s", pattern)
		}
		for _, file := range files {
			if !strings.HasSuffix(file, "_test.go") && !strings.Contains(file, "storetest") {
				addWords(t, words, file)
			}
		}
	}
	want := strings.Join(slices.Sorted(maps.Keys(words)), "\n") + "\n"
	if *update {
		if err := os.WriteFile("vocabulary.txt", []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if vocabulary != want {
		t.Error("vocabulary.txt is out of date: run go test ./internal/search -update")
	}
}

func addWords(t *testing.T, words map[string]bool, file string) {
	source, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile(file, -1, len(source)), source, nil, 0)
	for _, kind, literal := s.Scan(); kind != token.EOF; _, kind, literal = s.Scan() {
		text, err := strconv.Unquote(literal)
		if kind != token.STRING || err != nil || strings.HasPrefix(text, "acpfs/") || strings.HasPrefix(text, "github.com/") {
			continue
		}
		text = strings.ToLower(strings.NewReplacer(`\n`, " ", "%s", " ", "%d", " ", "%q", " ").Replace(text))
		for _, word := range strings.FieldsFunc(text, func(r rune) bool { return !isWordByte(r) }) {
			if len(word) >= shortestWord {
				words[word] = true
			}
		}
	}
}
