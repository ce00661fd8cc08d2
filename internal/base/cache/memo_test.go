package cache

import "testing"

func TestAnOwnerThatKeepsChangingCostsOnlyItsOwnEntry(t *testing.T) {
	budget := NewBudget(10 * entryOverhead)
	quiet, busy := budget.For("quiet"), budget.For("busy")
	quiet.Put("key", "kept", 0)
	for version := range uint64(100) {
		busy.At(version).Put("key", version, 0)
	}
	if value, _ := Peek[string](quiet, "key"); value != "kept" {
		t.Errorf("the quiet owner has %q", value)
	}
	if _, found := Peek[uint64](busy.At(98), "key"); found {
		t.Error("an old version was given a newer one's value")
	}
	if value, _ := Peek[uint64](busy.At(99), "key"); value != 99 {
		t.Errorf("the newest version has %d", value)
	}
}
