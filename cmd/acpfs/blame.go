package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"acpfs/internal/base/lazy"
	"acpfs/internal/base/plaintext"
	"acpfs/internal/catalog"
	"acpfs/internal/view/blame"
	"acpfs/internal/view/table"
)

type blameFlags struct{ table tableFlags }

func blameCommand(flags *globalFlags) *cobra.Command {
	var b blameFlags
	command := &cobra.Command{
		Use:   "blame [--json] FILE[:LINE[-LINE]]",
		Short: "Show which session wrote each line of a file, and why",
		Long: "Show beside each line of FILE the session whose edit added it, in this clone or any other.\n" +
			"A line that no logged edit added is blank there. With LINE, also show what the person and the\n" +
			"agent said before the edit, and its page. The exit status is 2 if any history could not be read.",
		Args: arguments(1, 1),
		RunE: flags.run(b.run),
	}
	b.table.addTo(command)
	return command
}

// blamedLine is a line of the file, and the edit that added it or nil.
type blamedLine struct {
	number int
	text   string
	edit   *blame.Edit
}

func (b *blameFlags) run(a *app, args []string) error {
	name, lineRange := splitLineRange(args[0])
	text, err := blame.ReadFile(name)
	if err != nil {
		return err
	}
	first, last, err := parseLineRange(name, lineRange, len(text))
	if err != nil {
		return err
	}
	file, err := a.readEdits(name)
	if err != nil {
		return err
	}
	authors := blame.Authors(text, file.edits)[first-1 : last]
	lines := make([]blamedLine, len(authors))
	for i, edit := range authors {
		lines[i] = blamedLine{first + i, text[first-1+i], edit}
	}
	var out []byte
	switch {
	case b.table.isJSON:
		file.history.Explain(authors)
		out = blameTable.Format(lines)
	case lineRange != "":
		file.history.Explain(authors)
		out = appendReasons(formatLines(lines), file.history, authors)
	default:
		out = formatLines(lines)
	}
	return file.print(out)
}

var withLineRange = lazy.Regexp(`^(.+):(\d+(?:-\d+)?)$`)

// splitLineRange leaves whole the name of a file that does end in ":12".
func splitLineRange(argument string) (name, lineRange string) {
	match := withLineRange().FindStringSubmatch(argument)
	if _, err := os.Lstat(argument); err == nil || match == nil {
		return argument, ""
	}
	return match[1], match[2]
}

// parseLineRange reads "12" or "12-20", and "" as the whole file. A range may run past the end.
func parseLineRange(name, lineRange string, count int) (first, last int, err error) {
	if lineRange == "" {
		return 1, count, nil
	}
	if read, _ := fmt.Sscanf(lineRange, "%d-%d", &first, &last); read == 1 {
		last = first
	}
	switch {
	case first < 1 || first > count:
		return 0, 0, fmt.Errorf("%s has no line %s; it has %d", name, lineRange, count)
	case last < first:
		return 0, 0, fmt.Errorf("the lines %s of %s end before they start", lineRange, name)
	}
	return first, min(last, count), nil
}

// formatLines keeps each line's tabs and spaces, as a table would not.
func formatLines(lines []blamedLine) (out []byte) {
	idWidth, numberWidth := 8, 0
	for _, line := range lines {
		numberWidth = len(strconv.Itoa(line.number))
		if line.edit != nil {
			idWidth = max(idWidth, len(line.edit.ShortID()))
		}
	}
	for _, line := range lines {
		var id, day string
		if line.edit != nil {
			id = line.edit.ShortID()
			day = line.edit.Day()
		}
		text := plaintext.Clean(line.text)
		out = fmt.Appendf(out, "%-*s %-10s %*d) %s\n", idWidth, id, day, numberWidth, line.number, text)
	}
	return out
}

// appendReasons tells of each edit once, in the order of the lines.
func appendReasons(out []byte, history *blame.History, authors []*blame.Edit) []byte {
	var told []*blame.Edit
	for _, edit := range authors {
		if edit != nil && !slices.Contains(told, edit) {
			told = append(told, edit)
			out = append(append(out, '\n'), history.Why(edit)...)
		}
	}
	if told == nil {
		return append(out, "\nNo logged edit added this. A person, a formatter or a shell command may have.\n"...)
	}
	return out
}

var blameTable = table.Table[blamedLine]{Style: table.JSON, Columns: []table.Column[blamedLine]{
	{Name: "line", Value: func(l blamedLine) any { return int64(l.number) }},
	{Name: "text", Value: func(l blamedLine) any { return l.text }},
	{Name: "session", Value: ofAuthor(sessionOfEdit)},
	{Name: "at", Value: ofAuthor(timeOfEdit)},
	{Name: "page", Value: ofAuthor(pageOfEdit)},
	{Name: "prompt", Value: ofAuthor(promptOfEdit)},
}}

func ofAuthor(value func(*blame.Edit) any) func(blamedLine) any {
	return func(line blamedLine) any {
		if line.edit == nil {
			return nil
		}
		return value(line.edit)
	}
}

// editedFile is what the history has of a file on the disk.
type editedFile struct {
	sessions *catalog.Choice
	history  *blame.History
	edits    []*blame.Edit // newest first
}

func (a *app) readEdits(name string) (*editedFile, error) {
	sessions, err := a.catalog.Choose(catalog.Filter{})
	if err != nil {
		return nil, err
	}
	history := blame.Read(sessions, a.catalog.Projects)
	edits, err := history.EditsOf(name)
	return &editedFile{sessions, history, edits}, err
}

// print writes an answer, and then names what it lacks.
func (f *editedFile) print(out []byte) error {
	if _, err := (stdout{}).Write(out); err != nil {
		return err
	}
	var trouble error
	for _, unread := range f.history.TakeUnread() {
		complain(unread)
		trouble = exitStatus(2)
	}
	return errors.Join(trouble, complainOfLeftOut(f.sessions))
}
