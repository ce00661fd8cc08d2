package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
	"syscall"
)

// A daemon is this program run again in a session of its own. It tells its parent
// through a pipe that the mount is ready, or why it is not.
const (
	daemonVariable = "ACPFS_DAEMON"
	readyFD        = 3
	ready          = "ready"
)

func isDaemon() bool { return os.Getenv(daemonVariable) != "" }

func startDaemon() error {
	program, err := os.Executable()
	if err != nil {
		return err
	}
	readEnd, writeEnd, err := os.Pipe()
	if err != nil {
		return err
	}
	daemon := exec.Command(program, os.Args[1:]...)
	daemon.Env = append(os.Environ(), daemonVariable+"=1")
	daemon.ExtraFiles = []*os.File{writeEnd}
	daemon.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	startErr := daemon.Start()
	closeErr := writeEnd.Close()
	if err := errors.Join(startErr, closeErr); err != nil {
		return err
	}
	report, err := io.ReadAll(readEnd)
	if err != nil || string(report) == ready {
		return err
	}
	exit := daemon.Wait()
	return errors.New(cmp.Or(string(report), fmt.Sprint("the daemon ended before it mounted: ", exit)))
}

var reported sync.Once

// reportReady tells a waiting parent the first result that it is given.
func reportReady(err error) {
	reported.Do(func() {
		if !isDaemon() {
			return
		}
		parent := os.NewFile(readyFD, "parent")
		defer parent.Close()
		if err != nil {
			fmt.Fprint(parent, err)
		} else {
			fmt.Fprint(parent, ready)
		}
	})
}
