//go:build linux

package integration

import (
	"strings"
	"testing"
)

func TestADaemonTaskIsFollowedAcrossItsFiles(t *testing.T) {
	t.Parallel()
	root, m := newMux(t, 8<<20, "")
	for _, id := range []string{"dev", "link"} {
		row := `{"process":{"id":"s/ID","taskId":"ID","state":"running","origin":"daemon_task"}}`
		m.Record("mux", "process_update", strings.ReplaceAll(row, "ID", id))
	}
	m.Close()
	kept := root + "/bg/" + chat
	write(t, kept+"/dev.out.4", "one\n")
	sh(t, kept, "ln -s dev.out.4 link.out.0")
	dir := mountStores(t, root).session(chat, "processes", "running")
	equal(t, "behind a link", sh(t, dir, "echo link/*"), "link/command link/info.json")

	followed := sh(t, dir, `exec 3< <(exec timeout 20 tail -s 0.01 --pid $$ -f dev/output)
		next() { read -r line <&3; echo -n "$line "; }
		next; cd `+kept+`
		echo two > dev.out.8; next
		echo six > dev.out.12; rm dev.out.4; next
		echo ten >> dev.out.12; next; echo end`)
	equal(t, "followed", followed, "one two six ten end")
}
