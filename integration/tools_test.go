//go:build linux

package integration

import (
	"errors"
	"fmt"
	"io"
	"os"
	"testing"

	"golang.org/x/sys/unix"
)

// Each program gets a mount of its own, so that none finds the kernel's cache filled.
func TestEverydayProgramsGetTheSameBytesAsCat(t *testing.T) {
	root, c := newClaude(t)
	tasks := t.TempDir() + "/tasks"
	write(t, tasks+"/b.output", c.Code(300_000))
	c.Background("b", "make", tasks+"/b.output")
	c.Bash("dump", c.Code(200_000), 0)
	for range 30 {
		c.Turn(4000)
	}
	c.Close()
	want := t.TempDir()
	files := sh(t, mountStores(t, root).dir, `find . -type f | while read -r f; do mkdir -p "$2/${f%/*}"; acpfs cat --store "$1" "$f" > "$2/$f"; echo "$f"; done`, root, want)
	each := func(command string) string {
		return `while read -r f; do mkdir -p "$2/${f%/*}"; ` + command + `; done <<< "$3"`
	}
	for program, script := range map[string]string{
		"cp":    `cp -a . "$2"; diff -r . "$2"`,
		"tar":   `tar -c . | tar -x -C "$2"`,
		"rsync": `rsync -a . "$2"; test -z "$(rsync -ai . "$2")"`,
		"less":  each(`less "$f" > "$2/$f"`),
		"vim":   each(`vim -u NONE -i NONE -b -es -c "w $2/$f" -c q "$f" < /dev/null`),
		"jq":    `find . -name '*.json*' -type f -exec jq -e . {} + > /dev/null; cp -r . "$2"`,
		"du":    `test "$(find . -type f -print0 | du -bc --files0-from=- | tail -1)" = "$(cd "$1"; find . -type f -print0 | du -bc --files0-from=- | tail -1)"; cp -r . "$2"`,
		"find":  `diff <(find . -type f -printf '%p %s\n' | sort) <(cd "$1"; find . -type f -printf '%p %s\n' | sort); test -z "$(find . -printf '%i\n' | sort | uniq -d)"; cp -r . "$2"`,
	} {
		t.Run(program, func(t *testing.T) {
			t.Parallel()
			needs(t, program)
			sh(t, mountStores(t, root).dir,
				script+"\n"+`while read -r f; do cmp "$1/$f" "$2/$f"; done <<< "$3"`, want, t.TempDir(), files)
		})
	}
	for call, readAll := range map[string]func(*testing.T, *os.File, int) string{
		"mmap":     viaMmap,
		"sendfile": viaSendfile,
		"splice":   viaSplice,
	} {
		t.Run(call, func(t *testing.T) {
			dir := mountStores(t, root).session(chat)
			for _, file := range []string{"info.json", "pages/" + names(t, dir+"/pages")[0], "whole/transcript.md", "whole/raw.jsonl", "whole/chat.md", "processes/by-id/b/output"} {
				opened, err := os.Open(dir + "/" + file)
				check(t, err)
				defer opened.Close()
				equal(t, file, readAll(t, opened, int(stat(t, dir+"/"+file).Size)),
					read(t, want+"/sessions/"+chat+"/"+file))
			}
		})
	}
}

func viaMmap(t *testing.T, file *os.File, size int) string {
	mapped, err := unix.Mmap(int(file.Fd()), 0, size, unix.PROT_READ, unix.MAP_SHARED)
	check(t, err)
	defer func() { check(t, unix.Munmap(mapped)) }()
	return string(mapped)
}

func viaSendfile(t *testing.T, file *os.File, _ int) string {
	return throughPipe(t, func(pipe int) (int, error) { return unix.Sendfile(pipe, int(file.Fd()), nil, 1<<16) })
}

func viaSplice(t *testing.T, file *os.File, _ int) string {
	return throughPipe(t, func(pipe int) (int, error) {
		n, err := unix.Splice(int(file.Fd()), nil, pipe, nil, 1<<16, 0)
		return int(n), err
	})
}

func throughPipe(t *testing.T, move func(pipe int) (int, error)) string {
	out, in, err := os.Pipe()
	check(t, err)
	defer out.Close()
	go func() {
		defer in.Close()
		for {
			if n, err := move(int(in.Fd())); n <= 0 && !errors.Is(err, unix.EINTR) {
				return
			}
		}
	}()
	text, err := io.ReadAll(out)
	check(t, err)
	return string(text)
}

func TestSeekingAndRewindingADirectory(t *testing.T) {
	t.Parallel()
	root, c := newClaude(t)
	defer c.Close()
	for range 100 {
		c.Turn(1500)
	}
	c.Flush()
	dir, err := os.Open(start(t, nil, "--store", root, "--page-bytes", "4KiB").session(chat, "pages"))
	check(t, err)
	defer dir.Close()
	from := func(offset int64) []string {
		_, err := dir.Seek(offset, io.SeekStart)
		check(t, err)
		names, err := dir.Readdirnames(0)
		check(t, err)
		return names
	}
	all := from(0)
	c.Turn(1500)
	c.Flush()
	settle()
	const dots = 2
	equal(t, "a seek stays in the snapshot", fmt.Sprint(from(dots+150)), fmt.Sprint(all[150:]))
	equal(t, "a rewind sees the append", len(from(0)) > len(all), true)
}

func TestRgFindsAMessageOnce(t *testing.T) {
	needs(t, "rg")
	mnt, _ := mountSamples(t)
	for _, dir := range []string{mnt.dir, mnt.path("sessions"), mnt.sample(t, "07")} {
		equal(t, "hits from "+dir, sh(t, dir, "rg 'The domain and the trademark are free|echo typed by the user' . | grep -v 01a2d523 | wc -l"), "2")
	}
	equal(t, "a title", sh(t, mnt.dir, "rg 'Say hello to the blog' . | wc -l"), "1")
	equal(t, "through links", sh(t, mnt.dir, "rg -L 'Say hello to the blog' projects/my* | wc -l"), "1")
}
