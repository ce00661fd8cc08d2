package store

import (
	"hash/fnv"
	"strconv"
	"strings"

	"acpfs/internal/base/plaintext"
	"acpfs/safeopen"
)

// ShortID returns the end of an id, which is the random part of every kind of UUID.
func ShortID(id string) string {
	letters := []rune(id)
	return string(letters[max(len(letters)-8, 0):])
}

// IsListable reports whether the name of a file in a store can name a session: one
// that ls prints safely and that no tool takes for hidden or for an option.
func IsListable(name string) bool {
	return name != "" && len(name) <= 240 && name[0] != '.' && name[0] != '-' &&
		!strings.ContainsAny(name, "/\n\t") && plaintext.Clean(name) == name
}

// PathName returns a recorded id as a plain name: itself, or else its hash.
func PathName(id string) string {
	if safeopen.IsPlainName(id) {
		return strings.Clone(id)
	}
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(id))
	return strconv.FormatUint(hash.Sum64(), 10)
}
