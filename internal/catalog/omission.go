package catalog

import (
	"errors"
	"fmt"
	"io/fs"

	"acpfs/safeopen"
)

// Omission is something that could not be read, and that an answer therefore lacks: a
// store, a folder in it, or some of one session.
type Omission struct {
	// Root is the store, or the place where one may be.
	Root safeopen.Root
	// Session is the name of the session that is listed but not read in full, if that is what is lacking.
	Session string
	Cause   error
}

func (o Omission) Error() string {
	if o.Session != "" {
		return fmt.Sprintf("sessions/%s cannot be read in full: %v", o.Session, o.Cause)
	}
	return fmt.Sprintf("sessions of %s are left out: %v", o.Root, o.Cause)
}

func (o Omission) Unwrap() error { return o.Cause }

// omissions returns one for each error that err joins. What is not there is not left out.
func omissions(root safeopen.Root, err error) []Omission {
	if joined, isJoined := err.(interface{ Unwrap() []error }); isJoined {
		var all []Omission
		for _, cause := range joined.Unwrap() {
			all = append(all, omissions(root, cause)...)
		}
		return all
	}
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return []Omission{{Root: root, Cause: err}}
}

// omissions returns those of a session that is listed, and of which err says what cannot be read.
func (d *Described) omissions(err error) []Omission {
	all := omissions(d.Source.Root, err)
	for i := range all {
		all[i].Session = d.Name
	}
	return all
}

func undescribed(index []Described) []Omission {
	var all []Omission
	for i := range index {
		session := &index[i]
		if session.Problem != nil && !errors.Is(session.Problem, errGone) {
			all = append(all, Omission{Root: session.Source.Root, Session: session.Name, Cause: session.Problem})
		}
	}
	return all
}

// distinct drops repeats: a store that stalls fails each step of an answer.
func distinct(all []Omission) []Omission {
	var kept []Omission
	seen := map[string]bool{}
	for _, omission := range all {
		if message := omission.Error(); !seen[message] {
			seen[message] = true
			kept = append(kept, omission)
		}
	}
	return kept
}
