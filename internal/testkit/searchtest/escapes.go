package searchtest

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// Respell rewrites the logs below dir with escapes that JSON allows but does not need.
func Respell(random *rand.Rand, dir string) error {
	return filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		isLog := slices.Contains([]string{".jsonl", ".ndjson"}, filepath.Ext(path))
		if err != nil || !isLog || !entry.Type().IsRegular() {
			return err
		}
		log, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		respelled := jsonString.ReplaceAllStringFunc(string(log), func(text string) string {
			return respell(random, text)
		})
		return os.WriteFile(path, []byte(respelled), 0o600)
	})
}

var jsonString = regexp.MustCompile(`"(?:[^"\\\n]|\\.)*"`)

// respell changes one text in three. A string without a space or slash may be a key or a type, and stays.
func respell(random *rand.Rand, quoted string) string {
	if !strings.ContainsAny(quoted, " /") || random.IntN(3) > 0 {
		return quoted
	}
	onlySlashes := random.IntN(3) == 0
	var text strings.Builder
	for rest := quoted; rest != ""; {
		character, size := utf8.DecodeRuneInString(rest)
		switch {
		case character == '\\':
			size = len(`\n`)
			if rest[1] == 'u' {
				size = min(len(rest), len(`\u0000`))
			}
			text.WriteString(rest[:size])
		case character == '/':
			text.WriteString(`\/`)
		case character == '"' || onlySlashes || random.IntN(8) > 0:
			text.WriteString(rest[:size])
		default:
			for _, unit := range utf16.AppendRune(nil, character) {
				fmt.Fprintf(&text, pick(random, []string{`\u%04x`, `\u%04X`}), unit)
			}
		}
		rest = rest[size:]
	}
	return text.String()
}
