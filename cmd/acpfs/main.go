// Command acpfs shows coding-agent history as plain files.
package main

import (
	"errors"
	"fmt"
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"

	"acpfs/internal/base/plaintext"
)

// version is set when a release is built.
var version string

// packagingCommands is empty unless the build has the tag "man".
var packagingCommands []*cobra.Command

func main() {
	tuneCollector()
	root := newRootCommand()
	command, err := root.ExecuteC()
	var quiet exitStatus
	switch {
	case errors.As(err, &quiet):
		os.Exit(int(quiet))
	case err != nil && isSearch(command): // where 1 means that nothing matched
		complain(err)
		os.Exit(2)
	case err != nil:
		complain(err)
		os.Exit(1)
	}
}

// exitStatus ends the program with no further message.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprint("exit status ", int(s)) }

func complain(err error) {
	statusLine.aside(func() { fmt.Fprintln(os.Stderr, "acpfs:", plaintext.Clean(err.Error())) })
}

func newRootCommand() *cobra.Command {
	var flags globalFlags
	root := &cobra.Command{
		Use:   "acpfs",
		Short: "Show coding-agent history as plain files",
		Long: "acpfs shows the history of Claude Code, Codex, acpmux, Gemini CLI, OpenCode, Copilot CLI, pi,\n" +
			"Cursor and Antigravity as a read-only tree of plain files. It needs no import, and never\n" +
			"writes to a store. It caches text from your logs: see `acpfs cache --help`.\n" +
			"README.md at the top of the tree describes it: try `acpfs cat --demo README.md`.",
		Version:       buildVersion(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	flags.register(root)
	root.SetFlagErrorFunc(func(command *cobra.Command, err error) error {
		return fmt.Errorf("%w (see `%s --help`)", err, command.CommandPath())
	})
	root.AddCommand(
		mountCommand(&flags),
		unmountCommand(),
		lsCommand(&flags),
		catCommand(&flags),
		grepCommand(&flags),
		sessionsCommand(&flags),
		usageCommand(&flags),
		blameCommand(&flags),
		logCommand(&flags),
		doctorCommand(&flags),
		cacheCommand(&flags),
	)
	root.AddCommand(packagingCommands...)
	flags.addCompletions(root)
	return root
}

func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); version == "" && ok {
		return info.Main.Version
	}
	return version
}

// arguments checks their number, and shows the command's form if it is wrong.
func arguments(least, most int) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		if len(args) < least || len(args) > most {
			return fmt.Errorf("usage: %s", command.UseLine())
		}
		return nil
	}
}
