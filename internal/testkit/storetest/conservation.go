package storetest

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"testing"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/base/plaintext"
	"acpfs/internal/log/decode"
	"acpfs/internal/log/transcript"
	"acpfs/internal/store"
)

// conservation checks that every text of a log is shown, or is on its format's list of omissions.
type conservation struct {
	omitted *decode.Omissions
	shown   string
	lost    []string
}

// checkConservation takes for shown all that a reader of the session's directory is given as text.
func checkConservation(t *testing.T, tree *Tree, session string, logs []*store.Log) {
	var shown strings.Builder
	for _, dir := range tree.Logs(session) {
		for _, name := range slices.Concat(tree.files(dir+"/pages"), tree.files(dir+"/records")) {
			shown.WriteString(tree.Read(name))
		}
		// Pages fold a call to its last state, where this also has its first.
		shown.WriteString(tree.Read(dir + "/whole/transcript.md"))
		shown.WriteString(tree.Read(dir + "/info.json"))
	}
	for _, log := range logs {
		whole, err := log.Transcript()
		must(t, err)
		c := conservation{omitted: whole.Format.Omitted, shown: squeeze(shown.String())}
		if c.omitted == nil {
			continue
		}
		for record, err := range whole.Records(transcript.Scan{Span: whole.All(), Whole: true}) {
			must(t, err)
			if record.UnknownType != "" {
				t.Errorf("%s, record %d: the type %q is on no list", whole.Heading, record.Position, record.UnknownType)
			}
			if c.omitted.Lines != nil && c.omitted.Lines(record.Line) {
				continue
			}
			if record.Inherited && len(record.Events) == 0 {
				continue // a fork takes only some kinds of record, and its parent shows the rest
			}
			c.lost = nil
			c.value(record.Line, "", "")
			if len(c.lost) > 0 {
				t.Errorf("%s, record %d: %d texts are on no page and no list, first %.300q",
					whole.Heading, record.Position, len(c.lost), c.lost[:min(len(c.lost), 3)])
			}
		}
	}
}

// typeKeys are where the stores say what an object is.
var typeKeys = []jsonv.Text{"type", "subtype", "kind", "role", "sessionUpdate", "dir"}

// textKeys hold what somebody said, even if that is one word.
var textKeys = []string{"text", "content", "message", "prompt", "thinking"}

func (c *conservation) value(v jsonv.Value, parent, key string) {
	if decode.Matches(c.omitted.Fields, key) || decode.Matches(c.omitted.Fields, parent+"."+key) {
		return
	}
	if slices.ContainsFunc(typeKeys, func(k jsonv.Text) bool { return c.omitted.HasType(v.Get(k).Text()) }) {
		return
	}
	for name, member := range v.Members() {
		c.value(member, key, name.Plain())
	}
	for item := range v.Items() {
		c.value(item, parent, key)
	}
	if nested, isJSON := jsonv.Object(v.Str()); isJSON {
		c.value(nested, parent, key)
	} else if isArrayOfObjects(v.Str()) {
		c.value(jsonv.Value(v.Str()), parent, key)
	} else if v.IsString() {
		c.text(v.Str(), parent, key)
	}
}

func isArrayOfObjects(text string) bool {
	var objects []map[string]any
	return strings.HasPrefix(text, "[") && json.Unmarshal([]byte(text), &objects) == nil
}

// removedText stands in the samples for a client's instructions to its model.
const removedText = "[text removed]"

var tag = regexp.MustCompile(`</?[a-zA-Z][\w-]*(\s[^<>]*)?>`)

func (c *conservation) text(text, parent, key string) {
	for _, name := range c.omitted.Elements {
		if strings.Contains(text, "<"+name) {
			element := regexp.MustCompile(`(?s)<` + name + `[\s>].*?(</` + name + `>|\z)`)
			text = element.ReplaceAllString(text, "\n")
		}
	}
	for line := range strings.Lines(tag.ReplaceAllString(plaintext.Clean(text), "\n")) {
		if nested, isJSON := jsonv.Object(strings.TrimSpace(line)); isJSON { // inside a wrapper
			c.value(nested, parent, key)
			continue
		}
		line = squeeze(line)
		isText := strings.Contains(line, " ") || slices.Contains(textKeys, key)
		if isText && line != removedText && !strings.Contains(c.shown, line) && !c.isBoilerplate(line) {
			c.lostLine(line, parent, key)
		}
	}
}

// lostLine lets a line of JSON pass if the texts in it are shown.
func (c *conservation) lostLine(line, parent, key string) {
	if nested, isJSON := jsonv.Object(line); isJSON {
		c.value(nested, parent, key)
	} else {
		c.lost = append(c.lost, parent+"."+key+": "+line)
	}
}

// isBoilerplate looks behind the boilerplate that a line starts with only if its entry ends
// in a space, as "The user said: " does.
func (c *conservation) isBoilerplate(line string) bool {
	for _, entry := range c.omitted.Boilerplate {
		if rest, starts := strings.CutPrefix(line, entry); starts && strings.HasSuffix(entry, " ") {
			return strings.Contains(c.shown, rest) || c.isBoilerplate(rest)
		}
	}
	return decode.Matches(c.omitted.Boilerplate, line)
}

// squeeze makes all white space alike, as pages indent what they show.
func squeeze(text string) string { return strings.Join(strings.Fields(text), " ") }
