//go:build !linux

package storetest

import "testing"

func watchOpens(t *testing.T, _ []string) func() []string {
	t.Skip("opens are watched with inotify")
	return nil
}
