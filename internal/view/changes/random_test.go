package changes_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"acpfs/internal/base/linediff"
	"acpfs/internal/store/codex"
	"acpfs/internal/store/opencode"
	"acpfs/internal/synth"
	"acpfs/internal/testkit/generate"
	"acpfs/internal/testkit/storetest"
)

const seeds = 80

// loggedEdit is a call that changes one file.
type loggedEdit struct {
	name, movedTo           string
	before, after           string
	creates, deletes, fails bool
}

func (e loggedEdit) kind() string {
	switch {
	case e.creates:
		return "add"
	case e.deletes:
		return "delete"
	}
	return "update"
}

// codexPatch logs edits as Codex does: an update has only hunks.
func codexPatch(t *testing.T, edits []loggedEdit) string {
	l := logs{files: files{}}
	l.add(codexLog, object{"type": "session_meta", "payload": object{"id": sessionID, "cwd": "/w"}})
	for i, e := range edits {
		change := object{"type": e.kind()}
		if e.creates || e.deletes {
			change["content"] = e.before + e.after
		} else {
			change["unified_diff"] = linediff.Hunks(e.before, e.after)
		}
		if e.movedTo != "" {
			change["move_path"] = "/w/" + e.movedTo
		}
		l.add(codexLog, object{"type": "event_msg", "payload": object{
			"type": "patch_apply_end", "call_id": fmt.Sprint("call_", i), "success": !e.fails,
			"changes": object{"/w/" + e.name: change},
		}})
	}
	return l.patch(t, codex.Kind)
}

// openCodePatch logs edits as OpenCode's apply_patch does: with the whole file before and after.
func openCodePatch(t *testing.T, edits []loggedEdit) string {
	dir := t.TempDir()
	db := generate.NewOpenCode(synth.New(1), dir)
	db.Session("ses_1", "/w")
	reply := db.Message("assistant")
	for i, e := range edits {
		file := object{"type": e.kind(), "filePath": "/w/" + e.name, "before": e.before, "after": e.after}
		if e.movedTo != "" {
			file["movePath"] = "/w/" + e.movedTo
		}
		state := object{"status": "completed", "input": object{}, "metadata": object{"files": []object{file}}}
		if e.fails {
			state["status"] = "error"
		}
		part, err := json.Marshal(object{"type": "tool", "tool": "apply_patch", "callID": fmt.Sprint(i), "state": state})
		must(t, err)
		db.Part(reply, string(part))
	}
	db.Complete(reply, "stop")
	db.Close()
	return storetest.Open(t, opencode.Kind, dir).Read("sessions/ses_1/whole/changes.diff")
}

// world says what may happen in a random session.
type world struct {
	line       func(s *session) string              // makes up a line
	outside    func(s *session, text string) string // changes a file between two edits, if set
	overwrites bool                                 // a move may replace a file that has been edited
}

// session is a random session and the truth about its files.
type session struct {
	world
	random         *rand.Rand
	before, now    files
	isLogged       map[string]bool
	edits          []loggedEdit
	lines          int
	outsideChanges int
}

var names = []string{"plain", "dir/with space", `q"uo\te`, "new\nline\t", "naïve"}

func randomSession(seed uint64, w world) *session {
	s := &session{world: w, random: rand.New(rand.NewPCG(seed, 0)), before: files{}, isLogged: map[string]bool{}}
	for _, name := range names[seed%3:][:3] {
		s.before[name] = s.edited("")
	}
	s.now = maps.Clone(s.before)
	for range 20 {
		s.edit()
	}
	return s
}

// awkwardLine is one of a few lines, which look like a patch's own or lack a line feed.
func awkwardLine(s *session) string {
	lines := []string{"a\n", "\tb\n", "c\r\n", "\n", "-- a/x\n", "@@ -1 +1 @@\n", "\\ é\n", "end"}
	return lines[s.random.IntN(len(lines))]
}

// uniqueLine starts with "new" if an edit writes it.
func uniqueLine(s *session) string {
	s.lines++
	if s.now == nil {
		return fmt.Sprintln("old", s.lines)
	}
	return fmt.Sprintln("new", s.lines)
}

// edited returns a text with a few lines added, replaced or removed. An empty one may gain many.
func (s *session) edited(text string) string {
	lines := slices.Collect(strings.Lines(text))
	if text == "" {
		for range 60 * min(s.random.IntN(4), 1) {
			lines = append(lines, s.line(s))
		}
	}
	for range s.random.IntN(4) {
		at := s.random.IntN(len(lines) + 1)
		lines = slices.Delete(lines, at, min(at+s.random.IntN(3), len(lines)))
		for range s.random.IntN(3) {
			lines = slices.Insert(lines, at, s.line(s))
		}
	}
	return strings.Join(lines, "")
}

// edit makes a random call. Names are few, so moves reuse and swap them.
func (s *session) edit() {
	e := loggedEdit{name: names[s.random.IntN(len(names))], fails: s.random.IntN(6) == 0}
	text, exists := s.now[e.name]
	e.before = text
	if exists && s.outside != nil && s.isLogged[e.name] && !e.fails && s.random.IntN(4) == 0 {
		e.before = s.outside(s, text)
	}
	e.after = s.edited(e.before)
	target := names[s.random.IntN(len(names))]
	_, isTaken := s.now[target]
	mayMove := target != e.name && (!isTaken || s.overwrites && s.isLogged[target])
	switch choice := s.random.IntN(8); {
	case !exists:
		e.creates = true
	case choice == 0:
		e.deletes = true
		e.after = ""
	case choice < 4 && mayMove:
		e.movedTo = target
	}
	s.edits = append(s.edits, e)
	if e.fails {
		return
	}
	if e.before != text {
		s.outsideChanges++
	}
	delete(s.now, e.name)
	if e.movedTo == "" {
		target = e.name
	}
	if !e.deletes {
		s.now[target] = e.after
		s.isLogged[target] = true
	}
}

func forSeeds(t *testing.T, w world, check func(t *testing.T, s *session)) {
	for seed := range uint64(seeds) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) { check(t, randomSession(seed, w)) })
	}
}

func TestRandomWholeFiles(t *testing.T) {
	t.Parallel()
	forSeeds(t, world{line: awkwardLine, outside: (*session).edited, overwrites: true}, func(t *testing.T, s *session) {
		patch := openCodePatch(t, s.edits)
		checkApplies(t, patch, s.before, s.now)
		if got := strings.Count(patch, "# Changed between edits: "); got != s.outsideChanges {
			t.Errorf("%d comments tell of %d changes in\n%s", got, s.outsideChanges, patch)
		}
	})
}

func TestRandomHunks(t *testing.T) {
	t.Parallel()
	forSeeds(t, world{line: awkwardLine}, func(t *testing.T, s *session) {
		checkApplies(t, codexPatch(t, s.edits), s.before, s.now)
	})
}

// A formatter changes some of the lines that edits wrote. What it adds can be taken out again.
func formatter(addition string) func(*session, string) string {
	return func(s *session, text string) string {
		lines := slices.Collect(strings.Lines(text))
		for i, line := range lines {
			if strings.HasPrefix(line, "new") && s.random.IntN(4) == 0 {
				lines[i] = strings.TrimSuffix(line, "\n") + addition + "\n"
			}
		}
		return strings.Join(lines, "")
	}
}

var formatting = regexp.MustCompile(`\n?;`)

func isSameButForFormatting(a, b string) bool {
	return formatting.ReplaceAllString(a, "") == formatting.ReplaceAllString(b, "")
}

// Hunks do not show all of a file, so the patch cannot always be complete. It must then say so.
func TestRandomHunksAreRightOrSaySo(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		world
		mayBeRefused bool // lines have moved, which hunks need not show
	}{
		"moves that overwrite":         {world: world{line: uniqueLine, overwrites: true}},
		"a formatter that edits lines": {world: world{line: uniqueLine, outside: formatter(";")}},
		"a formatter that adds lines":  {world{line: uniqueLine, outside: formatter("\n;")}, true},
	} {
		t.Run(name, func(t *testing.T) {
			complete := 0
			for seed := range uint64(seeds) {
				s := randomSession(seed, c.world)
				patch := codexPatch(t, s.edits)
				got, err := apply(t, patch, s.before)
				switch {
				case err != nil && !c.mayBeRefused:
					t.Fatalf("seed %d: %v", seed, err)
				case err != nil:
				case maps.EqualFunc(got, s.now, isSameButForFormatting):
					complete++
				case !strings.Contains(patch, "# Left out: "):
					t.Fatalf("seed %d: got %q\nwant %q\n%s", seed, got, s.now, patch)
				}
			}
			t.Logf("%d of %d patches are complete", complete, seeds)
			if complete < seeds/4 {
				t.Error("that is too few")
			}
		})
	}
}
