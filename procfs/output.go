package procfs

import (
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/cespare/xxhash/v2"

	"acpfs/internal/log/transcript"
	"acpfs/safeopen"
)

var errNotRecorded = errors.New("the log names no output file and holds no output")

// Output is a process's output, open for reading.
type Output struct {
	OutputReader
	// Stamp has the offset of the output's end as its size.
	Stamp safeopen.Stamp
	// Start is the offset of the first byte that is still kept.
	Start int64
}

// OutputReader reads an output, also what it gains after it was opened.
type OutputReader interface {
	io.ReaderAt
	Close()
}

// outputSize returns nil with an error.
func (r *Row) outputSize(outputs *safeopen.Outputs) (*int64, error) {
	if r.OutputRecord != 0 {
		return &r.OutputBytes, nil
	}
	output, err := r.open(outputs)
	if err != nil {
		return nil, err
	}
	output.Close()
	size := output.Stamp.Size - output.Start
	return &size, nil
}

func (r *Row) open(outputs *safeopen.Outputs) (*Output, error) {
	if r.log.TaskOutput != nil && r.RunByStore {
		pieces, err := r.log.TaskOutput(r.TaskID)
		if err != nil {
			return nil, err
		}
		return &Output{OutputReader: pieces, Stamp: pieces.Stamp, Start: pieces.Start}, nil
	}
	file, err := r.openFile(outputs)
	if err != nil {
		return nil, err
	}
	return &Output{OutputReader: file, Stamp: file.Stamp}, nil
}

func (r *Row) openFile(outputs *safeopen.Outputs) (*safeopen.File, error) {
	if r.OutputFile != "" {
		return outputs.Open(r.OutputFile, r.TaskID)
	}
	t, err := r.log.Transcript()
	if err != nil {
		return nil, err
	}
	if t.Format.ProcessOutput == nil {
		return nil, errNotRecorded
	}
	return t.Format.ProcessOutput(&r.Process)
}

// OpenOutput opens the process's output. Whatever prevents that, the error
// matches fs.ErrNotExist, and Info gives the reason.
func (r *Row) OpenOutput() (*Output, error) {
	var outputs safeopen.Outputs
	defer outputs.Close()
	output, err := r.open(&outputs)
	if err != nil {
		return nil, errors.Join(fs.ErrNotExist, err)
	}
	return output, nil
}

// LoggedOutput returns the output of a process whose OutputRecord is set.
func (r *Row) LoggedOutput() ([]byte, error) {
	t, err := r.log.Transcript()
	if err != nil {
		return nil, err
	}
	return r.outputIn(t)
}

// LoggedOutputSum returns the size and a hash of LoggedOutput, from the cache if it can.
func (r *Row) LoggedOutputSum() (size int64, hash uint64, err error) {
	type sum struct {
		Size int64
		Hash uint64
	}
	t, err := r.log.Transcript()
	if err != nil {
		return 0, 0, err
	}
	known, err := transcript.Digest(t, transcript.Key{Name: fmt.Sprint("output ", r.OutputRecord)}, func() (sum, error) {
		output, err := r.outputIn(t)
		return sum{int64(len(output)), xxhash.Sum64(output)}, err
	})
	return known.Size, known.Hash, err
}

func (r *Row) outputIn(t *transcript.Transcript) ([]byte, error) {
	var output []byte
	err := t.At(r.OutputRecord, transcript.Scan{Whole: true}, func(record *transcript.Record) error {
		for i := range record.Events {
			output = append(output, record.Events[i].Text.Plain()...)
		}
		return nil
	})
	return output, err
}

func whyUnavailable(err error) string {
	var refusal *safeopen.Refusal
	switch {
	case errors.As(err, &refusal):
		return "refused: " + refusal.Reason
	case errors.Is(err, fs.ErrNotExist):
		return "the output file is gone"
	}
	return err.Error()
}
