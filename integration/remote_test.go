//go:build linux

package integration

import (
	encoding "encoding/binary"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

// remote is a directory seen through sshfs, over a loopback connection that counts what
// passes and can be stalled.
type remote struct {
	dir             string
	requests, bytes atomic.Int64
	stall           sync.RWMutex
	client          *os.Process
}

func serveRemotely(t *testing.T, dir string) *remote {
	needsRoot(t)
	needs(t, "sshfs", "rclone")
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	defer listener.Close()
	r := &remote{dir: t.TempDir()}
	server := exec.Command("rclone", "serve", "sftp", "--stdio", "--read-only", "--dir-cache-time", "0s", "--config", "", dir)
	server.Env = environment(t)
	in, err := server.StdinPipe()
	check(t, err)
	out, err := server.StdoutPipe()
	check(t, err)
	check(t, server.Start())
	options := fmt.Sprint("ro,dir_cache=no,directport=", listener.Addr().(*net.TCPAddr).Port)
	client := exec.Command("sshfs", "-f", "127.0.0.1:/", r.dir, "-o", options)
	client.Env = environment(t)
	check(t, client.Start())
	r.client = client.Process
	connection, err := listener.Accept()
	check(t, err)
	go r.relay(in, connection, &r.requests, new(atomic.Int64))
	go r.relay(connection, out, new(atomic.Int64), &r.bytes)
	t.Cleanup(func() {
		_ = unix.Unmount(r.dir, unix.MNT_DETACH)
		for _, command := range []*exec.Cmd{client, server} {
			_ = command.Process.Kill()
			_ = command.Wait()
		}
		_ = connection.Close()
	})
	within(t, 20*time.Second, "sshfs is ready", func() bool { return exists(r.dir + "/projects") })
	return r
}

// relay passes on SFTP packets, each of which starts with its length.
func (r *remote) relay(to io.Writer, from io.Reader, packets, bytes *atomic.Int64) {
	for {
		packet := make([]byte, 4)
		if _, err := io.ReadFull(from, packet); err != nil {
			return
		}
		packet = append(packet, make([]byte, encoding.BigEndian.Uint32(packet))...)
		if _, err := io.ReadFull(from, packet[4:]); err != nil {
			return
		}
		packets.Add(1)
		bytes.Add(int64(len(packet)))
		r.stall.RLock()
		_, _ = to.Write(packet)
		r.stall.RUnlock()
	}
}

func TestAStoreOnANetworkFilesystem(t *testing.T) {
	t.Parallel()
	root, c := newClaude(t)
	defer c.Close()
	for c.Size < 100<<20 {
		c.Turn(4000)
	}
	c.Flush()
	r := serveRemotely(t, root)
	mnt := mountStores(t, r.dir)
	requests, bytes := r.requests.Load(), r.bytes.Load()
	got := read(t, mnt.session(chat, "latest.md"))
	requests = r.requests.Load() - requests
	bytes = r.bytes.Load() - bytes
	t.Logf("opening a session of 100 MiB took %d requests and %d bytes", requests, bytes)
	equal(t, "the page", got, read(t, mountStores(t, root).session(chat, "latest.md")))
	if requests > 400 || bytes > 4<<20 {
		t.Errorf("that is too much")
	}
	c.Prompt("From afar.")
	c.Flush()
	within(t, 10*time.Second, "the append shows", func() bool {
		return strings.Contains(read(t, mnt.session(chat, "latest.md")), "From afar.")
	})
}

func TestAFirstSearchOfANetworkStoreTransfersALogOnce(t *testing.T) {
	t.Parallel()
	root, c := newClaude(t)
	for c.Size < 20<<20 {
		c.Turn(4000)
	}
	c.Close()
	r := serveRemotely(t, root)
	equal(t, "status", try(t, "/", `acpfs --store "$1" grep xylophone_overflow`, r.dir).status, 1)
	transfers := float64(r.bytes.Load()) / float64(c.Size)
	t.Logf("the log was transferred %.2f times, in %d requests", transfers, r.requests.Load())
	if transfers > 1.5 { // it is about 1.25
		t.Errorf("that is too much")
	}
}

func TestAStoreThatStallsCostsOnlyItsOwnSessions(t *testing.T) {
	t.Parallel()
	root, c := newClaude(t)
	c.Turn(1000)
	c.Close()
	r := serveRemotely(t, root)
	local := samples(t)
	mnt := mountStores(t, r.dir, local+"/claude")
	read(t, mnt.session(chat, "latest.md"))
	r.stall.Lock()
	resume := sync.OnceFunc(r.stall.Unlock)
	defer resume()
	settle()
	equal(t, "the other store", sh(t, mnt.dir, `timeout 30 bash -c 'ls -l sessions/ recent/ > /dev/null; ls sessions | wc -l; cat recent/*/whole/transcript.md | grep -c "^# Session"'`), "13\n13")
	contains(t, try(t, mnt.dir, "timeout 30 cat sessions/"+chat+"/latest.md").stderr, "Input/output error")
	contains(t, read(t, mnt.log), "does not answer")
	resume()
	within(t, 20*time.Second, "it is back", func() bool { return len(names(t, mnt.path("sessions"))) == 14 })
	settle()
	contains(t, read(t, mnt.session(chat, "latest.md")), "## User")
}

func TestAReaderCanLeaveAStalledStore(t *testing.T) {
	t.Parallel()
	root, c := newClaude(t)
	c.Close()
	r := serveRemotely(t, root)
	mnt := mountStores(t, r.dir)
	r.stall.Lock()
	defer r.stall.Unlock()
	equal(t, "status", try(t, "/", `timeout 0.5 cat "$1"`, mnt.session(chat, "latest.md")).status, 124)
}

func TestStoresThatAppearAndDisappear(t *testing.T) {
	t.Parallel()
	dir := samples(t)
	write(t, dir+"/config.toml", `stores = ["claude", "later"]`)
	mnt := start(t, nil, "--config", dir+"/config.toml")
	for _, step := range [][2]string{{"true", "13"}, {"mv codex later", "28"}, {"mv claude away", "15"}, {"mv away claude", "28"}} {
		sh(t, dir, step[0])
		settle()
		equal(t, step[0], sh(t, mnt.dir, "cat sessions/*/latest.md | grep -c '^# Session'"), step[1])
	}
}
