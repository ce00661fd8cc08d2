package safeopen

import (
	"errors"
	"io"
	"io/fs"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Stamp is what stat says of a file's identity and version.
type Stamp struct {
	Device, Inode uint64
	Size          int64
	// Modified is the mtime and Changed the ctime, in Unix nanoseconds. No program can set the ctime back.
	Modified, Changed int64
}

// SameFile reports whether both stamps are of one inode.
func (s Stamp) SameFile(other Stamp) bool {
	return s.Device == other.Device && s.Inode == other.Inode
}

// File is a regular file that is open for reading.
type File struct {
	// Stamp is the file's state when it was opened.
	Stamp Stamp
	fd    int
	name  target
}

// linkRule says how many hard links a file may have.
type linkRule uint8

const (
	oneLink linkRule = iota
	anyLinks
)

func regular(fd int, name target, links linkRule) (*File, error) {
	defer end(begin(name))
	var st unix.Stat_t
	err := unix.Fstat(fd, &st)
	switch {
	case err != nil:
		err = &fs.PathError{Op: "stat", Path: name.path(), Err: err}
	case st.Mode&unix.S_IFMT != unix.S_IFREG:
		err = refuse(name.path(), notRegular)
	case links == oneLink && st.Nlink > 1:
		err = refuse(name.path(), "the file has more than one hard link")
	default:
		return &File{Stamp: stampOf(&st), fd: fd, name: name}, nil
	}
	closeFD(fd)
	return nil, err
}

func stampOf(st *unix.Stat_t) Stamp {
	return Stamp{Device: deviceOf(st), Inode: st.Ino, Size: st.Size, Modified: st.Mtim.Nano(), Changed: st.Ctim.Nano()}
}

// Restat returns the file's state now.
func (f *File) Restat() (Stamp, error) {
	defer end(begin(f.name))
	var st unix.Stat_t
	if err := unix.Fstat(f.fd, &st); err != nil {
		return Stamp{}, &fs.PathError{Op: "stat", Path: f.name.path(), Err: err}
	}
	return stampOf(&st), nil
}

// ReadAt implements io.ReaderAt.
func (f *File) ReadAt(p []byte, offset int64) (int, error) {
	done := 0
	for done < len(p) {
		n, err := f.readOnce(p[done:], offset+int64(done))
		if err != nil {
			return done, &fs.PathError{Op: "read", Path: f.name.path(), Err: err}
		}
		if n == 0 {
			return done, io.EOF
		}
		done += n
	}
	return done, nil
}

// readOnce asks for a bounded piece, so that a long read over a slow link is seen to move.
func (f *File) readOnce(p []byte, offset int64) (int, error) {
	const piece = 256 << 10
	defer end(begin(f.name))
	return retry(func() (int, error) { return unix.Pread(f.fd, p[:min(len(p), piece)], offset) })
}

// ReadAll returns the bytes that the file had when opened, unless they are over limit.
func (f *File) ReadAll(limit int64) (string, error) {
	if f.Stamp.Size > limit {
		return "", tooLarge(f.name.path(), f.Stamp.Size, limit)
	}
	data := make([]byte, f.Stamp.Size)
	n, err := f.ReadAt(data, 0)
	if err != nil && !errors.Is(err, io.EOF) {
		return "", err
	}
	return unsafe.String(unsafe.SliceData(data), n), nil
}

// Close releases the file.
func (f *File) Close() {
	defer end(begin(f.name))
	closeFD(f.fd)
}
