// Package sqlitefile reads a SQLite database that another program is writing, through safeopen.
//
// SQLite's own read-only modes either write the -shm file or miss the write-ahead log. Here SQLite
// is handed an immutable image: the main file with the log's committed pages laid over it. No lock
// keeps the writer away, so each read is checked afterwards, and repeated if it was disturbed.
package sqlitefile

import (
	"errors"
	"fmt"
	"sync"
	"time"

	"acpfs/safeopen"
)

const (
	mostAttempts = 100
	// idleLife is how long a connection's memory is kept for the next read.
	idleLife = 2 * time.Second
)

var errRestless = errors.New("it changed during every attempt to read it")

// Database is one database file. No descriptor stays open between reads.
type Database struct {
	root   safeopen.Root
	name   string
	tables []string

	mu     sync.Mutex // guards the rest, and is held for a whole read
	image  image
	reader *Reader
	idle   *time.Timer
}

// New returns the database at name, and reads nothing yet. A query of any table but those named fails.
func New(root safeopen.Root, name string, tables ...string) *Database {
	return &Database{root: root, name: name, tables: tables}
}

// Path returns the main file's path.
func (d *Database) Path() string { return d.root.Path(d.name) }

// Files returns the names, in the root, of the files that hold the database now.
func (d *Database) Files() []string {
	if d.root.HasFile(d.name + walSuffix) {
		return []string{d.name, d.name + walSuffix}
	}
	return []string{d.name}
}

// Read returns what read makes of one committed state of a database. read may be called several
// times, so it must have no other effect. It should be short, or a busy writer disturbs every attempt.
func Read[V any](d *Database, read func(*Reader) (V, error)) (V, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	defer d.disconnectWhenIdle()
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
		d.disconnect() // its cache may hold pages of two states
		if isSound {
			return none, fmt.Errorf("%s: %w", d.Path(), err)
		}
		time.Sleep(time.Duration(attempt) * 100 * time.Microsecond)
	}
	return none, fmt.Errorf("%s: %w", d.Path(), errRestless)
}

// attempt reports whether the outcome of read, even an error, can be believed.
func (d *Database) attempt(read func(*Reader) error) (isSound bool, err error) {
	before, err := openFiles(d.root, d.name)
	if err != nil {
		return true, err
	}
	defer before.close()
	if err := d.image.advance(before); err != nil {
		return true, err
	}
	readErr := d.run(read)

	after, err := openFiles(d.root, d.name)
	if err != nil {
		return true, err
	}
	defer after.close()
	isDisturbed, err := d.image.wasDisturbed(after)
	if err != nil {
		return true, err
	}
	return !isDisturbed, readErr
}

func (d *Database) run(read func(*Reader) error) error {
	if d.reader != nil && d.reader.state != d.image.state() {
		d.disconnect()
	}
	if d.reader == nil {
		reader, err := connect(&d.image, d.tables)
		if err != nil {
			return err
		}
		d.reader = reader
	}
	return read(d.reader)
}

func (d *Database) disconnect() {
	if d.reader != nil {
		d.reader.close()
		d.reader = nil
	}
}

func (d *Database) disconnectWhenIdle() {
	if d.idle != nil {
		d.idle.Reset(idleLife)
		return
	}
	d.idle = time.AfterFunc(idleLife, func() {
		d.mu.Lock()
		defer d.mu.Unlock()
		d.disconnect()
	})
}
