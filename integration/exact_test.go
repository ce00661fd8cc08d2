//go:build linux

package integration

import (
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"acpfs/internal/testkit/searchtest"
)

var printedHit = regexp.MustCompile(`(?m)^([^:\n]+):(\d+):(.*)$`)

func printedHits(t *testing.T, r result) []searchtest.Hit {
	t.Helper()
	equal(t, "stderr", r.stderr, "")
	var hits []searchtest.Hit
	for _, parts := range printedHit.FindAllStringSubmatch(r.stdout, -1) {
		number, err := strconv.Atoi(parts[2])
		check(t, err)
		hits = append(hits, searchtest.Hit{Path: searchtest.WithoutRank(parts[1]), Number: number, Line: parts[3]})
	}
	return hits
}

func TestGrepFindsRandomPiecesOfPages(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(*searchtest.Seed, 1))
	escaped := t.TempDir()
	short := searchtest.Generate(escaped, *searchtest.Seed, false)
	check(t, searchtest.Respell(random, escaped))
	long := searchtest.Generate(t.TempDir(), *searchtest.Seed+1, true)
	stores := []string{short.Claude, short.Codex, short.Mux, long.Claude, long.Codex, long.Mux}
	mnt := mountStores(t, stores...)

	paths := strings.Fields(sh(t, mnt.dir, `find sessions -type f -regex '.*/\(pages\|records\)/[^/]*' | sort`))
	var texts []string
	for _, path := range paths {
		texts = append(texts, read(t, mnt.path(path)))
	}
	drawer := searchtest.NewDrawer(random, texts)
	for range 45 * *searchtest.Effort {
		query := drawer.Draw()
		arguments := query.Arguments()
		if random.IntN(4) == 0 {
			arguments = append([]string{"-w"}, arguments...)
		}
		if random.IntN(3) == 0 {
			arguments = append([]string{"-o"}, arguments...)
		}
		if random.IntN(3) == 0 {
			arguments = append([]string{"-m", strconv.Itoa(1 + random.IntN(3))}, arguments...)
		}
		ours := try(t, "/", `acpfs grep "$@"`, append(storeFlags(stores), arguments...)...)
		arguments = append(arguments, paths...)
		if !query.Fixed {
			arguments = append([]string{"-E"}, arguments...)
		}
		theirs := try(t, mnt.dir, `grep -Hn "$@"`, arguments...)
		if fault := searchtest.Compare(query, printedHits(t, ours), printedHits(t, theirs)); fault != "" {
			t.Errorf("%q: %s", arguments[:len(arguments)-len(paths)], fault)
		}
	}
}

func TestGrepJoinsAnIncrementToTheOutputThatReplacedOthers(t *testing.T) {
	t.Parallel()
	store, err := filepath.Abs("testdata/stores/cases/increments")
	check(t, err)
	equal(t, "hits", sameAsGrep(t, mountStores(t, store), storeFlags([]string{store}), "zebrafish"), 1)
}
