// Package sqlitefile reads a SQLite database that another program is writing, through safeopen.
//
// SQLite's own read-only modes either write the -shm file or miss the write-ahead log. Here SQLite
// is handed an immutable image: the main file with the log's committed pages laid over it. No lock
// keeps the writer away, so each read is checked afterwards, and repeated if it was disturbed.
package sqlitefile

import (
	"errors"
	"io/fs"
	"runtime"
	"sync"
	"time"

	"acpfs/safeopen"
)

const mostAttempts = 100

var errRestless = errors.New("it changed during every attempt to read it")

// Database is one database file. No descriptor stays open between reads.
type Database struct {
	root   safeopen.Root
	name   string
	tables allowlist
	// lent has an element for each connection in use. Several cores can read at once.
	lent chan struct{}

	mu    sync.Mutex // guards index, and is held while that catches up
	index walIndex
}

// New returns the database at name, and reads nothing yet. A query of any table but those named fails.
func New(root safeopen.Root, name string, tables ...string) *Database {
	lent := make(chan struct{}, min(runtime.GOMAXPROCS(0), mostConnections))
	return &Database{root: root, name: name, tables: tables, lent: lent}
}

// Path returns the main file's path.
func (d *Database) Path() string { return d.root.Path(d.name) }

// PossibleFiles returns the names, in the root, of the files that may hold the database.
func (d *Database) PossibleFiles() []string { return []string{d.name, d.name + walSuffix} }

// Read returns what read makes of one committed state of a database. read may be called several
// times, so it must have no other effect. It should be short, or a busy writer disturbs every attempt.
// Several reads can run at once.
func Read[V any](d *Database, read func(*Reader) (V, error)) (V, error) {
	var none V
	for attempt := range mostAttempts {
		var value V
		isSound, err := d.attempt(func(r *Reader) (err error) {
			value, err = read(r)
			return err
		})
		if isSound && err == nil {
			return value, nil
		}
		if isSound {
			return none, d.failure(err)
		}
		time.Sleep(time.Duration(attempt) * 100 * time.Microsecond)
	}
	return none, d.failure(errRestless)
}

// failure blames the file and not the rows that were asked for, so that whoever wants those asks again.
func (d *Database) failure(cause error) error {
	if failed, isOfFile := errors.AsType[*fs.PathError](cause); isOfFile {
		return failed
	}
	return &fs.PathError{Op: "open", Path: d.Path(), Err: cause}
}

// attempt reports whether the outcome of read, even an error, can be believed.
func (d *Database) attempt(read func(*Reader) error) (isSound bool, err error) {
	c := connections.take(d)
	defer connections.giveBack(c)
	defer func() {
		if !isSound || err != nil {
			c.disconnect() // its cache may hold pages of two states
		}
	}()
	before, err := d.open()
	if err != nil {
		return true, err
	}
	defer before.files.close()
	readErr := c.run(before, d.tables, read)
	if !c.image.hasBeenRead { // all came from the cache, which sound attempts on this state have filled
		return true, readErr
	}

	after, err := d.open()
	if err != nil {
		return true, err
	}
	defer after.files.close()
	return !c.image.wasDisturbed(after), readErr
}

// open returns the current version. The caller must close its files.
//
// The log comes first. A checkpoint moves pages from it to the main file, which grows, and then the log starts
// again. A size that was taken before an empty log was read might lack those pages.
func (d *Database) open() (v version, err error) {
	v.files.wal, v.index, err = d.openLog()
	if err == nil {
		v.files.main, err = d.root.OpenSessionLog(d.name)
	}
	if err != nil {
		v.files.close()
		return version{}, err
	}
	return v, nil
}

// openLog returns nil if there is no log.
func (d *Database) openLog() (*safeopen.File, walIndex, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	wal, err := d.root.OpenSessionLog(d.name + walSuffix)
	if safeopen.IsMissing(err) {
		d.index = walIndex{}
		return nil, walIndex{}, nil
	}
	if err != nil {
		return nil, walIndex{}, err
	}
	index, err := d.index.caughtUp(wal, wal.Stamp)
	if err != nil {
		wal.Close()
		return nil, walIndex{}, err
	}
	d.index = index
	return wal, index, nil
}
