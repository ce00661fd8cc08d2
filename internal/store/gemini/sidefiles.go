package gemini

import (
	"path"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/store"
)

// The client saves an output to a file in two cases. Of a long one it logs only the ends. And to save
// context it later masks old ones: a document then has only their previews.

const (
	tooLargePrefix = "Output too large."
	maskStart      = "<tool_output_masked>"
	maskEnd        = "</tool_output_masked>"
)

// cutSideFile takes the note off an output of which the log has only the ends.
func cutSideFile(e *event.Event) {
	if !e.Text.HasPrefix(tooLargePrefix) {
		return
	}
	note, ends, _ := strings.Cut(e.Text.Plain(), "\n")
	_, recorded, _ := strings.Cut(note, "For full output see: ")
	if name := sideFileAt(recorded); name != "" {
		e.SideFile = name
		e.Text = jsonv.Escape(ends)
	}
}

// cutMask leaves the preview of a masked output.
func cutMask(e *event.Event) (isMasked bool) {
	rest, starts := e.Text.CutPrefix(maskStart + "\n")
	if !starts {
		return false
	}
	masked, isClosed := strings.CutSuffix(rest.Plain(), "\n"+maskEnd)
	if !isClosed {
		return false
	}
	const note = "\n\n" + tooLargePrefix + " Full output available at: "
	if at := strings.LastIndex(masked, note); at >= 0 {
		e.SideFile = sideFileAt(masked[at+len(note):])
		if e.SideFile != "" {
			masked = masked[:at]
		}
	}
	e.Text = jsonv.Escape(masked)
	return true
}

// sideFileAt returns where in the store a recorded path lies, or "" if no saved output can be there.
func sideFileAt(recorded string) string {
	// Early releases have no folder for each session.
	for _, pattern := range []string{"*/tool-outputs/*/*.txt", "*/tool-outputs/*.txt"} {
		name := inStore(recorded, strings.Count(pattern, "/")+1)
		if isMatch, _ := path.Match(projectsDir+"/"+pattern, name); isMatch {
			return name
		}
	}
	return ""
}

func (d *decoder) readSideFile(name string) (string, error) {
	text, err := store.SideFiles(d.root)(name)
	var whole event.Event
	// Masking saves the whole response, as JSON.
	if response, _ := jsonv.Object(text); response.Get("output").IsString() || response.Get("error").IsString() {
		addFields(&whole, response)
	} else {
		whole.Text = jsonv.Escape(text)
	}
	whole.Text = unwrapped(whole.Text)
	if strings.HasPrefix(path.Base(name), shellTool) {
		cutCommandFields(&whole)
	}
	return whole.Text.Plain(), err
}
