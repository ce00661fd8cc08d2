package event

import (
	"strings"
	"testing"
)

func TestAddingManyTextsCopiesEachAboutOnce(t *testing.T) {
	var e Event
	allocations := testing.AllocsPerRun(1, func() {
		e = Event{}
		for range 30_000 {
			e.AddText("block")
		}
	})
	if allocations > 100 || string(e.Text) != strings.Repeat(`block\n`, 29_999)+"block" {
		t.Errorf("%v allocations made %.50q", allocations, e.Text)
	}
}

func TestCopiesOfAnEventKeepTheirOwnTexts(t *testing.T) {
	var e Event
	e.AddText("a")
	e.AddText("b")
	other := e
	e.AddText("c")
	other.AddText("d")
	if e.Text != `a\nb\nc` || other.Text != `a\nb\nd` {
		t.Errorf("got %q and %q", e.Text, other.Text)
	}
}
