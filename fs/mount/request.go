package mount

import (
	"errors"
	"syscall"
	"time"

	"github.com/hanwen/go-fuse/v2/fuse"

	"acpfs/fs"
	"acpfs/internal/base/parallel"
	"acpfs/internal/base/warn"
)

// interruptGrace is how long a request goes on after its caller got a signal. Most
// signals are harmless, and most callers do not expect EINTR from a file; but one that
// waits for a stalled store must be able to leave.
const interruptGrace = 2 * time.Second

// answer runs work, which may read a store, and returns its result unless the caller
// gives up. Work is never cancelled, since other requests may share it; abandon, if
// not nil, gets a result that came too late.
func answer[V any](cancel <-chan struct{}, work func() (V, error), abandon func(V)) (V, fuse.Status) {
	type result struct {
		value V
		err   error
	}
	done := make(chan result, 1)
	run(func() {
		value, err := parallel.Guard(work)
		done <- result{value, err}
	})
	var expired <-chan time.Time
	for {
		select {
		case r := <-done:
			return r.value, status(r.err)
		case <-cancel:
			cancel = nil
			expired = time.After(interruptGrace)
		case <-expired:
			go func() {
				if r := <-done; r.err == nil && abandon != nil {
					abandon(r.value)
				}
			}()
			var none V
			return none, fuse.EINTR
		}
	}
}

// idle hands work to goroutines whose stacks have grown already.
var (
	idle      = make(chan func())
	idleSlots = make(chan struct{}, 8)
)

func run(work func()) {
	select {
	case idle <- work:
	default:
		go func() {
			for {
				work()
				select {
				case idleSlots <- struct{}{}:
					work = <-idle
					<-idleSlots
				default:
					return
				}
			}
		}()
	}
}

// status is the one place where errors become error numbers.
func status(err error) fuse.Status {
	switch {
	case err == nil:
		return fuse.OK
	case errors.Is(err, fs.ErrNeverExists):
		return never
	case errors.Is(err, fs.ErrStale):
		return fuse.Status(syscall.ESTALE)
	case errors.Is(err, fs.ErrNotExist):
		return fuse.ENOENT
	case errors.Is(err, fs.ErrTooLarge):
		return fuse.Status(syscall.EFBIG)
	}
	warn.Once(err.Error())
	return fuse.EIO
}

// never is the status of a lookup whose ENOENT the kernel may keep. It is not sent.
const never = fuse.Status(-100)
