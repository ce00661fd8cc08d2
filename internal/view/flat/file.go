package flat

import (
	"encoding/binary"

	"github.com/cespare/xxhash/v2"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/log/transcript"
	"acpfs/internal/view/whole"
)

// pieceBytes is about how much of a file is made at a time.
const pieceBytes = 512 << 10

// file measures rows, and leaves their texts to be fetched when they are read.
func (table *Table) file(rows []*row) File {
	f := new(whole.File)
	version := xxhash.New()
	var line jsonv.Builder
	start, size := 0, 0
	for i, r := range rows {
		line.Bytes = line.Bytes[:0]
		table.writeRow(&line, r, "")
		size += len(line.Bytes) + int(r.Size)
		line.Bytes = binary.LittleEndian.AppendUint64(line.Bytes, r.Words)
		_, _ = version.Write(line.Bytes)
		if size >= pieceBytes || i == len(rows)-1 {
			piece, pieceSize := rows[start:i+1], size
			f.AddRendered(int64(size), func() ([]byte, error) { return table.render(piece, pieceSize) })
			start, size = i+1, 0
		}
	}
	made := File{File: f, Version: version.Sum64()}
	if len(rows) > 0 {
		made.Modified = rows[len(rows)-1].clock
	}
	return made
}

func (table *Table) render(rows []*row, size int) ([]byte, error) {
	texts, err := textsOf(rows)
	if err != nil {
		return nil, err
	}
	out := jsonv.Builder{Bytes: make([]byte, 0, size)}
	for i, r := range rows {
		table.writeRow(&out, r, texts[i])
	}
	return out.Bytes, nil
}

// textsOf returns the text of each row. It holds one section's texts at a time, since the rows of
// sessions that ran side by side alternate.
func textsOf(rows []*row) ([]jsonv.Text, error) {
	bySection := map[*section][]int{}
	for i, r := range rows {
		bySection[r.section] = append(bySection[r.section], i)
	}
	texts := make([]jsonv.Text, len(rows))
	for s, indexes := range bySection {
		t, err := rows[indexes[0]].log.source.Transcript()
		if err != nil {
			return nil, err
		}
		all, err := s.texts(t)
		if err != nil {
			return nil, err
		}
		for _, i := range indexes {
			r := rows[i]
			end := int(r.From) + int(r.Size)
			if end > len(all) || xxhash.Sum64(all[r.From:end]) != r.Words {
				return nil, transcript.ErrStale // the log has been rewritten
			}
			texts[i] = jsonv.Text(all[r.From:end])
		}
	}
	return texts, nil
}
