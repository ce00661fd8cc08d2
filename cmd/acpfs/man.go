//go:build man

package main

import (
	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"
)

func init() { packagingCommands = append(packagingCommands, manCommand()) }

// manCommand makes the manual from the commands themselves. It is not in the released program,
// which its libraries would make slower to start.
func manCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "man DIR",
		Short:  "Write the manual pages into DIR",
		Hidden: true,
		Args:   arguments(1, 1),
		RunE: func(command *cobra.Command, args []string) error {
			command.Root().DisableAutoGenTag = true
			header := &doc.GenManHeader{Section: "1", Source: "acpfs", Manual: "acpfs manual"}
			return doc.GenManTree(command.Root(), header, args[0])
		},
	}
}
