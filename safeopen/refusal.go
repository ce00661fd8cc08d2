package safeopen

import (
	"errors"
	"io/fs"

	"acpfs/internal/base/warn"
)

// Refusal says why a path that exists was not opened. It matches fs.ErrNotExist,
// because callers treat what they may not read as absent.
type Refusal struct {
	Path   string
	Reason string
}

func (r *Refusal) Error() string { return r.Path + ": refused: " + r.Reason }

// Is makes a refusal match fs.ErrNotExist.
func (r *Refusal) Is(target error) bool { return target == fs.ErrNotExist }

// IsMissing reports whether err says that a path is not there, as opposed to refused.
func IsMissing(err error) bool {
	var refusal *Refusal
	return errors.Is(err, fs.ErrNotExist) && !errors.As(err, &refusal)
}

const notRegular = "not a regular file"

func refuse(path, reason string) error {
	refusal := &Refusal{path, reason}
	warn.Once(refusal.Error())
	return refusal
}
