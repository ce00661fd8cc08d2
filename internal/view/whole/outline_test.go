package whole_test

import (
	"fmt"
	"strings"
	"testing"

	"acpfs/internal/store/claude"
	"acpfs/internal/synth"
	"acpfs/internal/testkit/storetest"
)

func TestTheOutlineListsEachCommitOnceWhereverPagesAreCut(t *testing.T) {
	const commits = 20
	root := t.TempDir()
	c := synth.New(1).Claude(root, "/w", "s")
	c.Prompt("Commit each step.")
	for i := range commits {
		announced := fmt.Sprintf("[main %07x] Step %d\n", i, i)
		script := "cat > msg <<EOF\n" + strings.Repeat("Why it changed.\n", 12*i) + "EOF\ngit commit -F msg"
		c.Bash(script, announced+strings.Repeat(" create mode 100644 a\n", 90), 0)
		c.Bash("cat old.log", announced, 0)
	}
	c.Close()
	for _, pageBytes := range []int{4 << 10, 6 << 10, 128 << 10} {
		outline := storetest.Open(t, claude.Kind, root).Fresh(pageBytes).Read("sessions/s/whole/outline.md")
		for i := range commits {
			line := fmt.Sprintf("Commit `%07x` on `main`: Step %d\n", i, i)
			if count := strings.Count(outline, line); count != 1 {
				t.Errorf("with pages of %d bytes, %q is listed %d times", pageBytes, line, count)
			}
		}
	}
}
