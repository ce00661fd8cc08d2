package main

import (
	"strings"
	"testing"

	"acpfs/fs"
)

// rewritten is a tree of one file, whose log is rewritten during the first look at it.
type rewritten struct{ looks int }

func (r *rewritten) Walk(string, bool) (fs.Node, error) { return r, nil }

func (r *rewritten) Stat() (fs.Attr, error) {
	r.looks++
	if r.looks == 1 {
		return fs.Attr{}, fs.ErrStale
	}
	return fs.Attr{Size: 4321}, nil
}

func TestAListingThatStartsAgainPrintsOnce(t *testing.T) {
	var out strings.Builder
	err := list(&out, &rewritten{}, "latest.md", true)
	if err != nil || strings.Count(out.String(), "\n") != 1 || !strings.Contains(out.String(), "4321") {
		t.Fatalf("got %q, %v", out.String(), err)
	}
}
