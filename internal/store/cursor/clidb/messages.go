package clidb

import (
	"cmp"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"iter"
	"strconv"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/store/cursor/chat"
	"acpfs/internal/store/tool"
)

var errEnough = errors.New("no more messages are wanted")

// walk goes through the history of one state.
type walk struct {
	database *Database
	turns    *turns
	yield    func(chat.Message, error) bool
	// hasSummaries is set if the state keeps them apart, so that a message with one only repeats it.
	hasSummaries bool
}

func (d *Database) messagesOf(readState func() (proto, error)) iter.Seq2[chat.Message, error] {
	return func(yield func(chat.Message, error) bool) {
		defer d.file.Release()
		w := walk{database: d, yield: yield}
		state, err := readState()
		if err == nil {
			err = w.history(state)
		}
		if err != nil && !errors.Is(err, errEnough) {
			yield(chat.Message{}, err)
		}
	}
}

// history goes through the messages that summaries have replaced, and then those that the model still sees.
func (w *walk) history(state proto) (err error) {
	if w.turns, err = w.database.turnsOf(state); err != nil {
		return err
	}
	archives := state.all(stateArchives)
	w.hasSummaries = archives != nil
	for _, id := range archives {
		if err := w.archive(id); err != nil {
			return err
		}
	}
	if err := w.messages(state.all(stateMessages)); err != nil {
		return err
	}
	commands, err := w.turns.commandsIn(w.turns.pending)
	return cmp.Or(err, w.send(commands...))
}

func (w *walk) archive(id proto) error {
	archive, err := w.database.blob(id)
	if err != nil {
		return err
	}
	if archive == nil {
		return w.send(chat.Message{Role: chat.Missing})
	}
	if err := w.messages(archive.all(archiveMessages)); err != nil {
		return err
	}
	return w.send(summaryOf(archive.get(archiveSummary).text()))
}

func summaryOf(text jsonv.Text) chat.Message {
	return chat.Message{Role: chat.Summary, Blocks: []jsonv.Value{chat.Text(text)}}
}

func (w *walk) send(messages ...chat.Message) error {
	for _, m := range messages {
		if !w.yield(m, nil) {
			return errEnough
		}
	}
	return nil
}

func (w *walk) messages(ids []proto) error {
	for _, id := range ids {
		stored, err := w.database.blob(id)
		if err != nil {
			return err
		}
		if err := w.message(chat.Object(string(stored))); err != nil {
			return err
		}
	}
	return nil
}

func (w *walk) message(stored jsonv.Value) error {
	role := stored.Get("role").Text()
	content := stored.Get("content")
	options := stored.Get("providerOptions", "cursor")
	switch {
	case role == "":
		return w.send(chat.Message{Role: chat.Missing})
	case role == "system", options.Get("isSummary").True() && w.hasSummaries:
		return nil
	case options.Get("isSummary").True():
		return w.send(summaryOf(textIn(content)))
	case role == chat.User:
		return w.prompt(content)
	case role == chat.Tool:
		return w.results(content, options.Get("highLevelToolCallResult"))
	}
	return w.send(chat.Message{Role: role, Blocks: blocksOf(content)})
}

// settingTags start the message in which Cursor tells the model of the machine and the project's rules.
var settingTags = []string{"<user_info>", "<rules>", "<agent_skills>", "<project_layout>", "<git_status>"}

func (w *walk) prompt(content jsonv.Value) error {
	text := strings.TrimSpace(textIn(content).Plain())
	query := text
	if strings.Contains(text, "<user_query>") && strings.Contains(text, "</user_query>") {
		query = strings.TrimSpace(tool.Element(text, "user_query"))
	}
	for _, tag := range settingTags {
		if query == text && strings.HasPrefix(text, tag) {
			return nil
		}
	}
	reached, commands, err := w.turns.reach(query)
	if err != nil {
		return err
	}
	prompt := chat.Message{Role: chat.User, Blocks: blocksOf(content), IsInjected: reached.isInjected}
	return w.send(append(commands, prompt)...)
}

// textIn returns the words of a content, which is a string or blocks.
func textIn(content jsonv.Value) jsonv.Text {
	texts := []jsonv.Text{content.Text()}
	for block := range content.Items() {
		texts = append(texts, block.Get("text").Text())
	}
	return jsonv.Join(texts...)
}

func blocksOf(content jsonv.Value) (blocks []jsonv.Value) {
	if content.IsString() {
		return []jsonv.Value{chat.Text(content.Text())}
	}
	for block := range content.Items() {
		text := block.Get("text").Text()
		switch blockType := block.Get("type").Text(); blockType {
		case "text":
			blocks = append(blocks, chat.Text(text))
		case "reasoning":
			if text != "" {
				blocks = append(blocks, chat.Thinking(text))
			}
		case "redacted-reasoning":
		case "tool-call":
			input := cmp.Or(block.Get("args"), block.Get("input"))
			blocks = append(blocks, chat.Call(block.Get("toolCallId").Text(), block.Get("toolName").Text(), input))
		case "image":
			picture, _ := hex.DecodeString(block.Get("image", "hex").Str())
			encoded := jsonv.Text(base64.StdEncoding.EncodeToString(picture))
			blocks = append(blocks, chat.Image(block.Get("mimeType").Text(), encoded))
		case "file":
			blocks = append(blocks, chat.File(block.Get("filename").Text()))
		default:
			blocks = append(blocks, chat.Unknown(blockType, text))
		}
	}
	return blocks
}

// results reads a tool's message. outcome is what the CLI has noted of how the call ended.
func (w *walk) results(content, outcome jsonv.Value) error {
	m := chat.Message{Role: chat.Tool}
	for block := range content.Items() {
		result := resultOf(block, outcome)
		call, err := w.turns.call(result.CallID.Plain())
		if err != nil {
			return err
		}
		complete(&result, call)
		result.IsError = result.IsError || result.Exit.Code != 0
		m.Blocks = append(m.Blocks, result.Block())
	}
	return w.send(m)
}

func resultOf(block, outcome jsonv.Value) chat.Result {
	returned := block.Get("result")
	result := chat.Result{
		CallID:  block.Get("toolCallId").Text(),
		Output:  cmp.Or(returned.Text(), textIn(block.Get("experimental_content"))),
		IsError: outcome.Get("isError").True() || block.Get("isError").True(),
	}
	if result.Output == "" && returned.IsSet() && !returned.IsString() {
		result.Output = tool.Compact(returned)
	}
	success := outcome.Get("output", "success")
	result.Subagent = success.Get("agentId").Text()
	switch block.Get("toolName").Text() {
	case "Shell", "run_terminal_cmd":
		result.Exit = exitIn(result.Output)
	case "Write", "write":
		result.IsWrite = true
	}
	if after := success.Get("afterFullFileContent"); after.IsString() {
		result.Edit = chat.WholeEdit(success.Get("path").Text(), success.Get("beforeFullFileContent").Text(), after.Text())
	}
	return result
}

// exitIn reads the first line of a command's result, such as "Exit code: 2".
func exitIn(output jsonv.Text) event.Exit {
	rest, isStated := strings.CutPrefix(string(output), "Exit code: ")
	number, _, _ := strings.Cut(rest, `\n`)
	code, err := strconv.ParseInt(number, 10, 64)
	if !isStated || err != nil {
		return event.Exit{}
	}
	return event.Exit{Code: code, Known: true}
}
