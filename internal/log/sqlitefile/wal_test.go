package sqlitefile

import (
	"bytes"
	"encoding/binary"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"github.com/ncruces/go-sqlite3"

	"acpfs/safeopen"
)

// smallLog returns a log that SQLite wrote, of three commits in small pages.
func smallLog(t testing.TB) []byte {
	path := filepath.Join(t.TempDir(), "a.db")
	conn, err := sqlite3.Open(path)
	check(t, err)
	defer func() { check(t, conn.Close()) }()
	check(t, conn.Exec(`PRAGMA page_size = 512; PRAGMA journal_mode = wal;
		CREATE TABLE t (v); INSERT INTO t VALUES (zeroblob(600)); UPDATE t SET v = 1`))
	log, err := os.ReadFile(path + walSuffix)
	check(t, err)
	return log
}

func indexOf(t *testing.T, earlier walIndex, log []byte) walIndex {
	index, err := earlier.caughtUp(bytes.NewReader(log), safeopen.Stamp{Size: int64(len(log))})
	check(t, err)
	return index
}

// sealed returns a log with its checksums made right, which a fuzzer would never get past.
func sealed(log []byte) []byte {
	log = slices.Clone(log)
	if len(log) < walHeaderSize {
		return log
	}
	sum := checksum{isBigEndian: log[3]&1 == 1}.add(log[:24])
	store := func(at []byte) {
		binary.BigEndian.PutUint32(at, sum.first)
		binary.BigEndian.PutUint32(at[4:], sum.second)
	}
	store(log[24:])
	frameSize := frameHeaderSize + int64(binary.BigEndian.Uint32(log[8:]))
	for rest := log[walHeaderSize:]; int64(len(rest)) >= frameSize; rest = rest[frameSize:] {
		sum = sum.add(rest[:8]).add(rest[frameHeaderSize:frameSize])
		store(rest[16:])
	}
	return log
}

// checkCommitted checks that an index has the newest copy of each page up to a commit, and nothing else.
func checkCommitted(t *testing.T, index walIndex, log []byte) {
	if index.end > int64(len(log)) {
		t.Fatalf("the index ends at %d, in a log of %d bytes", index.end, len(log))
	}
	newest := map[uint32]int64{}
	var pageCount int64
	for at := int64(walHeaderSize); at < index.end; at += frameHeaderSize + index.pageSize {
		newest[binary.BigEndian.Uint32(log[at:])] = at + frameHeaderSize
		pageCount = int64(binary.BigEndian.Uint32(log[at+4:]))
	}
	if !maps.Equal(index.pages, newest) || index.has(0) {
		t.Errorf("the pages are at %v, want %v", index.pages, newest)
	}
	if index.pageCount != pageCount || len(newest) > 0 && pageCount == 0 {
		t.Errorf("the index counts %d pages, and its last frame %d", index.pageCount, pageCount)
	}
}

// FuzzWAL reads a log as it is when cut short, and again when whole.
func FuzzWAL(f *testing.F) {
	seed := smallLog(f)
	for cut := 0; cut < len(seed); cut += 400 {
		f.Add(seed, uint16(cut))
	}
	f.Fuzz(func(t *testing.T, data []byte, cut uint16) {
		for _, log := range [][]byte{data, sealed(data)} {
			start := log[:min(int(cut), len(log))]
			earlier := indexOf(t, walIndex{}, start)
			later := indexOf(t, earlier, log)
			checkCommitted(t, earlier, start) // which catching up must not have changed
			checkCommitted(t, later, log)
			if atOnce := indexOf(t, walIndex{}, log); !reflect.DeepEqual(later, atOnce) {
				t.Errorf("in two steps the index is %+v, and in one %+v", later, atOnce)
			}
		}
	})
}

func TestNothingAfterADamagedByteIsBelieved(t *testing.T) {
	log := smallLog(t)
	if whole := indexOf(t, walIndex{}, log); whole.end != int64(len(log)) {
		t.Fatalf("%d of %d bytes are read", whole.end, len(log))
	}
	for at := range log {
		log[at] ^= 1
		if index := indexOf(t, walIndex{}, log); index.end > int64(at) {
			t.Errorf("with damage at %d, the index ends at %d", at, index.end)
		}
		log[at] ^= 1
	}
}
