package fs

import (
	"io"

	"acpfs/internal/view/whole"
)

// Stream writes the file with a name in dir as it is made, if that is sooner than a lookup,
// which has to learn the file's size first. It reports whether the file is such a one.
func Stream(out io.Writer, dir Node, name string) (isStreamed bool, err error) {
	d, isWhole := dir.(wholeDir)
	if !isWhole || name != transcriptName {
		return false, nil
	}
	t, err := d.transcript()
	if err != nil {
		return true, err
	}
	defer t.Pin(t.All())()
	follow := func(render func() ([]byte, error)) ([]byte, error) { return readFollowing(d.logRef, render) }
	return true, whole.WriteTranscript(out, t, follow)
}
