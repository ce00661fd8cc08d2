//go:build linux

package integration

import (
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"time"
)

func imageBlock(data string) string {
	return `{"type":"image","source":{"type":"base64","media_type":"image/png","data":"` + data + `"}}`
}

func TestALongPictureIsNeverHeld(t *testing.T) {
	root, c := newClaude(t)
	half := strings.Repeat("pixel\xff\xff", 3<<19)
	// The first two differ only where abridging cuts them.
	contents := []string{pngStart + half + "a" + half, pngStart + half + "b" + half, pngStart + half + half + "cc", pngStart}
	wrapped := strings.ReplaceAll(inBase64(contents[2]), "/", `\/`)
	wrapped = strings.ReplaceAll(wrapped, "G", `\u0047\n`)
	blocks := []string{
		imageBlock(inBase64(contents[0])), imageBlock(inBase64(contents[1])), imageBlock(wrapped), imageBlock(inBase64(pngStart)),
	}
	c.Chain("user", `"message": {"role": "user", "content": [`+strings.Join(blocks, ", ")+`]}`)
	c.Close()
	mnt := mountStores(t, root)
	for i, content := range contents {
		name := fmt.Sprintf("records/1.%d.png", i+1)
		equal(t, name+" is intact", read(t, mnt.session(chat, name)) == content, true)
	}
	mnt.staysUnder(t, 128)
}

func TestEditsWithNoResultAreLookedForTogether(t *testing.T) {
	root, c := newClaude(t)
	const edits = 3000
	for i := range edits {
		call := fmt.Sprintf(`{"type":"tool_use","id":"t%d","name":"Edit","input":{"file_path":"f%[1]d"}}`, i)
		c.Chain("assistant", `"message":{"content":[`+call+`]}`)
		if i%2 == 0 {
			c.Chain("user", fmt.Sprintf(`"message":{"content":[{"type":"tool_result","tool_use_id":"t%d","is_error":true}]}`, i))
		}
	}
	c.Close()
	mnt := mountStores(t, root)
	mnt.readsAtMost(t, 20*c.Size, "changes.diff", func() {
		patch := read(t, mnt.session(chat, "whole/changes.diff"))
		equal(t, "edits with no result", strings.Count(patch, "no result is logged"), edits/2)
	})
}

func patchEnd(id int, changes ...string) string {
	const format = `{"type":"patch_apply_end","call_id":"call_%024d","success":true,"changes":{%s}}`
	return fmt.Sprintf(format, id, strings.Join(changes, ","))
}

func updateOf(file int, hunks string) string {
	return fmt.Sprintf(`"/srv/f%d":{"type":"update","unified_diff":%q}`, file, hunks)
}

func TestAPatchOfManyFilesIsReadOnce(t *testing.T) {
	root, c := newCodexThread(t)
	changes := make([]string, 2000)
	for i := range changes {
		changes[i] = updateOf(i, "@@ -1 +1 @@\n-a\n+b\n")
	}
	c.Append("event_msg", patchEnd(1, changes...))
	c.Close()
	mnt := mountStores(t, root)
	mnt.readsAtMost(t, 20*c.Size, "changes.diff", func() {
		equal(t, "files", strings.Count(read(t, mnt.session(c.ID, "whole/changes.diff")), "\n+b\n"), len(changes))
	})
}

func TestAHundredThousandEditsFitInMemory(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes several seconds")
	}
	root, c := newCodexThread(t)
	const edits = 100_000
	for i := range edits {
		hunk := fmt.Sprintf("@@ -%d +%[1]d,2 @@\n line %[1]d\n+line %d\n", i+1, i+2)
		c.Append("event_msg", patchEnd(i, updateOf(1, hunk)))
	}
	c.Close()
	mnt := mountStores(t, root)
	equal(t, "added lines", strings.Count(read(t, mnt.session(c.ID, "whole/changes.diff")), "\n+line "), edits)
	mnt.staysUnder(t, 128)
}

func TestAMountLetsGoOfDeletedSessions(t *testing.T) {
	root := t.TempDir()
	logOf := func(id int) string {
		return fmt.Sprintf("%s/projects/-w/%08d-1111-4111-8111-111111111111.jsonl", root, id)
	}
	create := func(from, to int) {
		for id := from; id < to; id++ {
			write(t, logOf(id), `{"type":"user","uuid":"u","cwd":"/w","message":{"content":"kelp"}}`+"\n")
		}
	}
	create(0, 2)
	mnt := mountStores(t, root)
	at := func(id int, name string) string {
		return mnt.session(fmt.Sprintf("%08d-1111-4111-8111-111111111111", id), name)
	}
	open := func(path string) *os.File {
		file, err := os.Open(path)
		check(t, err)
		t.Cleanup(func() { _ = file.Close() })
		return file
	}
	deleted, kept, followed := open(at(0, "whole")), open(at(1, "whole")), open(at(0, "whole/transcript.md"))
	_, err := followed.ReadAt(make([]byte, 1), 0)
	check(t, err)
	check(t, os.Remove(logOf(0)))

	create(2, 1300) // with seven inodes each, enough for a sweep
	settle()
	for id := 2; id < 1300; id++ {
		names(t, at(id, ""))
	}

	within(t, 10*time.Second, "the deleted session's directory is dropped", func() bool {
		_, err := deleted.Stat()
		return os.IsNotExist(err)
	})
	_, err = kept.Readdirnames(0)
	check(t, err)
	_, err = followed.Stat()
	check(t, err)
	text, err := io.ReadAll(followed)
	check(t, err)
	contains(t, string(text), "kelp")
	create(0, 1)
	settle()
	contains(t, read(t, at(0, "latest.md")), "kelp")
}
