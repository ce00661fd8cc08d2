package main

import (
	"cmp"
	"fmt"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"acpfs/fs/mount"
	"acpfs/internal/catalog"
	"acpfs/internal/parallel"
	"acpfs/internal/plaintext"
)

func doctorCommand(flags *globalFlags) *cobra.Command {
	return &cobra.Command{
		Use:   "doctor",
		Short: "Show the stores found, sessions that cannot be read, and whether FUSE can mount",
		Args:  arguments(0, 0),
		RunE: func(command *cobra.Command, args []string) error {
			var d doctor
			if err := mount.Check(); err != nil {
				d.problem("FUSE: %v", err)
			} else {
				d.say("FUSE: this user can mount")
			}
			err := flags.run(d.examine)(command, args)
			return cmp.Or(err, d.status)
		},
	}
}

type doctor struct{ status error }

func (*doctor) say(format string, args ...any) {
	fmt.Fprintln(stdout{}, plaintext.Clean(fmt.Sprintf(format, args...)))
}

func (d *doctor) problem(format string, args ...any) {
	d.say(format, args...)
	d.status = exitStatus(1)
}

func (d *doctor) examine(a *app, _ []string) error {
	index := a.catalog.Index()
	for _, source := range a.catalog.Sources() {
		var sessions []catalog.Described
		for _, session := range index {
			if session.Source == source {
				sessions = append(sessions, session)
			}
		}
		switch present, err := a.catalog.Check(source); {
		case err != nil:
			d.problem("%s store %v", source.Kind.Name, err)
		case !present:
			d.say("%s store %s: not there", source.Kind.Name, source.Root)
		default:
			d.say("%s store %s: %s", source.Kind.Name, source.Root, english.Plural(len(sessions), "session", ""))
		}
		problems, err := parallel.Map(sessions, func(session catalog.Described) (error, error) {
			return unreadable(session), nil
		})
		if err != nil {
			return err
		}
		for i, problem := range problems {
			if problem != nil {
				d.problem("  %s: %v", sessions[i].Name, problem)
			}
		}
	}
	return nil
}

// unreadable opens each of a session's segments, which decodes the compressed ones.
func unreadable(session catalog.Described) error {
	t, err := session.Transcript()
	if err != nil {
		return err
	}
	if err := t.Check(); err != nil {
		return err
	}
	return session.Problem
}
