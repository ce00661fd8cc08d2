package sqlitefile

import "iter"

// A batch is one Read. It is short, since a busy writer would disturb a long one.
const (
	mostInBatch = 128
	batchBytes  = 1 << 20 // unless its last value has more
)

// ReadEach yields what read makes of each key, in order, and ends after an error. read also returns the value's
// size in bytes, and must have no other effect.
func ReadEach[K, V any](d *Database, keys []K, read func(*Reader, K) (V, int, error)) iter.Seq2[V, error] {
	return func(yield func(V, error) bool) {
		for rest := keys; len(rest) > 0; {
			batch, err := Read(d, func(r *Reader) ([]V, error) { return readBatch(r, rest, read) })
			if err != nil {
				var none V
				yield(none, err)
				return
			}
			for _, value := range batch {
				if !yield(value, nil) {
					return
				}
			}
			rest = rest[len(batch):]
		}
	}
}

func readBatch[K, V any](r *Reader, keys []K, read func(*Reader, K) (V, int, error)) (values []V, _ error) {
	bytes := 0
	for _, key := range keys {
		value, size, err := read(r, key)
		if err != nil {
			return nil, err
		}
		values = append(values, value)
		if bytes += size; bytes >= batchBytes || len(values) == mostInBatch {
			break
		}
	}
	return values, nil
}
