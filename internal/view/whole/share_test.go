package whole_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"acpfs/internal/log/transcript"
	"acpfs/internal/store/acpmux"
	"acpfs/internal/store/claude"
	"acpfs/internal/synth"
	"acpfs/internal/testkit/storetest"
	"acpfs/internal/view/mask"
)

const (
	id  = "11111111-2222-4333-8444-555555555555"
	dir = "sessions/" + id + "/whole/"
	// Any three characters of a secret's body have this, and nothing else does.
	trace = "Q7"
)

// secret returns a secret of a random shape and length, perhaps with a colour code inside.
func secret(random *rand.Rand) string {
	shapes := []string{
		"ghp" + "_§", "sk-" + "ant-§", "ey" + "J§.§.§", "db://me:§@host", "Authorization: Bearer §", "API_TOKEN=§",
		`"password": "§"`, "-----BEGIN PRIVATE" + " KEY-----\n§\n§\n-----END PRIVATE" + " KEY-----",
	}
	body := strings.Repeat(trace, 20+random.IntN(400))
	text := strings.ReplaceAll(shapes[random.IntN(len(shapes))], "§", body)
	if random.IntN(2) == 0 {
		at := random.IntN(len(text))
		text = text[:at] + "\x1b[31m" + text[at:]
	}
	return text
}

// withSecrets puts secrets where a line may be cut.
func withSecrets(random *rand.Rand) string {
	text := strings.Repeat("a ", random.IntN(100))
	for range 1 + random.IntN(5) {
		text += secret(random) + " /home/alice/x "
	}
	return text
}

func checkShare(t *testing.T, tree *storetest.Tree) {
	t.Helper()
	if !strings.Contains(tree.Read(dir+"chat.md"), trace) {
		t.Error("chat.md has no secret")
	}
	share := tree.Read(dir + "share.md")
	if !strings.Contains(share, mask.Mark) || !strings.Contains(share, "~/x") {
		t.Errorf("nothing is masked in %.500s", share)
	}
	if count := fmt.Sprintf("\n- Masked: %d\n", strings.Count(share, mask.Mark)); !strings.Contains(share, count) {
		t.Errorf("%q is not in %.500s", count, share)
	}
	for _, leak := range []string{trace, "alice"} {
		if at := strings.Index(share, leak); at >= 0 {
			t.Fatalf("share.md has %q", share[max(0, at-200):min(len(share), at+50)])
		}
	}
}

func TestNoPartOfASecretIsShared(t *testing.T) {
	for seed := range uint64(60) {
		random := rand.New(rand.NewPCG(seed, 1))
		root := t.TempDir()
		c := synth.New(1).Claude(root, "/home/alice/shop", id)
		c.Prompt(withSecrets(random))
		for range 5 {
			escaped := strings.ReplaceAll(synth.Quote(withSecrets(random)), "_", `\u005f`)
			c.Result(c.Call("Bash", `{"command":`+escaped+`}`), "no", true, "{}")
			c.Answer(withSecrets(random))
		}
		c.Close()
		checkShare(t, storetest.Open(t, claude.Kind, root))
	}
}

func TestSecretsAreMaskedInLongLinesAndAcrossSections(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	root := t.TempDir()
	c := synth.New(1).Claude(root, "/home/alice/shop", id)
	c.Prompt("Begin.")
	call := c.Call("Bash", `{"command":`+synth.Quote("ghp"+"_"+strings.Repeat(trace, 3000))+`}`)
	for c.Size < transcript.SectionBytes {
		c.Answer(strings.Repeat("words ", 100_000) + withSecrets(random) + strings.Repeat("words ", 100_000))
	}
	c.Answer("Waiting.")
	c.Result(call, "no", true, "{}")
	c.Close()
	checkShare(t, storetest.Open(t, claude.Kind, root))
}

func TestAStreamedSecretIsMasked(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	root := t.TempDir()
	m := synth.New(1).Mux(root, id, 1<<30, `"cwd":"/home/alice/shop"`)
	for m.Size < transcript.SectionBytes*5/4 {
		m.Prompt("Go on.")
		m.Say(withSecrets(random), 1+random.IntN(9))
		m.EndTurn()
	}
	m.Close()
	checkShare(t, storetest.Open(t, acpmux.Kind(acpmux.Claude{}), root))
}

func TestAListingChangesNoFile(t *testing.T) {
	root := t.TempDir()
	c := synth.New(1).Claude(root, "/home/alice/shop", id)
	for c.Size < transcript.SectionBytes*5/4 {
		c.Turn(4000)
		c.Bash("false", "no", 1)
	}
	c.Close()
	alone := storetest.Open(t, claude.Kind, root)
	listed := storetest.Open(t, claude.Kind, root)
	listed.List(dir)
	listed.List("sessions/" + id + "/pages") // so the outline is not made while cutting them
	for _, name := range []string{"chat.md", "outline.md", "share.md", "transcript.md"} {
		if alone.Read(dir+name) != listed.Read(dir+name) {
			t.Errorf("%s differs", name)
		}
	}
}
