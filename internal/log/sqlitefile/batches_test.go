package sqlitefile

import (
	"slices"
	"testing"
)

func TestABatchIsBoundedByBytesAndByCount(t *testing.T) {
	_, d := newLedger(t)
	sizes := append([]int{batchBytes / 2, batchBytes / 2, 1, 3 * batchBytes}, make([]int, mostInBatch+1)...)
	unyielded := 0
	read := func(_ *Reader, size int) (int, int, error) {
		unyielded++
		return size, size, nil
	}
	var got, batches []int
	for size, err := range ReadEach(d, sizes, read) {
		check(t, err)
		got = append(got, size)
		if unyielded > 0 {
			batches = append(batches, unyielded)
			unyielded = 0
		}
	}
	if want := []int{2, 2, mostInBatch, 1}; !slices.Equal(batches, want) || !slices.Equal(got, sizes) {
		t.Errorf("batches of %v give %v, want batches of %v", batches, got, want)
	}
}
