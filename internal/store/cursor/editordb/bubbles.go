package editordb

import (
	"cmp"
	"iter"
	"slices"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/log/sqlitefile"
	"acpfs/internal/store/cursor/chat"
)

// outline is a chat's bubbles in order, which neither their keys nor their times give.
type outline struct {
	// entries name the bubbles' rows, unless areInline.
	entries []jsonv.Value
	// areInline is set for an old chat, whose entries are the bubbles themselves.
	areInline bool
	model     jsonv.Text
	updated   jsonv.Value
}

func (c *composer) outline(r *sqlitefile.Reader) (outline, error) {
	row, _, err := c.row(r)
	if err != nil {
		return outline{}, err
	}
	o := outline{model: row.Get("modelConfig", "modelName").Text(), updated: row.Get("lastUpdatedAt")}
	from, to := keysBelow(c.orderPrefix())
	chunks, err := sqlitefile.Rows(r, firstColumn, valuesQuery, from, to)
	for _, chunk := range chunks {
		o.entries = slices.AppendSeq(o.entries, chat.Object(`{"entries":`+chunk+`}`).Get("entries").Items())
	}
	if listed := slices.Collect(row.Get("fullConversationHeadersOnly").Items()); len(listed) > len(o.entries) {
		o.entries = listed
	}
	if o.entries == nil {
		o.entries = slices.Collect(row.Get("conversation").Items())
		o.areInline = true
	}
	return o, err
}

func (c *composer) Messages() iter.Seq2[chat.Message, error] {
	return func(yield func(chat.Message, error) bool) {
		o, err := sqlitefile.Read(c.database.file, c.outline)
		if err != nil {
			yield(chat.Message{}, err)
			return
		}
		model := o.model
		isSeen := map[jsonv.Text]bool{}
		for _, entry := range o.entries {
			id := entry.Get("bubbleId").Text()
			if isSeen[id] && id != "" {
				continue
			}
			isSeen[id] = true
			messages, err := sqlitefile.Read(c.database.file, func(r *sqlitefile.Reader) ([]chat.Message, error) {
				if o.areInline {
					return messagesOf(r, id, entry)
				}
				stored, _, err := valueOf(r, c.bubblePrefix()+id.Plain())
				if err != nil {
					return nil, err
				}
				return messagesOf(r, id, chat.Object(stored))
			})
			if err != nil {
				yield(chat.Message{}, err)
				return
			}
			for _, m := range messages {
				model = cmp.Or(m.Model, model) // a turn's first bubbles name it, and its last has the tokens
				if m.Role == chat.Usage {
					m.Model = model
				}
				if !yield(m, nil) {
					return
				}
			}
		}
	}
}

// bubble is the members of a message, of which there are about a hundred.
type bubble map[jsonv.Text]jsonv.Value

// byPerson is the type of a prompt.
const byPerson = 1

// messagesOf puts what the editor adds to a bubble later, its result and its tokens, in messages of
// their own. So the lines of a running chat only grow.
func messagesOf(r *sqlitefile.Reader, id jsonv.Text, stored jsonv.Value) ([]chat.Message, error) {
	if !stored.IsObject() {
		return []chat.Message{{Role: chat.Missing}}, nil
	}
	b := bubble{}
	for key, value := range stored.Members() {
		b[key] = value
	}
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
