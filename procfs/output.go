package procfs

import (
	"errors"
	"io/fs"

	"acpfs/internal/transcript"
	"acpfs/safeopen"
)

var errNotRecorded = errors.New("the log names no output file and holds no output")

// outputSize returns nil with an error.
func (r *Row) outputSize(outputs *safeopen.Outputs) (*int64, error) {
	if r.OutputRecord != 0 {
		return &r.OutputBytes, nil
	}
	file, err := r.open(outputs)
	if err != nil {
		return nil, err
	}
	file.Close()
	return &file.Stamp.Size, nil
}

func (r *Row) open(outputs *safeopen.Outputs) (*safeopen.File, error) {
	if r.OutputFile == "" {
		return nil, errNotRecorded
	}
	return outputs.Open(r.OutputFile, r.TaskID)
}

// OpenOutput opens the process's output file. Whatever prevents that, the error
// matches fs.ErrNotExist, and Info gives the reason.
func (r *Row) OpenOutput() (*safeopen.File, error) {
	var outputs safeopen.Outputs
	defer outputs.Close()
	file, err := r.open(&outputs)
	if err != nil {
		return nil, errors.Join(fs.ErrNotExist, err)
	}
	return file, nil
}

// LoggedOutput returns the output of a process whose OutputRecord is set.
func (r *Row) LoggedOutput() ([]byte, error) {
	t, err := r.log.Transcript()
	if err != nil {
		return nil, err
	}
	var output []byte
	err = t.At(r.OutputRecord, transcript.Scan{Whole: true}, func(record *transcript.Record) error {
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
