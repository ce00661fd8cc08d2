package main

import (
	"slices"

	"github.com/spf13/cobra"

	"acpfs/internal/catalog"
	"acpfs/internal/view/blame"
	"acpfs/internal/view/changes"
	"acpfs/internal/view/table"
)

type logFlags struct {
	choice choiceFlags
	table  tableFlags
}

func logCommand(flags *globalFlags) *cobra.Command {
	var l logFlags
	command := &cobra.Command{
		Use:   "log [--json] [--project PROJECT] [--since WHEN] FILE",
		Short: "List the edits of a file, newest first",
		Long: "List what agents did to FILE, in this clone or any other: the date, the session, the person's\n" +
			"request, the lines added and removed, and a path to the diff for `acpfs cat`. The exit status\n" +
			"is 2 if any history could not be read.",
		Args: arguments(1, 1),
		RunE: flags.run(l.run),
	}
	l.choice.addTo(command)
	l.table.addTo(command)
	return command
}

func (l *logFlags) run(a *app, args []string) error {
	filter, err := l.choice.filter()
	if err != nil {
		return err
	}
	if _, err := blame.CheckFile(args[0]); err != nil {
		return err
	}
	// All sessions are read first: one that the filter leaves out may be the original of an edit.
	file, err := a.readEdits(args[0])
	if err != nil {
		return err
	}
	edits, err := a.wantedEdits(file.edits, filter)
	if err != nil {
		return err
	}
	file.history.Explain(edits)
	if l.table.isJSON {
		return file.print(logTable.Format(edits))
	}
	return file.print(blame.List(args[0], edits))
}

func (a *app) wantedEdits(edits []*blame.Edit, filter catalog.Filter) ([]*blame.Edit, error) {
	edits = slices.DeleteFunc(edits, func(e *blame.Edit) bool { return !filter.HasTime(e.Time()) })
	filter.Since, filter.Until = 0, 0
	if filter == (catalog.Filter{}) {
		return edits, nil
	}
	sessions, err := a.catalog.Choose(filter)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(edits, func(e *blame.Edit) bool { return !sessions.Has(e.Session().Name) }), nil
}

var logTable = table.Table[*blame.Edit]{Style: table.JSON, Columns: []table.Column[*blame.Edit]{
	{Name: "at", Value: timeOfEdit},
	{Name: "session", Value: sessionOfEdit},
	{Name: "source", Value: func(e *blame.Edit) any { return e.Session().Source.Kind.Name }},
	{Name: "prompt", Value: promptOfEdit},
	{Name: "added", Value: countOfEdit(changes.Added)},
	{Name: "removed", Value: countOfEdit(changes.Removed)},
	{Name: "page", Value: pageOfEdit},
	{Name: "diff", Value: func(e *blame.Edit) any { return e.Record() }},
}}

func sessionOfEdit(e *blame.Edit) any { return e.Session().Name }

func timeOfEdit(e *blame.Edit) any { return nilIfEmpty(e.At.String()) }

func pageOfEdit(e *blame.Edit) any { return e.Page() }

func promptOfEdit(e *blame.Edit) any { return nilIfEmpty(e.Prompt) }

func countOfEdit(role changes.Role) func(*blame.Edit) any {
	return func(e *blame.Edit) any {
		if e.Hunks == nil {
			return nil
		}
		return int64(e.Count(role))
	}
}
