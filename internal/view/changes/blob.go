package changes

import (
	"crypto/sha1"
	"encoding/hex"
	"fmt"
)

// BlobID is the name that git gives a text, as `git hash-object` prints it.
type BlobID [sha1.Size]byte

func blobID(text string) (id BlobID) {
	hash := sha1.New()
	fmt.Fprintf(hash, "blob %d\x00%s", len(text), text)
	hash.Sum(id[:0])
	return id
}

// short returns 12 digits, which are unique even in a repository of Linux's size.
func (id BlobID) short() string { return hex.EncodeToString(id[:6]) }
