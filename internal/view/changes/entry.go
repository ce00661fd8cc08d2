package changes

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"acpfs/internal/base/linediff"
	"acpfs/internal/log/transcript"
)

// mostHeld is how many bytes of a patch stay in memory. The rest is made again when it is read.
const mostHeld = 4 << 20

// entry is one file in the patch.
type entry struct {
	history   *history
	part      Part
	comments  []comment
	isBlocked bool // the patch leaves the file as it first was, though it is gone from that name
	isRemoval bool
}

// entriesOf returns the entries in the order of their first edits, but deletions first:
// git would take a deletion to mean the file that an earlier entry has moved onto its name.
func entriesOf(engine *transcript.Engine, histories []*history) ([]*entry, error) {
	var total atomic.Int64
	entries, err := transcript.Pass(engine, histories, func(h *history) (*entry, error) {
		net, err := netChangeOf(h)
		if err != nil {
			return nil, err
		}
		text := entryText(h, net)
		e := &entry{history: h, part: heldPart(text), comments: net.comments}
		e.isBlocked = net.isBlocked
		e.isRemoval = net.isAbsent
		if total.Add(int64(len(text))) > mostHeld {
			e.part = remadePart(h, len(text))
		}
		return e, nil
	})
	if err != nil {
		return nil, err
	}
	leaveOutBlocked(entries)
	removals := slices.DeleteFunc(slices.Clone(entries), func(e *entry) bool { return !e.isRemoval })
	others := slices.DeleteFunc(entries, func(e *entry) bool { return e.isRemoval })
	return append(removals, others...), nil
}

func remadePart(h *history, size int) Part {
	const costOfAChange = 512
	return Part{Size: size, Cost: costOfAChange * len(h.changes), Append: func(out []byte) ([]byte, error) {
		net, err := netChangeOf(h)
		if err != nil {
			return nil, err
		}
		return append(out, entryText(h, net)...), nil
	}}
}

// leaveOutBlocked drops the entry that ends under the name of a file that the patch cannot remove,
// since git would refuse the whole patch. That entry's file then stays too, and may block another.
func leaveOutBlocked(entries []*entry) {
	if !slices.ContainsFunc(entries, func(e *entry) bool { return e.isBlocked }) {
		return
	}
	byLastName := map[string]*entry{}
	for _, e := range entries {
		if e.history.to != "" && !e.isBlocked {
			byLastName[e.history.to] = e
		}
	}
	for _, blocker := range entries {
		if !blocker.isBlocked {
			continue
		}
		for e := byLastName[blocker.history.from]; e != nil; e = byLastName[e.history.from] {
			delete(byLastName, e.history.to)
			e.comments = append(e.comments, allLeftOut(e.history))
			e.part = Part{}
		}
	}
}

// entryText returns a file's net change as git writes it, or "" if there is none.
func entryText(h *history, net *netChange) string {
	from := h.from
	to := h.to
	if net.isAbsent {
		to = ""
	}
	hunks := net.draft.Hunks()
	if net.isBlocked || hunks == "" && from == to {
		return ""
	}
	var text strings.Builder
	oldName := quote("a/" + cmp.Or(from, to))
	newName := quote("b/" + cmp.Or(to, from))
	fmt.Fprintf(&text, "diff --git %s %s\n", oldName, newName)
	switch {
	case from == "":
		text.WriteString("new file mode 100644\n")
		oldName = "/dev/null"
	case to == "":
		text.WriteString("deleted file mode 100644\n")
		newName = "/dev/null"
	case from != to:
		fmt.Fprintf(&text, "rename from %s\nrename to %s\n", quote(from), quote(to))
	}
	if hunks == "" {
		return text.String()
	}
	if net.draft.IsWhole() {
		text.WriteString(indexLine(from, to, &net.draft))
	}
	fmt.Fprintf(&text, "--- %s\n+++ %s\n", oldName, newName)
	text.WriteString(hunks)
	return text.String()
}

// indexLine names the file's first text, which `git apply --3way` looks up in the repository.
func indexLine(from, to string, draft *linediff.Draft) string {
	var first, last BlobID // zeros stand for no file
	if from != "" {
		first = blobID(draft.First())
	}
	if to != "" {
		last = blobID(draft.Last())
	}
	return "index " + first.short() + ".." + last.short() + "\n"
}
