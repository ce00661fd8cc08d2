package sqlitefile

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ncruces/go-sqlite3"

	"acpfs/safeopen"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newLedger makes a database whose rows fill many pages, and all have the same n after any commit.
func newLedger(t *testing.T) (path string, d *Database) {
	dir := t.TempDir()
	path = filepath.Join(dir, "a.db")
	conn, err := sqlite3.Open(path)
	check(t, err)
	check(t, conn.Exec(`PRAGMA journal_mode = wal; CREATE TABLE secret (token); CREATE TABLE ledger (n, filler);
		WITH RECURSIVE c(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM c WHERE i < 40)
		INSERT INTO ledger SELECT 0, zeroblob(2000) FROM c`))
	check(t, conn.Close())
	return path, New(safeopen.Root(dir), "a.db", "ledger")
}

func numbers(r *Reader, query string) ([]int64, error) {
	return Rows(r, func(row Row) int64 { return row.Int(0) }, query)
}

func distinct(r *Reader) ([]int64, error) { return numbers(r, `SELECT DISTINCT n FROM ledger`) }

const increment = `UPDATE ledger SET n = n + 1;`

func TestAReadThatIsDisturbedIsRepeated(t *testing.T) {
	const checkpoint = `PRAGMA wal_checkpoint;`
	cases := map[string]struct{ before, during string }{
		"a checkpoint":      {`INSERT INTO secret VALUES (1)`, increment + checkpoint},
		"a restarted log":   {increment + checkpoint, increment},
		"a truncated log":   {increment, increment + `PRAGMA wal_checkpoint(truncate)`},
		"a log that is new": {``, increment + checkpoint},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			path, d := newLedger(t)
			writer, err := sqlite3.Open(path)
			check(t, err)
			defer func() { check(t, writer.Close()) }()
			check(t, writer.Exec(c.before))
			attempts := 0
			ends, err := Read(d, func(r *Reader) ([]int64, error) {
				attempts++
				first, _ := numbers(r, `SELECT n FROM ledger WHERE rowid = 1`)
				if attempts == 1 {
					check(t, writer.Exec(c.during))
				}
				last, err := numbers(r, `SELECT n FROM ledger WHERE rowid = 40`)
				return append(first, last...), err
			})
			check(t, err)
			if attempts != 2 || ends[0] != ends[1] {
				t.Errorf("%d attempts give %v", attempts, ends)
			}
		})
	}
}

func TestAReadThatTakesNothingFromTheFilesIsNotChecked(t *testing.T) {
	path, d := newLedger(t)
	_, err := Read(d, distinct)
	check(t, err)
	_, err = Read(d, func(r *Reader) ([]int64, error) {
		check(t, os.Remove(path)) // a check would fail to open it
		return distinct(r)
	})
	check(t, err)
}

func TestOverlappingReadsEachKeepTheirCommit(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	path, d := newLedger(t)
	writer, err := sqlite3.Open(path)
	check(t, err)
	defer func() { check(t, writer.Close()) }()
	check(t, writer.Exec(increment))
	var later []int64
	earlier, err := Read(d, func(r *Reader) ([]int64, error) {
		if later == nil {
			check(t, writer.Exec(increment))
			later, err = Read(d, distinct)
			check(t, err)
		}
		return distinct(r)
	})
	check(t, err)
	if !slices.Equal(earlier, []int64{1}) || !slices.Equal(later, []int64{2}) {
		t.Errorf("the reads give %v and %v", earlier, later)
	}
}

func TestReadsBesideAWriterAreOfOneCommit(t *testing.T) {
	const sittings, commitsInEach = 10, 30
	path, d := newLedger(t)
	var isOver atomic.Bool
	var readers sync.WaitGroup
	for range 3 {
		readers.Go(func() {
			if last := follow(t, d, &isOver); last != sittings*commitsInEach {
				t.Errorf("the last read gives %d", last)
			}
		})
	}
	defer readers.Wait()
	defer isOver.Store(true)
	for range sittings {
		check(t, sit(path, commitsInEach))
	}
}

// follow reads the ledger until the writing is over, and returns its last number.
func follow(t *testing.T, d *Database, isOver *atomic.Bool) int64 {
	var last int64
	for isLast := false; !isLast; {
		isLast = isOver.Load()
		seen, err := Read(d, distinct)
		if err != nil || len(seen) != 1 || seen[0] < last {
			t.Errorf("read %v after %d: %v", seen, last, err)
			break
		}
		last = seen[0]
	}
	return last
}

// sit writes as a client does between its start and its exit, which removes the log.
func sit(path string, commits int) error {
	conn, err := sqlite3.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close() }()
	err = conn.Exec(`PRAGMA synchronous = off; PRAGMA wal_autocheckpoint = 100`)
	for i := 0; i < commits && err == nil; i++ {
		err = conn.Exec(increment)
		time.Sleep(time.Millisecond)
	}
	return err
}

func TestATornCommitIsLeftOut(t *testing.T) {
	path, d := newLedger(t)
	writer, err := sqlite3.Open(path)
	check(t, err)
	defer func() { check(t, writer.Close()) }()
	check(t, writer.Exec(increment+increment))
	log, err := os.ReadFile(path + walSuffix)
	check(t, err)
	log[len(log)-1] ^= 1
	check(t, os.WriteFile(path+walSuffix, log, 0o600))
	seen, err := Read(d, distinct)
	check(t, err)
	if len(seen) != 1 || seen[0] != 1 {
		t.Errorf("read %v", seen)
	}
}

func TestOtherTablesCannotBeQueried(t *testing.T) {
	_, d := newLedger(t)
	_, err := Read(d, func(r *Reader) ([]int64, error) { return numbers(r, `SELECT token FROM secret`) })
	if err == nil || !strings.Contains(err.Error(), "prohibited") {
		t.Errorf("the query gives %v", err)
	}
}

func TestALogThatIsALinkIsRefused(t *testing.T) {
	path, d := newLedger(t)
	check(t, os.Symlink(path, path+walSuffix))
	if _, err := Read(d, distinct); err == nil {
		t.Error("the database is read without its log")
	}
}

func TestACommitThatWasNeverPublishedGivesWayToTheNext(t *testing.T) {
	const first = `UPDATE ledger SET n = 7 WHERE rowid = 1`
	for name, next := range map[string]string{"shorter": first, "as long": `UPDATE ledger SET n = 7`} {
		t.Run(name, func(t *testing.T) {
			path, d := newLedger(t)
			writer, err := sqlite3.Open(path)
			check(t, err)
			defer func() { check(t, writer.Close()) }()
			check(t, writer.Exec(increment))
			published, err := os.ReadFile(path + "-shm")
			check(t, err)
			check(t, writer.Exec(increment))
			_, err = Read(d, distinct)
			check(t, err)

			const headers = 96 // of the -shm file, which say where the log ends
			shm, err := os.OpenFile(path+"-shm", os.O_WRONLY, 0)
			check(t, err)
			defer func() { check(t, shm.Close()) }()
			_, err = shm.Write(published[:headers])
			check(t, err)
			check(t, writer.Exec(next))
			check(t, os.Chtimes(path+walSuffix, time.Time{}, time.Unix(1, 0))) // the clock may not have ticked

			seen, err := Read(d, distinct)
			check(t, err)
			if seen[0] != 7 || slices.Contains(seen, 2) {
				t.Errorf("read %v", seen)
			}
		})
	}
}

func TestACheckpointJustBeforeTheLogIsReadDoesNoHarm(t *testing.T) {
	path, d := newLedger(t)
	writer, err := sqlite3.Open(path)
	check(t, err)
	defer func() { check(t, writer.Close()) }()
	check(t, writer.Exec(`PRAGMA cache_size = 2; INSERT INTO ledger VALUES (1, zeroblob(60000))`))

	d.mu.Lock() // which stops the read short of the log
	var reading sync.WaitGroup
	reading.Go(func() {
		if seen, err := Read(d, distinct); err != nil || len(seen) != 2 {
			t.Errorf("read %v: %v", seen, err)
		}
	})
	time.Sleep(20 * time.Millisecond)
	// The main file grows, and the log starts again with no commit in it.
	err = writer.Exec(`PRAGMA wal_checkpoint; BEGIN; INSERT INTO secret VALUES (zeroblob(200000))`)
	d.mu.Unlock()
	reading.Wait()
	check(t, err)
}
