//go:build linux

package integration

import (
	"path/filepath"
	"testing"
)

func TestALoneFileReadsAsItDoesInItsStore(t *testing.T) {
	needs(t, "zstd")
	const script = `cd testdata/stores; log=$(find "$1" -path "*$2*" -name '*json*' ! -name '*.json' | sort | head -1)
		said() { acpfs cat --store "$1" "$2" | tail -n +2 | grep -v '^- \(Title\|Branch\): '; }
		said "$1" "$2" > "$HOME/want"; grep -q '^## User' "$HOME/want"
		cp "$log" "$HOME/plain copy"
		zstd -q "$log" -o "$HOME/packed"
		{ printf '\xef\xbb\xbf\r\n\n'; cat "$log"; } > "$HOME/marked"
		ln -s "$PWD/$log" "$HOME/link"
		for name in 'plain copy' packed marked link; do
			diff <(grep -v '^\(_\|#\)' "$HOME/want") <(said "$HOME/$name" 'sessions/*' | grep -v '^\(_\|#\)')
			acpfs sessions --store "$HOME/$name" | cut -f2,4
			acpfs grep -c --store "$HOME/$name" . 'sessions/*/*' > /dev/null
		done | uniq`
	for kind, id := range map[string]string{
		"claude": "c1a0de00-0000-4000-8000-000000000008",
		"codex":  "01a2d523-d8be-7103-a1cf-9ecfc57936d7",
		"acpmux": "019b0000-0000-7000-8000-000000000004",
	} {
		equal(t, kind, sh(t, ".", script, kind, id), kind+"\t/home/dev/shop")
	}
}

func TestNothingBesideALoneFileIsServed(t *testing.T) {
	folder, err := filepath.Abs("testdata/stores/claude/projects/-home-dev-shop")
	check(t, err)
	log := folder + "/" + reviewID + ".jsonl"
	mnt := mountStores(t, log, log, folder+"/"+reviewID+"/subagents/agent-a3e5eda947ea3e75e.jsonl")
	equal(t, "sessions", sh(t, mnt.dir, "ls sessions"), "agent-a3e5eda947ea3e75e\n"+reviewID)
	equal(t, "agents", sh(t, mnt.session(reviewID), "ls trajectories"), "index.md")
	contains(t, read(t, mnt.session("agent-a3e5eda947ea3e75e", "latest.md")), "Review cart.py for rounding bugs.")
	configured := `echo "stores = ['$1']" > "$HOME/c.toml"; acpfs doctor --config "$HOME/c.toml"`
	contains(t, sh(t, ".", configured, log), "claude store "+log+": 1 session")
}

func TestALoneForkSaysThatItsStartIsElsewhere(t *testing.T) {
	script := `fork=$(grep -rl '"history_base":{' testdata/stores/codex/sessions | sort | head -1)
		acpfs cat --store "$fork" 'sessions/*/whole/transcript.md'`
	contains(t, sh(t, ".", script), "Earlier history is missing", "is another file")
}

func TestAFileThatIsNoTranscriptIsRefusedWithTheCause(t *testing.T) {
	for script, cause := range map[string]string{
		`: > f; acpfs ls --store f`:              "it is empty",
		`echo words > f; acpfs ls --store f`:     "lines of JSON",
		`echo '{"a":1}' > f; acpfs ls --store f`: "none of the kinds",
		`mkfifo f; acpfs ls --store f`:           "is a pipe",
		`acpfs ls --store <(echo)`:               "is a pipe",
	} {
		r := try(t, t.TempDir(), script)
		equal(t, script, r.status, 1)
		contains(t, r.stderr, cause)
	}
}

func TestALoneDocumentOrTextReadsAsItDoesInItsStore(t *testing.T) {
	const script = `cd "testdata/stores/$1"; cp $2 "$HOME/any name"
		said() { acpfs cat --store "$1" "sessions/$2*/whole/chat.md" | grep -v '^\(- \|# \)'; }
		said . "$3" > "$HOME/want"; grep -q '^## User' "$HOME/want"
		diff "$HOME/want" <(said "$HOME/any name" '')
		acpfs sessions --store "$HOME/any name" | cut -f2`
	const text = "c5000000-0000-4000-8000-000000000004"
	equal(t, "cursor", sh(t, ".", script, "cursor", "projects/home-dev-kiln/agent-transcripts/"+text+".txt", text), "cursor")
	const document = "tmp/97c6*/chats/session-2027-01-02T11-28-3ba0b48e.json"
	equal(t, "gemini", sh(t, ".", script, "gemini", document, "3ba0b48e"), "gemini")
}
