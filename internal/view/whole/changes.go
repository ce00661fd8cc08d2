package whole

import (
	"acpfs/internal/log/transcript"
	"acpfs/internal/view/changes"
)

// Changes returns changes.diff, given the parts of the patch.
func Changes(parts []changes.Part) *File {
	const pieceBytes = 256 << 10
	f := new(File)
	start := 0
	size := 0
	for i, part := range parts {
		size += part.Size
		if size >= pieceBytes || i == len(parts)-1 {
			f.add(patchPiece(parts[start:i+1], size))
			start = i + 1
			size = 0
		}
	}
	return f
}

func patchPiece(parts []changes.Part, size int) piece {
	return piece{size: int64(size), render: func() ([]byte, error) {
		out := make([]byte, 0, size)
		for _, part := range parts {
			var err error
			if out, err = part.Append(out); err != nil {
				return nil, err
			}
		}
		if len(out) != size {
			return nil, transcript.ErrStale
		}
		return out, nil
	}}
}
