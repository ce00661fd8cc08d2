package pages

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"acpfs/internal/event"
)

// The bounds of a page's cap.
const (
	MinBytes = 4 << 10
	MaxBytes = 16 << 20
)

// Format is a kind of page, and its files' extension.
type Format string

// The formats.
const (
	Markdown Format = ".md"
	Events   Format = ".jsonl"
)

// Options is everything besides its range that a page's bytes depend on.
type Options struct {
	Format Format
	Bytes  int
	Limit  int // of records; 0 for none

	Kinds    string // Events: the kinds to keep, each between two +
	Unfolded bool   // Events
	Chat     bool   // Markdown

	// Suffix is the options as a name carries them, each after a comma.
	Suffix string
}

// ForChat returns the options of the pages that have only what chat.md shows, such as 1-20,chat.md.
func (o Options) ForChat() Options {
	o.Chat = true
	o.Suffix = ",chat"
	return o
}

// Range is a page's positions, both ends included.
type Range struct{ First, Last event.Position }

func (r Range) String() string { return fmt.Sprintf("%d-%d", r.First, r.Last) }

// FileName returns the name of a range's page, without a rank.
func (o Options) FileName(r Range) string { return r.String() + o.Suffix + string(o.Format) }

// PathFrom returns the path, below a session's directory, of the page that starts at a record of the log
// whose Dir is dir. Unlike a listed page it is known without a pass.
func PathFrom(dir string, position event.Position) string {
	return dir + "pages/" + Options{Format: Markdown}.afterName(position-1)
}

func (o Options) beforeName(position event.Position) string {
	return fmt.Sprintf("before-%d%s%s", position, o.Suffix, o.Format)
}

func (o Options) afterName(position event.Position) string {
	return fmt.Sprintf("after-%d%s%s", position, o.Suffix, o.Format)
}

// Ranked puts the ranks of a listing, counted from 1, before its names. They have one
// width, so that names sort as ranks do.
func Ranked(index, count int, name string) string {
	return fmt.Sprintf("%0*d_%s", max(4, len(strconv.Itoa(count))), index+1, name)
}

// WithoutRank returns a name without the rank that it may have.
func WithoutRank(name string) string {
	if rank, rest, ok := strings.Cut(name, "_"); ok && len(rank) >= 4 && strings.Trim(rank, "0123456789") == "" {
		return rest
	}
	return name
}

// Cursor says what a name asks for.
type Cursor uint8

// The cursors.
const (
	Exact Cursor = iota
	Latest
	Before
	After
)

// Name is a parsed name in pages/ or events/.
type Name struct {
	Cursor   Cursor
	Range    Range          // for Exact
	Position event.Position // for Before and After
	Options  Options
}

// ParseName reads a name, on top of the directory's own options.
func ParseName(name string, options Options) (parsed Name, ok bool) {
	stem, ok := strings.CutSuffix(name, string(options.Format))
	stem, list, hasOptions := strings.Cut(stem, ",")
	if ok && hasOptions {
		ok = options.Parse(list, options.set)
	}
	if !ok {
		return Name{}, false
	}
	parsed.Options = options
	switch word, number, _ := strings.Cut(stem, "-"); {
	case stem == "latest":
		parsed.Cursor = Latest
	case word == "before":
		parsed.Cursor = Before
		parsed.Position, ok = ParsePosition(number)
	case word == "after":
		parsed.Cursor = After
		parsed.Position, ok = ParsePosition(number)
		if options.Format == Events && !options.Unfolded {
			parsed.Options.Unfolded, parsed.Options.Suffix = true, options.Suffix+",fold=off"
		}
	default:
		parsed.Range, ok = ParseRange(stem)
	}
	return parsed, ok
}

// ParseRange reads "A-B", with or without a rank.
func ParseRange(stem string) (Range, bool) {
	from, to, _ := strings.Cut(WithoutRank(stem), "-")
	first, firstOK := ParsePosition(from)
	last, lastOK := ParsePosition(to)
	return Range{first, last}, firstOK && lastOK && 1 <= first && first <= last
}

// ParsePosition reads plain digits.
func ParsePosition(digits string) (event.Position, bool) {
	n, err := strconv.ParseUint(digits, 10, 62)
	return event.Position(n), err == nil
}

// Parse takes the options between a name's commas. It knows bytes and limit, which
// every paged directory has, and leaves the rest to other, which may be nil. An option
// that is unknown, out of bounds or given twice fails.
func (o *Options) Parse(list string, other func(key, value string) bool) bool {
	const longest = 160 // leaves a link's target room for its range
	var seen []string
	for option := range strings.SplitSeq(list, ",") {
		key, value, _ := strings.Cut(option, "=")
		ok := !slices.Contains(seen, key) && !strings.HasSuffix(option, "=")
		seen = append(seen, key)
		switch key {
		case "bytes":
			size, err := humanize.ParseBytes(value)
			o.Bytes = int(size)
			ok = ok && err == nil && size >= MinBytes && size <= MaxBytes && isWord(value, ".")
		case "limit":
			limit, err := strconv.ParseUint(value, 10, 31)
			o.Limit = int(limit)
			ok = ok && err == nil && limit > 0
		default:
			ok = ok && other != nil && other(key, value)
		}
		if !ok {
			return false
		}
	}
	o.Suffix = "," + list
	return len(list) <= longest
}

func (o *Options) set(key, value string) bool {
	switch {
	case key == "chat" && value == "" && o.Format == Markdown:
		o.Chat = true
	case key == "fold" && value == "off" && o.Format == Events:
		o.Unfolded = true
	case key == "kinds" && isWord(value, "_+.") && o.Format == Events:
		o.Kinds = "+" + value + "+"
	default:
		return false
	}
	return true
}

func isWord(s, also string) bool {
	return s != "" && strings.Trim(s, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"+also) == ""
}
