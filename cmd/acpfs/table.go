package main

import (
	"cmp"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"acpfs/internal/view/table"
)

// tableFlags say how a command prints its rows.
type tableFlags struct{ isJSON bool }

func (t *tableFlags) addTo(command *cobra.Command) {
	command.Flags().BoolVar(&t.isJSON, "json", false, "print one JSON object a line")
}

// style returns JSON if that was asked for, else Aligned on a terminal, and else TSV. The width is the terminal's.
func (t *tableFlags) style() (style table.Style, width int) {
	output := int(os.Stdout.Fd())
	switch {
	case t.isJSON:
		return table.JSON, 0
	case !term.IsTerminal(output):
		return table.TSV, 0
	}
	width, _, _ = term.GetSize(output)
	return table.Aligned, cmp.Or(width, 80)
}

// nilIfEmpty is for a column in which "" means that nothing is known.
func nilIfEmpty(text string) any {
	if text == "" {
		return nil
	}
	return text
}
