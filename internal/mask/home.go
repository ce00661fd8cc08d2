package mask

import (
	"regexp"
	"strings"

	"acpfs/internal/lazy"
)

// Home is a home directory. The zero value is none.
type Home string

var (
	homePath = lazy.Regexp(`^((?:/var|/usr|/export)?/home/[^/]+|/Users/[^/]+|(?:/var)?/root)(?:/|$)` +
		`|^(?:\\\\\?\\)?((?i:(?:[a-z]:|/mnt/[a-z]|/[a-z])[\\/]Users[\\/][^\\/]+))`)
	windowsHome = lazy.Regexp(`^(?i:(?:/mnt)?/?([a-z]):?[\\/]Users[\\/](.+))`)
	notInDashed = lazy.Regexp(`[^A-Za-z0-9]`)
)

// HomeOf returns the home directory that a path lies in, on whichever machine.
func HomeOf(path string) Home {
	home := matchedGroup(homePath().FindStringSubmatchIndex(path), 0)
	return Home(strings.ToValidUTF8(path[home.from:home.to], "\uFFFD"))
}

// dashed spells a path as Claude Code does in the names of its projects.
func dashed(path string) string { return notInDashed().ReplaceAllString(path, "-") }

// Shortener returns a function that writes the home directory as ~, in each of its spellings.
func (h Home) Shortener() func(text string) string {
	if h == "" {
		return func(text string) string { return text }
	}
	spellings := h.spellings()
	return func(text string) string {
		for _, s := range spellings {
			text = s.shorten(text)
		}
		return text
	}
}

// spelling is one way to write a home directory.
type spelling struct {
	// hints are literals, one of which is in any text that the pattern matches.
	hints    []string
	pattern  func() *regexp.Regexp
	isDashed bool
	// isOneWord is set for /root, which is also the end of many other paths.
	isOneWord bool
}

func (h Home) spellings() []spelling {
	path := string(h)
	if parts := windowsHome().FindStringSubmatch(path); parts != nil {
		drive, user := parts[1], parts[2]
		hints := []string{"sers", "SERS"}
		slashed := `(?i)(?:` + drive + `:|(?:/mnt)?/` + drive + `)[\\/]+Users[\\/]+` + regexp.QuoteMeta(user)
		withDashes := `(?i)(?:` + drive + `-|-mnt-` + drive + `)-Users-` + dashed(user)
		return []spelling{
			{hints: hints, pattern: lazy.Regexp(slashed)},
			{hints: hints, pattern: lazy.Regexp(withDashes), isDashed: true},
		}
	}
	isOneWord := strings.Count(path, "/") == 1
	return []spelling{
		{hints: []string{path}, pattern: lazy.Regexp(regexp.QuoteMeta(path)), isOneWord: isOneWord},
		{hints: []string{dashed(path)}, pattern: lazy.Regexp(dashed(path)), isOneWord: isOneWord, isDashed: true},
	}
}

func (s spelling) mayBeIn(text string) bool {
	for _, hint := range s.hints {
		if strings.Contains(text, hint) {
			return true
		}
	}
	return false
}

func (s spelling) shorten(text string) string {
	if !s.mayBeIn(text) {
		return text
	}
	var homes []span
	for _, match := range s.pattern().FindAllStringIndex(text, -1) {
		if s.startsAfter(text[:match[0]]) && s.endsBefore(text[match[1]:]) {
			homes = append(homes, span{match[0], match[1]})
		}
	}
	return replace(text, homes, "~")
}

func (s spelling) startsAfter(before string) bool {
	switch {
	case !s.isOneWord:
		return true
	case s.isDashed:
		return strings.HasSuffix(before, "/")
	}
	return startsWord(before, len(before)) && !strings.HasSuffix(before, ".") && !strings.HasSuffix(before, "<")
}

// endsBefore tells /home/al from /home/alice and /home/al.b.
func (s spelling) endsBefore(after string) bool {
	if s.isDashed {
		return after == "" || !isAlphanumeric(after[0])
	}
	after = strings.TrimPrefix(after, ".")
	return after == "" || !isNameByte(after[0])
}
