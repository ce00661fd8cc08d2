package editordb

import (
	"cmp"
	"maps"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/log/sqlitefile"
	"acpfs/internal/store/cursor/chat"
)

// bubble is the members of a message, of which there are about a hundred.
type bubble map[jsonv.Text]jsonv.Value

func membersOf(object jsonv.Value) map[jsonv.Text]jsonv.Value { return maps.Collect(object.Members()) }

// The types of a bubble.
const (
	byPerson = 1
	byAgent  = 2
)

// messagesOf puts what the editor adds to a bubble later, its result and its tokens, in messages of
// their own. So the lines of a running chat only grow.
func messagesOf(r *sqlitefile.Reader, id jsonv.Text, stored jsonv.Value) ([]chat.Message, error) {
	if !stored.IsObject() {
		return []chat.Message{{Role: chat.Missing}}, nil
	}
	b := bubble(membersOf(stored))
	at := cmp.Or(timeOf(b["createdAt"]), event.TimeOf(b["timingInfo"].Get("clientRpcSendTime")))
	said := chat.Message{Role: chat.Assistant, At: at, Model: b["modelInfo"].Get("modelName").Text().Clone()}
	if b["type"].Int() == byPerson {
		said.Role = chat.User
		said.IsInjected = b["isSimulatedMsg"].True()
		said.Blocks = b.prompt()
		return []chat.Message{said}, nil
	}
	said.Blocks = b.reply()
	var later []chat.Message
	if c := callIn(b["toolFormerData"], id); c.name != "" {
		said.Blocks = append(said.Blocks, chat.Call(c.id, c.name, c.input))
		if c.hasEnded() {
			result, err := c.result(r)
			if err != nil {
				return nil, err
			}
			later = append(later, chat.Message{Role: chat.Tool, At: at, Blocks: []jsonv.Value{result.Block()}})
		}
	}
	count := b["tokenCount"]
	tokens := event.Tokens{Input: count.Get("inputTokens").Int(), Output: count.Get("outputTokens").Int()}
	if tokens != (event.Tokens{}) {
		later = append(later, chat.Message{Role: chat.Usage, At: at, Model: said.Model, Tokens: tokens})
	}
	if said.Blocks == nil {
		return later, nil
	}
	return append([]chat.Message{said}, later...), nil
}

func (b bubble) prompt() []jsonv.Value {
	blocks := []jsonv.Value{chat.Query(b["text"].Text())}
	for range b["images"].Items() {
		blocks = append(blocks, chat.Image("", ""))
	}
	var attached jsonv.Joiner
	for _, kind := range []jsonv.Text{"fileSelections", "selections", "terminalSelections"} {
		for selection := range b["context"].Get(kind).Items() {
			uri := selection.Get("uri")
			attached.Add(cmp.Or(uri.Get("fsPath"), uri.Get("path")).Text(), selection.Get("text").Text())
		}
	}
	if attached.Text() != "" {
		blocks = append(blocks, chat.Context("attached_files", attached.Text()))
	}
	return blocks
}

func (b bubble) reply() (blocks []jsonv.Value) {
	if thought := cmp.Or(b["thinking"].Get("text").Text(), b["thinking"].Text()); thought != "" {
		blocks = append(blocks, chat.Thinking(thought))
	}
	if text := b["text"].Text(); text != "" {
		blocks = append(blocks, chat.Text(text))
	}
	if failure := b["errorDetails"].Get("message").Text(); failure != "" {
		blocks = append(blocks, chat.Failure(failure))
	}
	return blocks
}
