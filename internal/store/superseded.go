package store

import (
	"time"

	"acpfs/safeopen"
)

// IsSuperseded reports whether a plain log is out of date beside its compressed form. An
// agent removes one of the two, but a copy that is refreshed without deleting keeps both.
func IsSuperseded(root safeopen.Root, plain, compressed string) bool {
	const whileWritten = time.Minute // for as long as a compression, or a copy of both, may take
	compressedAt, err := root.Modified(compressed)
	if err != nil || time.Since(compressedAt) < whileWritten {
		return false
	}
	plainAt, err := root.Modified(plain)
	return err == nil && compressedAt.Sub(plainAt) > whileWritten
}
