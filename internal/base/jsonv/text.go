package jsonv

import (
	"strconv"
	"strings"
	"unicode/utf8"
	"unsafe"

	fastutf8 "github.com/segmentio/asm/utf8"
)

// Text is a JSON string as it stands between its quotes. Texts can be measured,
// joined and written back as JSON without ever being unescaped.
type Text string

// ValidUTF8 is utf8.ValidString, many times faster on long texts that are not all ASCII.
func ValidUTF8(s string) bool { return fastutf8.Valid(unsafe.Slice(unsafe.StringData(s), len(s))) }

// Value returns the text as a JSON string.
func (t Text) Value() Value { return Value(`"` + t + `"`) }

// Clone returns the text in memory of its own.
func (t Text) Clone() Text { return Text(strings.Clone(string(t))) }

// HasPrefix reports whether the unescaped text starts with prefix.
func (t Text) HasPrefix(prefix string) bool {
	if t == "" || t[0] != prefix[0] && !mayEscape(t, prefix[0]) {
		return false
	}
	if start := string(t[:min(len(t), len(prefix))]); !strings.Contains(start, `\`) {
		return start == prefix
	}
	head := t.Head(longestEscape * len(prefix))
	return strings.HasPrefix(head.Plain(), prefix)
}

// mayEscape reports whether a text starts with an escape that may stand for a byte.
func mayEscape(t Text, c byte) bool {
	hasShortEscape := c < ' ' || c == '"' || c == '\\' || c == '/'
	return t[0] == '\\' && (hasShortEscape || !strings.ContainsAny(string(t[1:min(len(t), 2)]), `nrt"`))
}

// HasSuffix reports whether the unescaped text ends with suffix, or that and a line feed.
func (t Text) HasSuffix(suffix string) bool {
	end := strings.TrimSuffix(string(t), `\n`)
	if end == "" {
		return false
	}
	lastEscape := end[max(len(end)-longestEscape, 0):]
	if end[len(end)-1] != suffix[len(suffix)-1] && !strings.Contains(lastEscape, `\u`) {
		return false
	}
	tail := Text(end).Tail(longestEscape * (len(suffix) + 2))
	return strings.HasSuffix(tail.Plain(), suffix)
}

// Head returns a start of at most size bytes that splits no escape or character.
func (t Text) Head(size int) Text {
	if len(t) <= size {
		return t
	}
	for size > 0 && !t.startsCharacter(size) {
		size--
	}
	return t[:size]
}

// Tail returns an end of at most size bytes that splits no escape or character.
func (t Text) Tail(size int) Text {
	at := max(len(t)-size, 0)
	for at > 0 && at < len(t) && !t.startsCharacter(at) {
		at++
	}
	return t[at:]
}

// startsCharacter errs toward no: inside a run of backslashes only its start will do.
func (t Text) startsCharacter(at int) bool {
	if t[at] == '\\' {
		lowSurrogate := at+3 < len(t) && t[at+1] == 'u' && t[at+2]|0x20 == 'd' && t[at+3]|0x20 >= 'c'
		return t[at-1] != '\\' && !lowSurrogate
	}
	recent := t[max(at-longestEscape+1, 0):at]
	return utf8.RuneStart(t[at]) && t[at-1] != '\\' && !strings.Contains(string(recent), `\u`)
}

// Join puts texts on lines of their own, leaving out the empty ones.
func Join(texts ...Text) Text {
	var j Joiner
	j.Add(texts...)
	return j.Text()
}

// Joiner is Join for texts that come one by one. It must not be copied.
type Joiner struct {
	only   Text // until there is a second, which spares most texts a copy
	joined strings.Builder
}

// Add puts texts after those so far.
func (j *Joiner) Add(texts ...Text) {
	for _, text := range texts {
		switch {
		case text == "":
		case j.only == "":
			j.only = text
		default:
			if j.joined.Len() == 0 {
				j.joined.WriteString(string(j.only))
			}
			if !strings.HasSuffix(j.joined.String(), `\n`) || strings.HasSuffix(j.joined.String(), `\\n`) {
				j.joined.WriteString(`\n`)
			}
			j.joined.WriteString(string(text))
		}
	}
}

// Text returns the texts so far. Later ones do not change it.
func (j *Joiner) Text() Text {
	if j.joined.Len() == 0 {
		return j.only
	}
	return Text(j.joined.String())
}

// WholeLines drops an unfinished last line, unless that is most of the text.
func (t Text) WholeLines() Text {
	if at := strings.LastIndex(string(t), `\n`); at > len(t)/2 && t[at-1] != '\\' {
		return t[:at]
	}
	return t
}

// FromNextLine drops the first line, unless that is most of the text.
func (t Text) FromNextLine() Text {
	if at := strings.Index(string(t), `\n`); at >= 0 && at < len(t)/2 && (at == 0 || t[at-1] != '\\') {
		return t[at+len(`\n`):]
	}
	return t
}

const gapStart, gapEnd = `\n[… `, ` bytes are over the limit for one line …]\n`

// Gap stands in a text for bytes that were too many to hold.
func Gap(bytes int64) Text { return Text(gapStart + strconv.FormatInt(bytes, 10) + gapEnd) }

// Abridged returns how many bytes the text's Gap stands for, or 0 if it has none.
func (t Text) Abridged() int64 {
	before, _, found := strings.Cut(string(t.Head(64<<10)), gapEnd)
	if !found {
		return 0
	}
	count := Value(before[strings.LastIndexByte(before, ' ')+1:])
	return max(count.Int(), 0)
}
