//go:build linux

package integration

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"acpfs/internal/synth"
)

// line is a line of events/.
type line struct {
	Seq, At   int64
	Dir, Kind string
	Msg       struct {
		Text, ToolCallID, Status string
		Omitted                  *struct {
			Reason, Path string
			Bytes        int64
		}
		Params struct {
			Update map[string]any
			Meta   struct{ Acpmux struct{ Subagent string } } `json:"_meta"`
		}
	}
}

// words returns the text of a `message` or a `user_message`.
func (l line) words() string {
	if l.Kind == "message" {
		return fmt.Sprint(l.Msg.Params.Update["text"])
	}
	return l.Msg.Text
}

// page is a file of pages/ or events/.
type page struct {
	first, last int64
	text        string
}

func readPage(t failer, dir, name string) (p page) {
	t.Helper()
	stem, _, _ := strings.Cut(name, ",")
	_, err := fmt.Sscanf(stem[strings.IndexByte(stem, '_')+1:], "%d-%d", &p.first, &p.last)
	check(t, err)
	p.text = read(t, filepath.Join(dir, name))
	return p
}

// listed returns a directory's pages, oldest first.
func listed(t failer, dir string) (pages []page) {
	t.Helper()
	for _, name := range slices.Backward(names(t, dir)) {
		pages = append(pages, readPage(t, dir, name))
	}
	return pages
}

// chain follows cursors from one end, and returns the pages oldest first. suffix is the
// options and the extension.
func chain(t failer, dir, suffix string, forward bool) (pages []page) {
	t.Helper()
	for cursor := map[bool]string{false: "latest", true: "after-0"}[forward]; ; {
		target, err := os.Readlink(filepath.Join(dir, cursor+suffix))
		if err != nil {
			equal(t, "a cursor at the end", read(t, filepath.Join(dir, cursor+suffix)), "")
			return pages
		}
		p := readPage(t, dir, target)
		if forward {
			pages = append(pages, p)
			cursor = fmt.Sprint("after-", p.last)
		} else {
			pages = slices.Insert(pages, 0, p)
			cursor = fmt.Sprint("before-", p.first)
		}
	}
}

func joined(pages []page) string {
	var text strings.Builder
	for _, p := range pages {
		text.WriteString(p.text)
	}
	return text.String()
}

// markdown returns all the listed pages of a session or trajectory, oldest first.
func markdown(t failer, dir string) string {
	t.Helper()
	return joined(listed(t, filepath.Join(dir, "pages")))
}

func events(t failer, dir string) []line {
	t.Helper()
	return decodeLines[line](t, joined(listed(t, filepath.Join(dir, "events"))))
}

// loggedLines returns an acpmux session's plain log.
func loggedLines(t failer, dir string) (log string) {
	t.Helper()
	for _, segment := range synth.Segments(dir) {
		log += read(t, segment)
	}
	return log
}

const chat = "00000000-0000-4000-8000-00000000c4a7"

// newClaude starts a store with one Claude Code session, named chat.
func newClaude(t *testing.T) (root string, c *synth.Claude) {
	root = t.TempDir()
	return root, synth.New(1).Claude(root, "/srv/almanac", chat)
}

// newMux starts a store with one acpmux session, named chat.
func newMux(t *testing.T, segmentBytes int64, meta string) (root string, m *synth.Mux) {
	root = t.TempDir()
	return root, synth.New(1).Mux(root, chat, segmentBytes, meta)
}

// samples copies the stores that the real clients wrote, with their output files moved
// along, and returns the directory that holds claude/ and codex/.
func samples(t *testing.T) string {
	dir := t.TempDir()
	sh(t, ".", `cp -r testdata/stores/. "$1"; grep -rlZ /tmp/claude-1000 "$1/claude" | xargs -0 sed -i "s|/tmp/claude-1000|$1/claude-tmp/claude-1000|g"`, dir)
	return dir
}

func mountSamples(t *testing.T) (*mounted, string) {
	dir := samples(t)
	return mountStores(t, dir+"/claude", dir+"/codex"), dir
}

// sample returns the directory of the session whose id has part.
func (m *mounted) sample(t *testing.T, part string) string {
	t.Helper()
	if len(part) == 2 {
		part = "c1a0de00-0000-4000-8000-0000000000" + part
	}
	found, _ := filepath.Glob(m.session("*" + part + "*"))
	equal(t, "sessions named "+part, len(found), 1)
	return found[0]
}
