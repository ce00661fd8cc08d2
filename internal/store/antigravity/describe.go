package antigravity

import (
	"cmp"
	"fmt"
	"net/url"
	"path"
	"strconv"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/base/lazy"
	"acpfs/internal/event"
	"acpfs/internal/log/sqlitefile"
	"acpfs/internal/store"
)

// A log says next to nothing of its conversation. Each release has kept that in another file.

func describe(info *store.Info, file store.File, log *store.Snapshot) error {
	listed := summariesOf(file)[file.ID]
	info.Title = cmp.Or(annotatedTitle(file), listed.title, info.Title)
	if !file.IsLone() {
		info.Resume = []string{"agy", "--conversation", file.ID}
	}
	first, err := store.Described(log, readOpening)
	info.Cwd = cmp.Or(listed.directory, typedIn(file, first), first.CommandsCwd)
	return err
}

var titleField = lazy.Regexp(`(?m)(?:^|\s)title:\s*("(?:[^"\\]|\\.)*")`)

// annotatedTitle reads protobuf's text form, whose escapes are Go's but for \'. A rename goes there.
func annotatedTitle(file store.File) string {
	text, _ := file.Store.ReadFile("annotations/"+file.ID+".pbtxt", store.SidecarLimit)
	found := titleField().FindStringSubmatch(text)
	if found == nil {
		return ""
	}
	title, _ := strconv.Unquote(strings.NewReplacer(`\\`, `\\`, `\'`, `'`).Replace(found[1]))
	return store.Title(jsonv.Escape(title))
}

// summary is a row of the CLI's list of conversations.
type summary struct{ title, directory, parent string }

// summariesOf returns the rows by id, or none if the database is missing or of another shape.
func summariesOf(file store.File) map[string]summary {
	const table = "conversation_summaries"
	const query = `SELECT conversation_id, title, workspace_uris, parent_conversation_id FROM ` + table
	return store.Shared(file, table, func() map[string]summary {
		database := sqlitefile.New(file.Store, table+".db", table)
		rows, _ := sqlitefile.Read(database, func(r *sqlitefile.Reader) (map[string]summary, error) {
			rows := map[string]summary{}
			return rows, r.Each(func(row sqlitefile.Row) {
				title := store.Title(jsonv.Escape(row.Text(1)))
				rows[row.Text(0)] = summary{title, firstDirectory(jsonv.Prefix(row.Text(2))), row.Text(3)}
			}, query)
		})
		return rows
	})
}

func firstDirectory(uris jsonv.Value) string {
	for uri := range uris.Items() {
		if parsed, err := url.Parse(uri.Copy()); err == nil {
			return parsed.Path
		}
	}
	return ""
}

// opening is what the first steps say of the conversation's directory.
type opening struct {
	Prompt      string // as a title
	PromptedAt  event.Time
	CommandsCwd string
}

func readOpening(log *store.Snapshot) (opening, error) {
	var found opening
	for r, err := range log.Head() {
		if err != nil {
			return found, err
		}
		if l := envelope.Of(r); l.Type == userInput && found.PromptedAt == 0 {
			found.Prompt = store.Title(jsonv.Escape(promptIn(r.Member("content").Str()).words))
			found.PromptedAt = l.Time()
		}
		for call := range r.Member(callsKey).Items() {
			// With no workspace, commands run in a directory of the store's.
			cwd := argumentsOf(call).Get("Cwd").Copy()
			if cwd != "" && !strings.Contains(strings.ReplaceAll(cwd, `\`, "/"), "/.gemini/antigravity") {
				found.CommandsCwd = path.Clean(cwd)
				return found, nil
			}
		}
	}
	return found, nil
}

// typedIn looks in history.jsonl, where the CLI keeps what was typed, and in which directory. A first
// prompt is there without its conversation's id, so that goes by its text and its minute.
func typedIn(file store.File, first opening) string {
	const minute = 60_000
	keyOf := func(prompt string, at event.Time) string { return fmt.Sprint(at/minute, " ", prompt) }
	directories := file.SideLog("history.jsonl", func(directories map[string]string, entry jsonv.Value) {
		asPrompt := keyOf(store.Title(entry.Get("display").Text()), event.TimeOf(entry.Get("timestamp")))
		directories[cmp.Or(entry.Get("conversationId").Copy(), asPrompt)] = entry.Get("workspace").Copy()
	})
	thatMinute := directories[keyOf(first.Prompt, first.PromptedAt)]
	minuteBefore := directories[keyOf(first.Prompt, first.PromptedAt-minute)]
	return cmp.Or(directories[file.ID], thatMinute, minuteBefore)
}
