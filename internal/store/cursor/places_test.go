package cursor

import (
	"slices"
	"testing"
)

func TestTheEditorsPlaceDependsOnTheSystem(t *testing.T) {
	getenv := func(name string) string { return map[string]string{"HOME": "/h", "XDG_CONFIG_HOME": "/x"}[name] }
	for system, editor := range map[string]string{
		"linux": "/x/Cursor/User", "darwin": "/h/Library/Application Support/Cursor/User",
	} {
		if got, want := places(getenv, system), []string{"/h/.cursor", "/x/cursor", editor}; !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", system, got, want)
		}
	}
}
