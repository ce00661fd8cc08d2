package alive

import (
	"maps"
	"testing"
)

func TestAProcessIsKnownByItsStartUnlessItHasEnded(t *testing.T) {
	const rest = " 1 839 839 0 -1 4194304 90 0 0 0 0 0 0 0 20 0 1 0 181538 8192 200\n"
	for stat, want := range map[string]int64{
		"839 (claude) S" + rest:    181538,
		"839 (a) Z (b c) R" + rest: 181538,
		"839 (claude) Z" + rest:    0,
		"839 (claude) S 1":         0,
		"":                         0,
	} {
		process, found := parseStat(stat)
		if process.StartTicks != want || found != (want != 0) {
			t.Errorf("%q: got %v, %v, want %d", stat, process, found, want)
		}
	}
}

func TestOnlyExclusiveFlocksThatAreHeldCount(t *testing.T) {
	got := parseLocks(`1: FLOCK  ADVISORY  WRITE 839 fe:1a:4242 0 EOF
1: -> FLOCK  ADVISORY  WRITE 840 fe:1a:4242 0 EOF
2: FLOCK  ADVISORY  READ 841 fe:1a:4243 0 EOF
3: POSIX  ADVISORY  WRITE 842 fe:1a:4244 0 EOF
`)
	want := map[lockedFile]int64{{0xfe, 0x1a, 4242}: 839}
	if !maps.Equal(got.holders, want) {
		t.Errorf("got %v, want %v", got.holders, want)
	}
}
