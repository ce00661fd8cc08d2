package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"acpfs/fs/mount"
	"acpfs/internal/base/parallel"
	"acpfs/internal/base/plaintext"
	"acpfs/internal/catalog"
	"acpfs/internal/store"
)

func doctorCommand(flags *globalFlags) *cobra.Command {
	return &cobra.Command{
		Use:   "doctor",
		Short: "Show whether FUSE can mount, the stores found, and what in them cannot be read",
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
	index, leftOut := a.catalog.DescribeAll()
	stores := a.catalog.Stores()
	for _, source := range stores.Sources {
		var sessions []catalog.Described
		for _, session := range index {
			if session.Source == source {
				sessions = append(sessions, session)
			}
		}
		d.say("%s store %s: %s", source.Kind.Name, source.Root, english.Plural(len(sessions), "session", ""))
		if err := d.survey(sessions); err != nil {
			return err
		}
		if !slices.ContainsFunc(leftOut, func(o catalog.Omission) bool { return o.Root == source.Root && o.Session == "" }) {
			d.nameUnread(source) // of a store that could be listed whole
		}
	}
	for _, vacancy := range stores.Vacant {
		d.say("%s: not there", strings.TrimSpace(vacancy.Kind+" store "+string(vacancy.Root)))
	}
	for _, omission := range leftOut {
		if omission.Session == "" { // the survey has named the others
			d.problem("%v", omission)
		}
	}
	return nil
}

// nameUnread names the files that no session is read from. They are no failure, since only their names speak for them.
func (d *doctor) nameUnread(source *catalog.Source) {
	sessions, _ := source.Store.List(func() {}) // unlike the index, this has copies and empty sessions
	unread, err := store.Unread(source.Kind, source.Root, sessions)
	for _, name := range unread {
		d.say("  %s looks like history, but is not read", name)
	}
	if err != nil {
		d.problem("  %v", err)
	}
}

// survey reads a store's sessions whole. Unknown types are no failure: agents add new ones often.
func (d *doctor) survey(sessions []catalog.Described) error {
	surveys, err := parallel.Map(sessions, func(session catalog.Described) (survey, error) {
		return surveySession(session), nil
	})
	unknownTypes := map[string]int{}
	for i, found := range surveys {
		if found.problem != nil {
			d.problem("  %s: %v", sessions[i].Name, found.problem)
		}
		if found.damaged > 0 {
			places := english.Plural(found.damaged, "place", "")
			d.problem("  %s: damaged in %s, first at %s", sessions[i].Name, places, found.firstDamage)
		}
		for name, count := range found.unknownTypes {
			unknownTypes[name] += count
		}
	}
	for _, name := range slices.Sorted(maps.Keys(unknownTypes)) {
		d.say("  skipped %s of the unknown type %q", english.Plural(unknownTypes[name], "line", ""), name)
	}
	return err
}
