package claude_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"acpfs/internal/log/decode"
	"acpfs/internal/store/claude"
	"acpfs/internal/testkit/storetest"
)

// In both logs a first compaction replays "why", which is older than "alpha". A second
// replays "zed" and "alpha", so the way back to the first "alpha" leads past old times.

var answers = regexp.MustCompile(`(?m)^(zed|why\d*|alpha|beta|new1|new2)$`)

func checkAnswers(t *testing.T, tree *storetest.Tree, file string, want ...string) {
	t.Helper()
	if got := answers.FindAllString(tree.Read(file), -1); !slices.Equal(got, want) {
		t.Errorf("%s has the answers %q, want %q", file, got, want)
	}
}

// checkReplaysAreHidden reads the last four lines of a log, which start at these positions:
// the replay of "zed", "new1", the replay of "alpha" and "new2".
func checkReplaysAreHidden(t *testing.T, dir, id string, lastFour []int, all ...string) {
	t.Helper()
	session := "sessions/" + id
	page := fmt.Sprintf("%s/pages/%d-%d.md", session, lastFour[1], lastFour[3])

	checkAnswers(t, storetest.Open(t, claude.Kind, dir), page, "new1", "new2")

	tree := storetest.Open(t, claude.Kind, dir)
	checkAnswers(t, tree, fmt.Sprintf("%s/records/%d.md", session, lastFour[0]))
	checkAnswers(t, tree, page, "new1", "new2")

	checkAnswers(t, storetest.Open(t, claude.Kind, dir), session+"/whole/transcript.md", all...)
}

func lastFourPositions(log string) []int {
	var positions []int
	position := 1
	for line := range strings.Lines(log) {
		positions = append(positions, position)
		position += len(line)
	}
	return positions[len(positions)-4:]
}

func TestReplayBehindAnEarlierReplay(t *testing.T) {
	const id = "3ade0000-0000-4000-8000-000000000002"
	log, err := os.ReadFile("testdata/made/projects/-src/" + id + ".jsonl")
	if err != nil {
		t.Fatal(err)
	}
	checkReplaysAreHidden(t, "testdata/made", id, lastFourPositions(string(log)),
		"zed", "why", "alpha", "beta", "new1", "new2")
}

func TestReplayBehindManyStretchesOfAnEarlierReplay(t *testing.T) {
	const (
		id              = "long"
		linesPerStretch = 4
		stretches       = 12
	)
	var whys []string
	var whyLines strings.Builder
	for i := range stretches * linesPerStretch {
		why := fmt.Sprint("why", i)
		whys = append(whys, why)
		at := 10*time.Minute + time.Duration(i)*time.Second
		whyLines.WriteString(answerLine(why, at, decode.StretchBytes/linesPerStretch))
	}
	zed := answerLine("zed", 0, 0)
	alpha := answerLine("alpha", time.Hour, 0)
	log := strings.Join([]string{
		zed, whyLines.String(), alpha,
		compactionLine("first", 90*time.Minute),
		whyLines.String(), answerLine("beta", 2*time.Hour, 0),
		compactionLine("second", 3*time.Hour),
		zed, answerLine("new1", 190*time.Minute, 0), alpha, answerLine("new2", 200*time.Minute, 0),
	}, "")

	all := slices.Concat([]string{"zed"}, whys, []string{"alpha", "beta", "new1", "new2"})
	checkReplaysAreHidden(t, storeWithLog(t, id, log), id, lastFourPositions(log), all...)
}

// No sample of the clock shows these replays, so only the lines just before them can.
func TestReplayInALaterBlockThanItsCompaction(t *testing.T) {
	const id, linesPerStretch = "long", 4
	for before := 3 * linesPerStretch; before < 4*linesPerStretch; before++ {
		var log strings.Builder
		var all []string
		addAnswers := func(count int, at time.Duration) {
			for range count {
				text := fmt.Sprint("why", len(all))
				all = append(all, text)
				log.WriteString(answerLine(text, at, decode.StretchBytes/linesPerStretch))
			}
		}
		addAnswers(before, 0)
		log.WriteString(compactionLine("only", time.Hour))
		addAnswers(linesPerStretch-1, 2*time.Hour)
		log.WriteString(answerLine(all[before-2], 0, 0) + answerLine("new1", 3*time.Hour, 0))
		log.WriteString(answerLine(all[before-1], 0, 0) + answerLine("new2", 3*time.Hour, 0))
		all = append(all, "new1", "new2")
		checkReplaysAreHidden(t, storeWithLog(t, id, log.String()), id, lastFourPositions(log.String()), all...)
	}
}

func storeWithLog(t *testing.T, id, log string) string {
	t.Helper()
	dir := t.TempDir()
	project := filepath.Join(dir, "projects", "p")
	if err := os.MkdirAll(project, 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(project, id+".jsonl"), []byte(log), 0o600); err != nil {
		t.Fatal(err)
	}
	return dir
}

func timestamp(sinceStart time.Duration) string {
	return time.Date(2026, 3, 14, 9, 0, 0, 0, time.UTC).Add(sinceStart).Format(time.RFC3339)
}

// answerLine returns an answer whose text is also its uuid.
func answerLine(text string, at time.Duration, padding int) string {
	const format = `{"type":"assistant","uuid":%[1]q,"timestamp":%[2]q,"padding":%[3]q,` +
		`"message":{"id":%[1]q,"content":[{"type":"text","text":%[1]q}]}}` + "\n"
	return fmt.Sprintf(format, text, timestamp(at), strings.Repeat("x", padding))
}

func compactionLine(uuid string, at time.Duration) string {
	const format = `{"type":"system","subtype":"compact_boundary","compactMetadata":{},"uuid":%q,"timestamp":%q}` + "\n"
	return fmt.Sprintf(format, uuid, timestamp(at))
}
