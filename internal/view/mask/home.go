package mask

import (
	"strings"

	"acpfs/internal/base/lazy"
)

// Home is a home directory. The zero value is none.
type Home string

var homePath = lazy.Regexp(`^((?:/var|/usr|/export)?/home/[^/]+|/Users/[^/]+|(?:/var)?/root)(?:/|$)` +
	`|^(?:\\\\\?\\)?((?i:(?:[a-z]:|/mnt/[a-z]|/[a-z])[\\/]Users[\\/][^\\/]+))`)

// HomeOf returns the home directory that a path lies in, on whichever machine.
func HomeOf(path string) Home {
	home := matchedGroup(homePath().FindStringSubmatchIndex(path), 0)
	return Home(strings.ToValidUTF8(path[home.from:home.to], "\uFFFD"))
}

func (h Home) user() string { return string(h[strings.LastIndexAny(string(h), `/\`)+1:]) }

// slash is also written \, \\ or \/ in a string, and %2F in a URL.
const slash = `(?:\\*/|\\+|%2[Ff]|%5[Cc])`

var (
	slashAtStart = lazy.Regexp(`^` + slash)
	// above is what stands before the word home or Users, and is part of the home directory's path.
	above = lazy.Regexp(`(?:(\b[A-Za-z](?::|%3[Aa])|(?:/mnt|/cygdrive)?/[a-z])|/var|/usr|/export)?` + slash + `$`)
	// abovePath matches what may stand before a whole path: a compiler's flag, git's a/, or a mounted disk.
	abovePath = lazy.Regexp(`(?:(?:^|\s)(?:-[A-Za-z]|[ab])|\.\.|://file|\\wsl\S*|` +
		`(?:^|[^\w.])/(?:mnt|media|host|net|nfs|data|backups?|Volumes|System)(?:/[^/\s]+)*)$`)
	// userName may have spaces on Windows, as in C:\Users\Jo Ann\shop.
	userName = lazy.Regexp(`^(?:([\pL\d_][\pL\d_.'-]*(?:(?:\\? |%20)\p{Lu}[\pL\d_.'-]*){1,3})` + slash +
		`|([\pL\d_](?:[\pL\d_.@~-]*[\pL\d_])?))`)

	// Claude Code names a project by its path with a dash for every other character: -home-al-shop,
	// C--Users-al-shop. pi writes --home-al-shop--, and Cursor home-al-shop.
	dashedAbove = lazy.Regexp(`(?:^|[^\w-])((?:[A-Za-z]-|-mnt-[a-z]|-var)?-)$` +
		`|/(-(?:[A-Za-z]-)?-)$|\w-(-)$|cursor/projects/()$`)
	dashedByPi = lazy.Regexp(`^[\w.-]+--(?:[^\w-]|$)`)
)

// findHomes returns the place of every home directory in a text.
func findHomes(text string, known Home) []span {
	var homes []span
	for _, word := range []string{"home", "Users", "users", "USERS", "root"} {
		for at := 0; ; {
			next := strings.Index(text[at:], word)
			if next < 0 {
				break
			}
			from := at + next
			at = from + len(word)
			if home := homeAround(text, span{from, at}, known); home.to > 0 {
				homes = append(homes, home)
			}
		}
	}
	return homes
}

// homeAround returns the home directory that a word such as home is part of, if any.
func homeAround(text string, word span, known Home) span {
	switch {
	case text[word.from:word.to] == "root":
		return rootHome(text, word)
	case strings.HasPrefix(text[word.to:], "-"):
		return dashedHome(text, word, known)
	}
	return slashedHome(text, word, known)
}

func slashedHome(text string, word span, known Home) span {
	const longestAbove = 16
	separator := slashAtStart().FindString(head(text[word.to:], longestAbove))
	if separator == "" {
		return span{}
	}
	prefix := above().FindStringSubmatch(tail(text[:word.from], longestAbove))
	if prefix == nil {
		return span{}
	}
	userAt := word.to + len(separator)
	after := head(text[userAt:], reach/2)
	size := matchedGroup(userName().FindStringSubmatchIndex(after), 0).to
	isKnown := len(known.user()) >= size && known.startsText(after)
	if isKnown {
		size = len(known.user())
	}
	home := span{word.from - len(prefix[0]), userAt + size}
	hasDrive := prefix[1] != ""
	isRoute := text[word.from] == 'u' && !hasDrive // /users/42
	switch {
	case size == 0 || isRoute:
		return span{}
	case startsPath(text, home.from):
		return home
	case isKnown || abovePath().MatchString(tail(text[:home.from], reach/2)):
		return span{word.from, home.to} // /mnt/backup/~
	}
	return span{} // src/home/Page.tsx
}

// startsPath reports whether the slash at an offset is a path's first.
func startsPath(text string, at int) bool {
	return startsWord(text, at) && !endsWithAny(text[:at], []string{".", "<", "~"})
}

// startsText reports whether a text starts with the user's name, in any case and with any punctuation.
func (h Home) startsText(text string) bool {
	user := h.user()
	if user == "" || len(text) < len(user) || startsWith(text[len(user):], isAlphanumeric) {
		return false
	}
	return strings.EqualFold(dashed(text[:len(user)]), dashed(user))
}

func dashed(text string) string {
	return strings.Map(func(c rune) rune {
		if isAlphanumeric(c) {
			return c
		}
		return '-'
	}, text)
}

func dashedHome(text string, word span, known Home) span {
	before := tail(text[:word.from], reach/8)
	userAt := word.to + len("-")
	after := head(text[userAt:], reach)
	size := leading(after, isAlphanumeric)
	if user := Home(dashed(known.user())); user.startsText(after) {
		size = len(user)
	}
	if size == 0 {
		return span{}
	}
	if match := dashedAbove().FindStringSubmatchIndex(before); match != nil {
		prefix := matchedGroup(match, word.from-len(before))
		return span{prefix.from, userAt + size}
	}
	if strings.HasSuffix(before, "--") && dashedByPi().MatchString(after) { // and so no flag such as --home-dir
		return span{word.from - len("--"), userAt + size}
	}
	return span{}
}

// rootHome finds /root, which is also the end of many other paths, and a closing tag.
func rootHome(text string, word span) span {
	before, after := text[:word.from], text[word.to:]
	if strings.HasSuffix(before, "/-") && !startsWith(after, isAlphanumeric) {
		return span{word.from - len("-"), word.to}
	}
	if !strings.HasSuffix(before, "/") || startsWith(strings.TrimPrefix(after, "."), isInName) {
		return span{}
	}
	from := len(strings.TrimSuffix(before[:len(before)-1], "/var"))
	if !startsPath(text, from) {
		return span{}
	}
	return span{from, word.to}
}
