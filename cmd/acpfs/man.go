package main

import (
	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"
)

// manCommand is for packaging, so that the manual is made from the commands themselves.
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
