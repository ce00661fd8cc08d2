package cursor

import (
	"encoding/json"
	"slices"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/base/lazy"
	"acpfs/internal/store/cursor/chat"
)

// A reply in a text transcript looks like this. Nothing is escaped, and nothing marks where thinking or a value ends.
//
//	[Thinking] I should write the file.
//	I will add it.
//	[Tool call] Write
//	  path: /src/glaze.txt
//	  contents: blue
//	green
//
//	[Tool result] Write

var (
	toolMark = lazy.Regexp(`(?m)^\[Tool (call|result)\](?: ([\w.:-]+))?\r?$`)
	argument = lazy.Regexp(`^  ([\w-]+):(?: |\r?\n|$)`)
	listItem = lazy.Regexp(`^(?:\s|[-*|] |\d+\. )`)
)

func blocksOfReply(text string) []jsonv.Value {
	marks := toolMark().FindAllStringSubmatchIndex(text, -1)
	if marks == nil {
		return blocksOfWords(text)
	}
	blocks := blocksOfWords(text[:marks[0][0]])
	for i, mark := range marks {
		end := len(text)
		if i+1 < len(marks) {
			end = marks[i+1][0]
		}
		kind, name, _ := strings.Cut(strings.TrimSpace(text[mark[2]:mark[1]]), "]")
		name = strings.TrimSpace(name)
		body := strings.Trim(text[mark[1]:end], "\r\n")
		if kind == "call" {
			blocks = append(blocks, chat.Call("", jsonv.Text(name), inputOfText(name, body)))
		} else {
			blocks = append(blocks, blocksOfWords(body)...) // results are empty
		}
	}
	return blocks
}

func blocksOfWords(text string) (blocks []jsonv.Value) {
	add := func(block func(jsonv.Text) jsonv.Value, words string) {
		if strings.TrimSpace(words) != "" {
			blocks = append(blocks, block(chat.Escape(strings.Trim(words, "\r\n"))))
		}
	}
	for i, section := range strings.Split("\n"+text, "\n[Thinking] ") {
		var thought string
		if i > 0 {
			thought, section = cutThought(section)
		} else if inside, isTagged := strings.CutPrefix(strings.TrimSpace(section), "<think>"); isTagged {
			if before, after, isClosed := strings.Cut(inside, "</think>"); isClosed {
				thought, section = before, after
			}
		}
		add(chat.Thinking, thought)
		add(chat.Text, section)
	}
	return blocks
}

// cutThought guesses where thinking ends. Its paragraphs have blank lines between them, and the answer
// follows with none. If that is not seen, only the first paragraph is taken, so that no answer is hidden.
func cutThought(text string) (thought, answer string) {
	var previous string
	var isInCode bool
	offset := 0
	for line := range strings.Lines(text) {
		isFence := strings.HasPrefix(line, "```")
		leadsIn := strings.TrimSpace(previous) == "" || strings.HasSuffix(strings.TrimSpace(previous), ":")
		if !leadsIn && !isInCode && !isFence && !listItem().MatchString(line) {
			return text[:offset], text[offset:]
		}
		isInCode = isInCode != isFence
		previous = line
		offset += len(line)
	}
	thought, answer, _ = strings.Cut(text, "\n\n")
	return thought, answer
}

// textArguments has all the arguments of the tools that take long texts, in which a line may look like one.
var textArguments = map[string][]string{
	"Write":      {"path", "contents"},
	"StrReplace": {"path", "old_string", "new_string", "replace_all"},
	"Task":       {"description", "prompt", "subagent_type", "model", "readonly", "resume"},
	"Shell": {
		"command", "description", "working_directory", "timeout", "block_until_ms", "is_background", "required_permissions",
	},
}

// jsonArguments are those whose values are numbers or lists.
var jsonArguments = []string{"offset", "limit", "todos"}

func inputOfText(name, body string) jsonv.Value {
	if body != "" && !argument().MatchString(body) { // such as a patch
		return chat.Escape(body).Value()
	}
	var keys []string
	var starts, ends []int // of the arguments' lines, and of their keys
	offset := 0
	for line := range strings.Lines(body) {
		if found := argument().FindStringSubmatch(line); found != nil {
			known, isListed := textArguments[name]
			if offset == 0 || !slices.Contains(keys, found[1]) && (!isListed || slices.Contains(known, found[1])) {
				keys = append(keys, found[1])
				starts = append(starts, offset)
				ends = append(ends, offset+len(found[0]))
			}
		}
		offset += len(line)
	}
	starts = append(starts, len(body))
	var input jsonv.Builder
	input.Object("", func() {
		for i, key := range keys {
			value := strings.TrimSuffix(strings.TrimSuffix(body[ends[i]:starts[i+1]], "\n"), "\r")
			if slices.Contains(jsonArguments, key) && !strings.Contains(value, "\n") && json.Valid([]byte(value)) {
				input.Value(jsonv.Text(key), jsonv.Value(value))
			} else {
				input.Text(jsonv.Text(key), chat.Escape(value))
			}
		}
	})
	return jsonv.Value(input.Bytes)
}
