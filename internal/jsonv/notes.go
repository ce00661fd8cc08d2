package jsonv

import "sync/atomic"

// Each step down into a line crosses the values on its way, so a long string would be crossed
// once for every object around it, and again for every Get. But the check of the line has seen
// where each value ends. A Value is only a string, with no room to carry that, so the size is
// kept in a table under the value's address, for as long as its bytes stay as they are.

// The sizes that are noted. A shorter value is crossed about as quickly as it is noted.
const (
	shortestNoted = 128
	longestNoted  = 1<<sizeBits - 1
)

// An entry is an address, which has 48 bits in Go, and below it a size.
const sizeBits = 16

// notedSizes is shared by all goroutines. A value that loses its slot to another is crossed again.
var notedSizes [1 << 16]atomic.Uint64

// slotOf keeps the slots of one buffer together. An address's low bits part the values that
// start side by side, as in [{.
func slotOf(value string) *atomic.Uint64 {
	const bytesPerSlot, neighbours = 32, 16
	at := address(value)
	slot := (at / bytesPerSlot) ^ (at % neighbours)
	return &notedSizes[slot%uintptr(len(notedSizes))]
}

// notedSize returns the size of the value that s starts with, or 0 if that is not noted.
func notedSize(s string) int {
	entry := slotOf(s).Load()
	size := int(entry & longestNoted)
	if entry>>sizeBits != uint64(address(s)) || size > len(s) {
		return 0
	}
	return size
}

// Notes makes the objects that it has checked quicker to read. Its owner must call Forget
// before their memory is written to. A nil *Notes checks, and notes nothing.
type Notes struct {
	values []string // holding them keeps their addresses from being reused
}

func (n *Notes) add(value string) {
	if n == nil || len(value) > longestNoted {
		return
	}
	n.values = append(n.values, value)
	slotOf(value).Store(uint64(address(value))<<sizeBits | uint64(len(value)))
}

// Forget withdraws all that has been noted. The objects still read the same.
func (n *Notes) Forget() {
	for _, value := range n.values {
		slotOf(value).Store(0)
	}
	clear(n.values)
	n.values = n.values[:0]
}
