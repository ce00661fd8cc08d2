//go:build !linux

package storetest

import "testing"

func watchOpens(t *testing.T, _ []string) func() []string {
	t.Skip("opens are watched with inotify")
	return nil
}

func watchReads(t *testing.T, files []string) func() []string { return watchOpens(t, files) }
