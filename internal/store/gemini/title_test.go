package gemini_test

import (
	"strings"
	"testing"

	"acpfs/internal/store/gemini"
	"acpfs/internal/testkit/storetest"
)

func TestAListingHasTheSummaryOfAResumedSession(t *testing.T) {
	root := t.TempDir()
	writeChat(root, "shop/chats/session-1.jsonl",
		header,
		message("1", before, "user", text("First words.")),
		`{"$set":{"summary":"Mend the tide table"}}`,
		message("2", after, "user", text("Later words.")),
	)
	listing := storetest.Open(t, gemini.Kind, root).Read("index/sessions.tsv")
	if !strings.Contains(listing, "\tMend the tide table\n") {
		t.Errorf("the listing is\n%s", listing)
	}
}
