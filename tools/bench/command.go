package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"
)

// wordBreak separates the words of a variable that stands for several. No path has it.
const wordBreak = "\x00"

func (r *runner) command(line string) *exec.Cmd {
	var words []string
	for _, word := range strings.Fields(line) {
		switch word {
		case "acpfs":
			words = append(words, r.binary, "--store", r.variables["STORE"])
		case "$PATTERN":
			words = append(words, fmt.Sprint("--ignore-case=", r.pattern.ignoreCase), "--", r.pattern.text)
		default:
			expanded := os.Expand(word, func(name string) string { return r.variables[name] })
			words = append(words, strings.Split(expanded, wordBreak)...)
		}
	}
	command := exec.Command(words[0], words[1:]...)
	command.Env = []string{"HOME=" + r.home, "PATH=" + os.Getenv("PATH")}
	command.Dir = r.workDir
	command.Stderr = os.Stderr
	return command
}

// cost is what a run took.
type cost struct {
	wall, cpu time.Duration
	// peak is the most resident memory, in bytes.
	peak uint64
}

func costOf(state *os.ProcessState, wall time.Duration) cost {
	peak := uint64(state.SysUsage().(*syscall.Rusage).Maxrss) << 10 // Linux counts KiB
	return cost{wall, state.UserTime() + state.SystemTime(), peak}
}

// run runs a command, or two with " | " between them, and waits as a shell does. nil discards the output.
func (r *runner) run(line string, output io.Writer) (cost, error) {
	line, readerLine, isPiped := strings.Cut(line, " | ")
	command := r.command(line)
	if output == nil && strings.HasPrefix(line, "grep") { // which stops at the first hit if its output is /dev/null
		output = io.Discard
	}
	start := time.Now()
	var err error
	if isPiped {
		err = runPiped(command, r.command(readerLine), output)
	} else {
		command.Stdout = output
		err = command.Run()
	}
	wall := time.Since(start)
	var exit *exec.ExitError
	if errors.As(err, &exit) && (exit.ExitCode() == 1 && isSearch(line) || isPiped && isByClosedPipe(exit)) {
		err = nil
	}
	if err != nil {
		return cost{}, fmt.Errorf("%s: %w", line, err)
	}
	return costOf(command.ProcessState, wall), nil
}

// isSearch reports whether a command's status of 1 means that it found nothing.
func isSearch(line string) bool {
	starts := func(search string) bool { return strings.HasPrefix(line, search) }
	return slices.ContainsFunc([]string{"rg ", "grep ", "acpfs grep ", "acpfs sessions "}, starts)
}

func isByClosedPipe(exit *exec.ExitError) bool {
	const asByShell = 128 + int(syscall.SIGPIPE)
	return exit.ExitCode() == asByShell || exit.Sys().(syscall.WaitStatus).Signal() == syscall.SIGPIPE
}

func runPiped(writer, reader *exec.Cmd, output io.Writer) error {
	pipe, err := writer.StdoutPipe()
	if err != nil {
		return err
	}
	reader.Stdin = pipe
	reader.Stdout = output
	if err := writer.Start(); err != nil {
		return err
	}
	return errors.Join(reader.Run(), pipe.Close(), writer.Wait())
}

func (r *runner) output(line string) (string, error) {
	var output strings.Builder
	_, err := r.run(line, &output)
	return output.String(), err
}
