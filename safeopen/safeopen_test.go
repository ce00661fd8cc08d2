package safeopen

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"strings"
	"testing"

	logtest "github.com/sirupsen/logrus/hooks/test"
	"golang.org/x/sys/unix"
)

func tree(t *testing.T) Root {
	dir := t.TempDir()
	script := `mkdir -p real/a/b; cd real; echo inside > a/b/file; echo outside > ../secret
		ln -s b/file a/link; ln -s b a/linked; ln -s ../../secret a/escape; mkfifo a/fifo; ln a/b/file a/hard; echo one > a/sole; ln -s real ../root`
	if output, err := exec.Command("sh", "-ec", `cd "$0"; `+script, dir).CombinedOutput(); err != nil {
		t.Fatal(err, string(output))
	}
	return Root(dir + "/root") // a root may itself be a link
}

func TestBothWalksGiveTheSameAnswers(t *testing.T) {
	root := tree(t)
	dir, err := unix.Open(string(root), searchFlags, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer closeFD(dir)
	opens := map[string]func(int, string, int) (int, error){"the system's": openBelow, "openat": walkBelow}
	for name, open := range opens {
		for rel, want := range map[string]string{
			"a/b/file": "inside\n", "a/none": "no such file", "a/none/file": "no such file",
			"a/link": "symbolic link", "a/linked/file": "symbolic link", "a/escape": "symbolic link",
			"a/fifo": notRegular, "a/b": notRegular, "a/fifo/x": "other than a directory",
		} {
			var got string
			fd, err := open(dir, rel, fileFlags)
			if err != nil {
				err = explain(rel, err)
			} else if file, refusal := regular(fd, target{root, rel}, anyLinks); refusal != nil {
				err = refusal
			} else {
				got, err = file.ReadAll(100)
				file.Close()
			}
			if err != nil && errors.Is(err, fs.ErrNotExist) {
				got = err.Error()
			}
			if !strings.Contains(got, want) {
				t.Errorf("%s walk of %s: got %q and %v, want %q", name, rel, got, err, want)
			}
		}
	}
}

func TestPathsThatLeaveTheRootAreRefused(t *testing.T) {
	root := tree(t)
	for _, rel := range []string{"../secret", "a/../../secret", "/etc/passwd", "", "a//b/file", "a/./b/file"} {
		if _, err := root.Open(rel); !errors.As(err, new(*Refusal)) {
			t.Errorf("%q: got %v", rel, err)
		}
	}
}

func TestOnlyASessionsLogMayHaveASecondHardLink(t *testing.T) {
	root := tree(t)
	logged := logtest.NewGlobal()
	if _, err := root.Open("a/hard"); !errors.As(err, new(*Refusal)) || IsMissing(err) {
		t.Errorf("Open: got %v", err)
	}
	want := root.Path("a/hard") + ": refused: the file has more than one hard link"
	if entry := logged.LastEntry(); entry == nil || entry.Message != want {
		t.Errorf("the log has %v, want %q", entry, want)
	}
	if text, err := root.ReadFile("a/hard", 100); !errors.As(err, new(*Refusal)) {
		t.Errorf("ReadFile: got %q and %v", text, err)
	}
	if text, err := root.ReadFile("a/sole", 100); text != "one\n" {
		t.Errorf("a file with one link: got %q and %v", text, err)
	}
	if stamp, err := root.Stat("a/hard"); stamp.Size != int64(len("inside\n")) {
		t.Errorf("Stat: got %v and %v", stamp, err)
	}
	file, err := root.OpenSessionLog("a/hard")
	if err != nil {
		t.Fatal(err)
	}
	file.Close()
}

func TestFilesOverALimitAndLinkedDirectoriesAreNotRead(t *testing.T) {
	root := tree(t)
	if _, err := root.ReadFile("a/sole", 3); err == nil || !strings.Contains(err.Error(), "over the limit") {
		t.Errorf("got %v", err)
	}
	if entries, err := root.ReadDir("a/linked"); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("got %v and %v", entries, err)
	}
}
