package mount

import (
	"errors"
	"sync"

	"acpfs/fs"
)

// told is what the kernel has been told of one inode.
type told struct {
	mu   sync.Mutex // guards both
	attr fs.Attr    // the latest, and no smaller than a later read has shown it to be
	// served is how much of the file has been read from its start, without a gap.
	served int64
}

func (t *told) noteAttr(attr fs.Attr) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.attr = attr
}

func (t *told) noteRead(offset int64, size int) {
	if size == 0 {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	end := offset + int64(size)
	t.attr.Size = max(t.attr.Size, end)
	if offset <= t.served {
		t.served = max(t.served, end)
	}
}

func (t *told) lastAttr() fs.Attr {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.attr
}

// isCached reports whether a file is short, and all of it was put in the kernel's cache.
func (t *told) isCached() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return !t.attr.Appends && t.attr.Size <= maxRead && t.served >= t.attr.Size
}

// stat gives a growing file that is gone its last attributes, since descriptors still read it.
func (held inode) stat() (fs.Attr, error) {
	attr, err := held.node.Stat()
	switch {
	case err == nil:
		held.told.noteAttr(attr)
	case held.key.appends && errors.Is(err, fs.ErrNotExist):
		return held.told.lastAttr(), nil
	}
	return attr, err
}

// descriptor is an open file.
type descriptor struct {
	fs.Handle
	inode inode

	// These are for a file that appends.
	mu      sync.Mutex // guards all three
	stop    int64      // where a read meets the end of the file, however that has grown
	stopped bool       // the last read has met it
	reached int64      // the end of the furthest read
}

func openDescriptor(held inode) (*descriptor, error) {
	handle, err := held.node.(fs.File).Open()
	if err != nil {
		return nil, err
	}
	d := &descriptor{Handle: handle, inode: held}
	if !held.key.appends {
		return d, nil
	}
	attr, err := held.stat()
	if err != nil {
		handle.Close()
		return nil, err
	}
	d.stop = attr.Size
	return d, nil
}

// readToStop makes a reader meet the end of the file before it sees what was appended since
// it began, so that one which feeds the file that it reads comes to an end. It begins anew
// after that, and when it seeks ahead, which it may do by a later stat.
func (d *descriptor) readToStop(offset int64, size int) ([]byte, error) {
	d.mu.Lock()
	stop := d.stop
	beginsAnew := d.stopped || offset > d.reached
	d.mu.Unlock()
	if beginsAnew {
		attr, err := d.inode.stat()
		if err != nil {
			return nil, err
		}
		stop = attr.Size
	} else {
		size = int(min(int64(size), stop-offset))
	}
	var data []byte
	var err error
	if size > 0 {
		data, err = d.Read(offset, size)
	}
	end := offset + int64(len(data))
	d.mu.Lock()
	defer d.mu.Unlock()
	d.stop = stop
	d.stopped = len(data) == 0
	d.reached = max(d.reached, end)
	return data, err
}

// unopened is the handle of a file that the kernel will most likely read from its cache.
type unopened struct{ file fs.File }

func (u unopened) Read(offset int64, size int) ([]byte, error) {
	handle, err := u.file.Open()
	if err != nil {
		return nil, err
	}
	defer handle.Close()
	return handle.Read(offset, size)
}

func (unopened) Close() {}
