//go:build linux

package integration

import (
	"os"
	"testing"
)

// asUser runs a script as nobody, in a mount namespace whose /dev/fuse is a node of its
// own. setup and after run there as root, and may use `as UID COMMAND`.
func asUser(t *testing.T, setup, script, after string) result {
	needsRoot(t)
	needs(t, "unshare", "setpriv", "fusermount3")
	dir, err := os.MkdirTemp("", "acpfs-user-") // t.TempDir is closed to other users
	check(t, err)
	t.Cleanup(func() { check(t, os.RemoveAll(dir)) })
	return try(t, dir, `chmod 755 .; exec unshare --mount --propagation private bash -euc '
		mkdir dev home; mount -t tmpfs -o dev tmpfs dev; mknod -m 666 dev/fuse c 10 229; mount --bind dev/fuse /dev/fuse
		chown 65534 home; cd home; export HOME=$PWD TMPDIR=$PWD
		as() { setpriv --reuid "$1" --regid "$1" --clear-groups "${@:2}"; }
		eval "$0"; as 65534 /bin/bash -euc "$1"; eval "$2"' "$@"`, setup, script, after)
}

func TestAnOrdinaryUserMountsAndNobodyElseCanRead(t *testing.T) {
	r := asUser(t, "", `acpfs mount --daemon --demo mnt; cat mnt/recent/01_*/latest.md; grep " $PWD/mnt " /proc/mounts; touch mnt/x 2>&1 || true`, `
		for uid in 1 0; do for command in "ls mnt" "cat mnt/README.md" "stat mnt/sessions"; do if as $uid $command; then echo LEAK; fi; done; done
		as 65534 acpfs unmount mnt; grep -c " $PWD/mnt " /proc/mounts || true; while ls -d acpfs-demo-* > /dev/null 2>&1; do sleep 0.01; done`)
	equal(t, "status: "+r.stderr, r.status, 0)
	contains(t, r.stdout, "tide table", "fuse.acpfs ro,nosuid,nodev", "user_id=65534", "Read-only file system", "\n0\n")
	lacks(t, r.stdout, "LEAK", "allow_other", "README")
	contains(t, r.stderr, "Permission denied")
}

func TestWhatKeepsAUserFromMountingIsNamed(t *testing.T) {
	for setup, want := range map[string]string{
		"chmod 600 /dev/fuse": "/dev/fuse is denied to this user; run `sudo chmod 666 /dev/fuse`",
		"mount -t tmpfs tmpfs /dev; mknod -m 666 /dev/null c 1 3":   "FUSE is missing",
		`touch none; mount --bind none "$(command -v fusermount3)"`: "fusermount3 is missing; install the fuse3 package",
	} {
		r := asUser(t, setup, `acpfs --demo ls; acpfs --demo doctor || true; acpfs --demo mount mnt`, "")
		equal(t, "status", r.status, 1)
		contains(t, r.stderr, want, "`acpfs ls` and `acpfs cat`")
		contains(t, r.stdout, "README.md", want)
	}
}

func TestFusermountAloneIsEnough(t *testing.T) {
	r := asUser(t, `helper=$(command -v fusermount3); cp -p "$helper" ../dev/fusermount
		touch none; mount --bind none "$helper"; PATH=$PWD/../dev:$PATH`,
		`acpfs --demo doctor; acpfs mount --daemon --demo mnt; ls mnt; acpfs unmount mnt; ! ls mnt/README.md
		while ls -d acpfs-demo-* > /dev/null 2>&1; do sleep 0.01; done; test ! -e mnt/README.md`, "")
	equal(t, "status: "+r.stderr, r.status, 0)
	contains(t, r.stdout, "this user can mount", "README.md")
}

func TestFilesCanOnlyBeRead(t *testing.T) {
	t.Parallel()
	allowed := sh(t, start(t, nil, "--demo").dir, `for path in README.md recent/01_*/latest.md . recent/01_*; do
		for mode in r w x; do if env test -$mode "$path"; then printf $mode; fi; done; echo; done`)
	equal(t, "what is allowed", allowed, "r\nr\nrx\nrx")
}
