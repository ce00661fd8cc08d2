package storetest

import (
	"testing"

	"acpfs/internal/store"
)

// CheckPages is the part of Run that needs no golden file, for a store that a test has generated.
func CheckPages(t *testing.T, kind store.Kind, dir string) {
	tree := Open(t, kind, dir)
	for _, session := range tree.List("sessions") {
		for _, log := range logsOf(t, kind, dir, session) {
			checkScans(t, log)
		}
		for _, log := range tree.Logs(session) {
			checkPaging(tree, log)
			checkReadOrder(tree, log)
		}
	}
}
