package sqlitefile

import "testing"

func TestOnlyTheDatabasesThatWereReadLastStayConnected(t *testing.T) {
	var readers []*Reader
	var databases []*Database
	readerOf := func(d *Database) *Reader {
		reader, err := Read(d, func(r *Reader) (*Reader, error) { return r, nil })
		check(t, err)
		return reader
	}
	for range mostIdle + 1 {
		_, d := newLedger(t)
		databases = append(databases, d)
	}
	for _, d := range databases {
		readers = append(readers, readerOf(d))
	}
	if readerOf(databases[1]) != readers[1] {
		t.Error("a recent connection was closed")
	}
	if readerOf(databases[0]) == readers[0] {
		t.Error("the oldest connection was kept")
	}
}
