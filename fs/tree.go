package fs

import (
	_ "embed"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"acpfs/internal/base/cache"
	"acpfs/internal/catalog"
	"acpfs/internal/event"
	"acpfs/internal/price"
	"acpfs/internal/view/flat"
	"acpfs/internal/view/mask"
	"acpfs/pages"
)

// Options shapes a tree.
type Options struct {
	PageBytes int
	Recent    int
	// Mask is what share.md masks besides what it knows itself.
	Mask []mask.Pattern
	// Prices is the user's own, besides the built-in ones.
	Prices price.List
}

// Tree is the root directory.
type Tree struct {
	catalog *catalog.Catalog
	options Options
	// started is the time of the directories that no one session's records date.
	started event.Time
	views   atomic.Pointer[views] // of the latest index
	edited  cache.Fresh[mirror]
	recent  cache.Fresh[links]
	live    cache.Fresh[links]
	usage   cache.Fresh[Node]
	flat    cache.Registry[*flat.Table, *cache.Fresh[Node]]
}

var _ Dir = (*Tree)(nil)

// New returns the tree of a catalogue's sessions. It reads nothing yet.
func New(sessions *catalog.Catalog, options Options) *Tree {
	return &Tree{catalog: sessions, options: options, started: event.Time(time.Now().UnixMilli())}
}

func (t *Tree) pageOptions(format pages.Format) pages.Options {
	return pages.Options{Format: format, Bytes: t.options.PageBytes}
}

var (
	//go:embed root/README.md
	readme []byte
	//go:embed root/ignore
	ignore string
)

var rootChildren = children[*Tree]{
	{".ignore", KindFile, (*Tree).ignoreFile},
	{"README.md", KindFile, func(t *Tree) (Node, error) { return newBytesFile(readme, t.started), nil }},
	subdir("files", filesDir),
	subdir("index", func(t *Tree) Dir { return indexDir{top{t}} }),
	subdir("live", func(t *Tree) Dir { return liveDir{top{t}} }),
	subdir("projects", func(t *Tree) Dir { return projectsDir{top{t}} }),
	subdir("recent", func(t *Tree) Dir { return recentDir{top{t}} }),
	subdir("sessions", func(t *Tree) Dir { return sessionsDir{top{t}} }),
	subdir("whole", func(t *Tree) Dir { return rootWholeDir{top{t}} }),
}

// Stat implements Node.
func (t *Tree) Stat() (Attr, error) { return top{t}.Stat() }

// List implements Dir.
func (t *Tree) List() ([]Entry, error) { return rootChildren.list(t), nil }

func (t *Tree) lookup(name string) (Node, error) { return rootChildren.lookup(t, name) }

// ignoreFile also hides what wrappers repeat, so that a search finds a message once.
func (t *Tree) ignoreFile() (Node, error) {
	text := []byte(ignore)
	repeats := t.catalog.Repeats()
	for _, name := range slices.Sorted(maps.Keys(repeats)) {
		for _, pattern := range ignorePatterns(name, repeats[name]) {
			text = append(text, pattern+"\n"...)
		}
	}
	return newBytesFile(text, t.started), nil
}

func ignorePatterns(session string, repeat catalog.Repeat) []string {
	if repeat.All {
		return []string{session + "/"}
	}
	var patterns []string
	if repeat.Log {
		patterns = []string{"**/" + session + "/pages/", "**/" + session + "/records/"}
	}
	for _, dir := range repeat.Agents {
		patterns = append(patterns, "**/"+session+"/"+strings.TrimSuffix(dir, "/")+"/")
	}
	return patterns
}

// top is a directory above the sessions.
type top struct{ tree *Tree }

func (d top) Stat() (Attr, error) { return Attr{Kind: KindDir, Modified: d.tree.started}, nil }

type sessionsDir struct{ top }

func (d sessionsDir) List() ([]Entry, error) {
	sessions := d.tree.catalog.List()
	entries := make([]Entry, len(sessions))
	for i, session := range sessions {
		entries[i] = Entry{Name: session.Name, Kind: KindDir}
	}
	return entries, nil
}

func (d sessionsDir) lookup(name string) (Node, error) {
	if _, err := d.tree.catalog.Find(name); err != nil {
		return nil, err
	}
	return sessionDir{logRef{&logName{tree: d.tree, session: name}}}, nil
}

func isNotExist(err error) bool { return errors.Is(err, ErrNotExist) }

func isStale(err error) bool { return errors.Is(err, ErrStale) }
