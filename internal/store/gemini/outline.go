package gemini

import (
	"cmp"
	"slices"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/store"
	"acpfs/safeopen"
)

// outline is what tells apart the files of one id. It is empty for a document that cannot be read.
type outline struct {
	Start event.Time
	// End is the time of a document's last message. Its lastUpdated also moves when a later launch titles it.
	End event.Time
	// Kind is "main" or "subagent". It is "" before 0.31, unless the task gives an agent away.
	Kind string
}

// outlines has them by the name of their file.
type outlines map[string]outline

func outlinesOf(files []store.File) outlines {
	all := outlines{}
	for _, file := range files {
		if isDocument(file) {
			all[file.Name], _ = store.ReadDocument(file, readOutline) // whoever reads the log is told of a failure
		} else {
			all[file.Name] = outline{Start: file.Header().Created, Kind: "main"}
		}
	}
	return all
}

// investigation starts the task of the first agent that the client had.
const investigation = "Your task is to do a deep investigation of the codebase"

func readOutline(file *safeopen.File) (outline, error) {
	s := newScanner(file, file.Stamp.Size)
	top := s.readTop()
	header, _ := jsonv.Object(string(top.header))
	var first, last span
	for message := range s.entries(top.messages.from) {
		first = cmp.Or(first, message.value)
		last = message.value
	}
	found := outline{
		Start: event.ParseTime(header.Get("startTime").Text()),
		End:   event.ParseTime(s.shortMember(last, `"timestamp"`).Text()),
		Kind:  header.Get("kind").Copy(),
	}
	if found.Kind == "" && contentOf(s.shortMember(first, `"content"`)).HasPrefix(investigation) {
		found.Kind = "subagent"
	}
	if s.err != nil {
		return outline{}, s.err
	}
	return found, nil
}

// shortMember returns what an object has under a key, unless that is long.
func (s *scanner) shortMember(object span, key string) jsonv.Value {
	if !s.startsWith(object, '{') {
		return ""
	}
	for member := range s.entries(object.from) {
		if member.key == key && member.value.to-member.value.from < windowBytes {
			return jsonv.Prefix(string(s.appendValue(nil, member.value)))
		}
	}
	return ""
}

// isAgent takes a document that has no kind for an agent's if it was written while another was.
func (all outlines) isAgent(file store.File) bool {
	own := all[file.Name]
	if own.Kind != "" {
		return own.Kind == "subagent"
	}
	for _, other := range all {
		if other.Kind != "subagent" && other.Start < own.Start && max(own.Start, own.End) <= other.End {
			return true
		}
	}
	return false
}

// chains puts together the files that a compaction has split, oldest first.
func (all outlines) chains(logs []store.File) [][]store.File {
	slices.SortStableFunc(logs, func(a, b store.File) int { return cmp.Compare(all[a.Name].Start, all[b.Name].Start) })
	var chains [][]store.File
	for _, log := range logs {
		at := slices.IndexFunc(chains, func(chain []store.File) bool { return all.follows(log, chain[len(chain)-1]) })
		if at < 0 {
			chains = append(chains, []store.File{log})
		} else {
			chains[at] = append(chains[at], log)
		}
	}
	return chains
}

func (all outlines) follows(later, earlier store.File) bool {
	before := all[earlier.Name]
	start := all[later.Name].Start
	isOld := before.Kind == "" && before.Start != 0
	return isOld && areNeighbours(later, earlier) && start > before.Start && start >= before.End
}
