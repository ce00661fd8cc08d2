package main

import (
	"errors"
	"os"
	"os/signal"
	"sync"
	"syscall"
)

// errClosedPipe ends a command quietly, with the status that SIGPIPE would have given.
const errClosedPipe = exitStatus(128 + syscall.SIGPIPE)

// stdout turns a closed pipe into an error, so that a command still cleans up.
type stdout struct{}

var catchPipe = sync.OnceFunc(func() { signal.Ignore(syscall.SIGPIPE) })

func (stdout) Write(p []byte) (n int, err error) {
	catchPipe()
	statusLine.beforeOutput(func() { n, err = os.Stdout.Write(p) })
	if errors.Is(err, syscall.EPIPE) {
		err = errClosedPipe
	}
	return n, err
}
