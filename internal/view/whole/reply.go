package whole

import (
	"cmp"
	"hash/maphash"

	"acpfs/internal/event"
)

// Claude Code logs a reply as one line for each block, all under the id that the server gave it.
// A proxy may give every reply the same id, such as "chatcmpl-7". So the id alone does not say
// which lines make one reply, or which replies of two logs are the same.

// reply is one answer of a model. Its report is that of the line with the most output, since
// early lines can be partial.
type reply struct {
	*report
	began event.Time
	// lines is set if the reply's name may be shared. A copy of the reply has a mark of one of them.
	lines []*report
}

// appendMarks appends what copies of the reply's lines keep. Most keep the line's id, but may have the time of
// the copying. An agent that starts from its parent's line gives that a new id, and keeps its time.
func (r *reply) appendMarks(marks []nameHash) []nameHash {
	for _, line := range r.lines {
		marks = append(marks, markOf(line.name, cmp.Or(line.original, line.line)))
		if line.at != 0 {
			marks = append(marks, markOf(line.name, [2]int64{int64(line.at), line.promptSize()}))
		}
	}
	return marks
}

func markOf[Detail comparable](name nameHash, detail Detail) nameHash {
	type mark struct {
		name   nameHash
		detail Detail
	}
	return nameHash(maphash.Comparable(nameSeed, mark{name, detail}))
}

// replyJoiner makes replies of one log's reports.
type replyJoiner struct {
	replies []*reply
	newest  map[nameHash]openReply // by name
	byLine  map[nameHash]*reply    // by the mark of a line's id
}

// openReply is a reply that later lines may add to.
type openReply struct {
	*reply
	lastLine      nameHash
	hasCalledTool bool
}

func newReplyJoiner(reportCount int) *replyJoiner {
	return &replyJoiner{newest: make(map[nameHash]openReply, reportCount/2), byLine: make(map[nameHash]*reply, reportCount)}
}

// add takes the log's next report.
func (j *replyJoiner) add(next *report) {
	name := next.name
	if next.isCopy() {
		name = ^name // a copy is counted apart from its original
	}
	line := markOf(name, next.line)
	if repeated := j.byLine[line]; repeated != nil { // a compaction may log old lines again
		repeated.take(next)
		return
	}
	open, isKnown := j.newest[name]
	if !isKnown || open.endedBefore(next) {
		open = openReply{reply: &reply{report: next}}
		j.replies = append(j.replies, open.reply)
	}
	open.take(next)
	if next.line != 0 {
		open.lines = append(open.lines, next)
		j.byLine[line] = open.reply
	}
	open.lastLine = next.line
	open.hasCalledTool = open.hasCalledTool || next.callsTool()
	j.newest[name] = open
}

func (r *reply) take(line *report) {
	r.began = cmp.Or(r.began, line.at)
	if line.tokens.Output >= r.tokens.Output {
		r.report = line
	}
}

// endedBefore reports whether the log shows that a line with the reply's name starts another reply.
func (r openReply) endedBefore(next *report) bool {
	if next.parent == 0 || next.parent == r.lastLine {
		return false
	}
	if !r.hasCalledTool {
		return true // only a tool's result comes between the lines of a reply
	}
	// Within a reply the prompt stays the same, and the output never shrinks.
	knowsPrompts := r.promptSize() != 0 && next.promptSize() != 0
	return knowsPrompts && r.promptSize() != next.promptSize() || next.tokens.Output < r.tokens.Output
}
