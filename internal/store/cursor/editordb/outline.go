package editordb

import (
	"cmp"
	"fmt"
	"iter"
	"slices"

	"github.com/cespare/xxhash/v2"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/log/sqlitefile"
	"acpfs/internal/store/cursor/chat"
)

// outline is a chat's bubbles in order, which neither their keys nor their times give.
type outline struct {
	*composer
	state sqlitefile.State
	bytes int
	// entries name the bubbles' rows, unless areInline.
	entries []jsonv.Value
	// areInline is set for an old chat, whose entries are the bubbles themselves.
	areInline bool
	model     jsonv.Text
	updated   jsonv.Value
}

// Outline implements chat.Chat.
func (c *composer) Outline(known chat.Outline) (chat.Outline, error) {
	return sqlitefile.Read(c.database.file, func(r *sqlitefile.Reader) (chat.Outline, error) {
		if last, _ := known.(*outline); last != nil && last.state == r.State() {
			return last, nil
		}
		return c.readOutline(r)
	})
}

func (c *composer) readOutline(r *sqlitefile.Reader) (*outline, error) {
	row, _, err := c.row(r)
	if err != nil {
		return nil, err
	}
	members := membersOf(row)
	o := &outline{
		composer: c, state: r.State(), bytes: len(row),
		model: members["modelConfig"].Get("modelName").Text(), updated: members["lastUpdatedAt"],
	}
	from, to := keysBelow(c.orderPrefix())
	chunks, err := sqlitefile.Rows(r, firstColumn, valuesQuery, from, to)
	for _, chunk := range chunks {
		o.bytes += len(chunk)
		o.entries = slices.AppendSeq(o.entries, chat.Object(`{"entries":`+chunk+`}`).Get("entries").Items())
	}
	if listed := slices.Collect(members["fullConversationHeadersOnly"].Items()); len(listed) > len(o.entries) {
		o.entries = listed
	}
	if o.entries == nil {
		o.entries = slices.Collect(members["conversation"].Items())
		o.areInline = true
	}
	isSeen := make(map[jsonv.Text]bool, len(o.entries))
	o.entries = slices.DeleteFunc(o.entries, func(entry jsonv.Value) bool {
		id := idOf(entry)
		isRepeat := isSeen[id] && id != ""
		isSeen[id] = true
		return isRepeat
	})
	return o, err
}

func idOf(entry jsonv.Value) jsonv.Text { return entry.Get("bubbleId").Text() }

func (o *outline) keyOf(item int) string { return o.bubblePrefix() + idOf(o.entries[item]).Plain() }

func (o *outline) Len() int { return len(o.entries) }

func (o *outline) Footprint() int {
	const entryBytes = 16
	return o.bytes + entryBytes*len(o.entries)
}

func (o *outline) MayStartRun(item int) (bool, error) {
	for m, err := range o.promptsAmong(item, item+1) {
		return err == nil && startsTurn(m), err
	}
	return false, nil
}

func startsTurn(m chat.Message) bool { return m.Role == chat.User && !m.IsInjected }

// Revision reads the start of each row, which has its size.
func (o *outline) Revision(from, to int) (string, error) {
	digest := xxhash.New()
	fmt.Fprintln(digest, o.model, o.updated, o.entries[from:to])
	measure := func(r *sqlitefile.Reader, item int) (found [2]int64, _ int, err error) {
		err = r.Each(func(row sqlitefile.Row) { found = [2]int64{row.Int(0), row.Int(1)} }, revisionQuery, o.keyOf(item))
		return found, 0, err
	}
	for measured, err := range sqlitefile.ReadEach(o.database.file, itemsBetween(from, to), measure) {
		if err != nil {
			return "", err
		}
		fmt.Fprintln(digest, measured[0], measured[1])
	}
	return fmt.Sprint(digest.Sum64()), nil
}

func itemsBetween(from, to int) (items []int) {
	for item := from; item < to; item++ {
		items = append(items, item)
	}
	return items
}

func (o *outline) Messages(from, to int) iter.Seq2[chat.Message, error] {
	return o.read(itemsBetween(from, to))
}

func (o *outline) Prompts() iter.Seq2[chat.Message, error] { return o.promptsAmong(0, o.Len()) }

// promptsAmong reads no row whose entry says that it is the agent's.
func (o *outline) promptsAmong(from, to int) iter.Seq2[chat.Message, error] {
	isAgents := func(item int) bool { return o.entries[item].Get("type").Int() == byAgent }
	return func(yield func(chat.Message, error) bool) {
		for m, err := range o.read(slices.DeleteFunc(itemsBetween(from, to), isAgents)) {
			if (err != nil || m.Role == chat.User) && !yield(m, err) {
				return
			}
		}
	}
}

func (o *outline) read(items []int) iter.Seq2[chat.Message, error] {
	return func(yield func(chat.Message, error) bool) {
		model := o.model
		for messages, err := range sqlitefile.ReadEach(o.database.file, items, o.messagesOf) {
			if err != nil {
				yield(chat.Message{}, err)
				return
			}
			for _, m := range messages {
				if startsTurn(m) {
					model = o.model
				}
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

// messagesOf also returns their size.
func (o *outline) messagesOf(r *sqlitefile.Reader, item int) (_ []chat.Message, size int, _ error) {
	stored := o.entries[item]
	if !o.areInline {
		value, _, err := valueOf(r, o.keyOf(item))
		if err != nil {
			return nil, 0, err
		}
		stored = chat.Object(value)
	}
	messages, err := messagesOf(r, idOf(o.entries[item]), stored)
	for i := range messages {
		messages[i].Item = item
		for _, block := range messages[i].Blocks {
			size += len(block)
		}
	}
	return messages, size, err
}
