package fs

import (
	"cmp"
	"strings"

	"acpfs/internal/base/plaintext"
	"acpfs/internal/catalog"
)

// liveDir has a link to each session that has a live client.
type liveDir struct{ top }

func (d liveDir) List() ([]Entry, error) { return d.tree.liveLinks(), nil }

// lookup also finds a link by a name that it had before, since a status may change between ls and cat.
func (d liveDir) lookup(name string) (Node, error) {
	if strings.Count(name, "_") < 2 { // such as a prompt's probe for package.json
		return nil, ErrNeverExists
	}
	if node, err := d.tree.liveLinks().lookup(name); err == nil {
		return node, nil
	}
	return formerLink(name, "../", pointersTo(d.tree.catalog.Index()))
}

func (t *Tree) liveLinks() links {
	live, _ := t.live.Get(func(links) (links, error) {
		return linksWithIDs(pointersTo(t.catalog.Live()), "../", statusName), nil
	})
	return live
}

func statusName(session *catalog.Described) string {
	const longestStatus = 20
	return cmp.Or(plaintext.Name(session.Info.Status, longestStatus), "running")
}

func pointersTo(sessions []catalog.Described) []*catalog.Described {
	pointers := make([]*catalog.Described, len(sessions))
	for i := range sessions {
		pointers[i] = &sessions[i]
	}
	return pointers
}
