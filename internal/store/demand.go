package store

import (
	"strings"
	"sync"
)

// demand is which sessions a store has been asked for so far: none, those of one id, or more.
type demand struct {
	mu     sync.Mutex // guards both
	first  string
	isWide bool
}

// add notes that an id is wanted, and reports whether nothing else has been.
func (d *demand) add(id string) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.first == "" {
		d.first = strings.Clone(id) // the caller may reuse its memory
	}
	if id == "" || id != d.first {
		d.isWide = true
	}
	return !d.isWide
}

func (d *demand) addAll() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.isWide = true
}
