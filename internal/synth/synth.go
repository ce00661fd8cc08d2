// Package synth writes seeded stores in the agents' own formats, for the demo, the tests
// and the benchmark. The same seed gives the same bytes.
//
// Its writers panic if the disk fails them, as their callers can do nothing else.
package synth

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"time"

	"acpfs/internal/base/jsonv"
)

// Source is a stream of made-up text, ids and times.
type Source struct {
	*rand.Rand
	// Now is the time of the last record.
	Now time.Time
	// Lifelike adds what real logs have and a reader of the demo does not need: odd lines of
	// output, and Claude Code's progress lines.
	Lifelike bool
}

// New returns the source for a seed.
func New(seed uint64) *Source {
	return &Source{Rand: rand.New(rand.NewPCG(seed, 1)), Now: time.Date(2026, 3, 14, 9, 12, 0, 0, time.UTC)}
}

// Tick moves the clock on by a few seconds at most, and returns the new time.
func (s *Source) Tick() time.Time {
	s.Now = s.Now.Add(time.Duration(200+s.IntN(4000)) * time.Millisecond)
	return s.Now
}

// Timestamp moves the clock on, and returns it as most logs write a time.
func (s *Source) Timestamp() string { return s.Tick().Format("2006-01-02T15:04:05.000Z") }

// UUID returns a version 4 UUID.
func (s *Source) UUID() string {
	return fmt.Sprintf("%08x-%04x-4%03x-8%03x-%012x", s.Uint32(),
		s.IntN(1<<16), s.IntN(1<<12), s.IntN(1<<12), s.Int64N(1<<48))
}

// TimeUUID returns a version 7 UUID for the present moment.
func (s *Source) TimeUUID() string {
	ms := s.Tick().UnixMilli()
	return fmt.Sprintf("%08x-%04x-7%s", ms>>16, ms&0xffff, s.UUID()[15:])
}

var words = strings.Fields(`the a of to and in is that for it with as on this be by not are from at or an we should
	tide table station offset zone clock harbour almanac moon rise height chart print label build test value
	handler request buffer parser cursor window record cache branch commit module package function returns
	because before after every first never already instead without between naïve café → ✓`)

// Words returns prose of about size bytes.
func (s *Source) Words(size int) string {
	var text strings.Builder
	for text.Len() < size {
		text.WriteString(words[s.IntN(len(words))])
		if s.IntN(12) == 0 {
			text.WriteString(".")
		}
		text.WriteByte(' ')
	}
	return strings.TrimSpace(text.String())
}

// Code returns about size bytes of what commands print and files hold.
func (s *Source) Code(size int) string {
	var text []byte
	for len(text) < size {
		name, other := words[24+s.IntN(30)], words[24+s.IntN(30)]
		if s.Lifelike && s.IntN(5) == 0 {
			text = append(text, s.lifelikeLine(name)...)
			continue
		}
		switch s.IntN(6) {
		case 0:
			text = fmt.Appendf(text, "ok  \talmanac/%s/%s\t%.3fs\n", name, other, s.Float64())
		case 1:
			text = fmt.Appendf(text, "\tif err := %s.Load(%q); err != nil {\n", name, other)
		case 2:
			text = fmt.Appendf(text, "\t\treturn fmt.Errorf(\"%s %%d: %%w\", %s, err)\n\t}\n", name, other)
		case 3:
			text = fmt.Appendf(text, "// %s\n", s.Words(60))
		default:
			text = fmt.Appendf(text, "%s/%s.go:%d:%d: %s\n", name, other, s.IntN(900), s.IntN(80), s.Words(30))
		}
	}
	return string(text)
}

// Quote returns text as a JSON string.
func Quote(text string) string { return string(jsonv.Escape(text).Value()) }

// Log is a file that lines are appended to.
type Log struct {
	Path string
	Size int64
	file *os.File
	out  *bufio.Writer
}

// NewLog opens the file at path for appending, and makes the directories above it.
func NewLog(path string) *Log {
	Must(os.MkdirAll(filepath.Dir(path), 0o700))
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	Must(err)
	return &Log{Path: path, file: file, out: bufio.NewWriterSize(file, 64<<10)}
}

// Raw appends bytes as they are.
func (l *Log) Raw(text string) {
	_, err := l.out.WriteString(text)
	Must(err)
	l.Size += int64(len(text))
}

// Line appends a formatted line.
func (l *Log) Line(format string, args ...any) { l.Raw(fmt.Sprintf(format, args...) + "\n") }

// Flush makes what has been appended visible.
func (l *Log) Flush() { Must(l.out.Flush()) }

// Close flushes and closes the file.
func (l *Log) Close() {
	l.Flush()
	Must(l.file.Close())
}

// WriteFile replaces the file at path by rename.
func WriteFile(path, text string) {
	Must(os.MkdirAll(filepath.Dir(path), 0o700))
	Must(os.WriteFile(path+".tmp-1", []byte(text), 0o600))
	Must(os.Rename(path+".tmp-1", path))
}

// Must panics on an error.
func Must(err error) {
	if err != nil {
		panic(err)
	}
}
