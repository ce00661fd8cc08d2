package fs

import (
	"cmp"
	"strings"

	"acpfs/internal/event"
	"acpfs/pages"
	"acpfs/procfs"
)

func (r logRef) processes() (*procfs.Table, error) {
	session, err := r.entry()
	if err != nil {
		return nil, err
	}
	return procfs.Load(session.Session, r.session)
}

type processesDir struct{ logRef }

var processesChildren = children[logRef]{
	subdir("by-id", func(r logRef) Dir { return processIDsDir{r, false} }),
	{"ps.txt", KindFile, logRef.psFile},
	subdir("running", func(r logRef) Dir { return processIDsDir{r, true} }),
}

func (d processesDir) List() ([]Entry, error) {
	table, err := d.processes()
	if err != nil {
		return nil, err
	}
	options := d.tree.pageOptions(pages.Events)
	ranges := table.List(options)
	var entries []Entry
	for i, r := range ranges {
		entries = append(entries, Entry{Name: pages.Ranked(i, len(ranges), options.FileName(r))})
	}
	return append(entries, processesChildren.list(d.logRef)...), nil
}

func (d processesDir) lookup(name string) (Node, error) {
	parsed, ok := procfs.ParseName(name, d.tree.pageOptions(pages.Events))
	if !ok {
		return processesChildren.lookup(d.logRef, name)
	}
	table, err := d.processes()
	if err != nil {
		return nil, err
	}
	if parsed.Range.First != 0 {
		page, err := table.Page(parsed.Range, parsed.Options)
		return newBytesFile(page, table.Modified), err
	}
	index, found := table.Find(parsed.After)
	if parsed.After == "" {
		index = -1
	} else if !found {
		return nil, ErrNotExist
	}
	page := table.From(index+1, parsed.Options)
	return cursorNode(parsed.Options, page, cmp.Or(table.Modified, d.modified())), nil
}

func (r logRef) psFile() (Node, error) {
	table, err := r.processes()
	if err != nil {
		return nil, err
	}
	return newBytesFile(table.PS(), cmp.Or(table.Modified, r.modified())), nil
}

// processIDsDir is by-id/, or running/ with its links into that.
type processIDsDir struct {
	logRef
	running bool
}

func (d processIDsDir) List() ([]Entry, error) {
	table, err := d.processes()
	if err != nil {
		return nil, err
	}
	var entries []Entry
	for _, row := range table.Rows {
		if !d.running {
			entries = append(entries, Entry{Name: row.ID, Kind: KindDir})
		} else if row.State == event.ProcessRunning {
			entries = append(entries, Entry{Name: row.ID, Kind: KindLink})
		}
	}
	return entries, nil
}

func (d processIDsDir) lookup(name string) (Node, error) {
	dir := processDir{d.logRef, name}
	_, row, err := dir.row()
	switch {
	case err != nil || !d.running:
		return dir, err
	case row.State != event.ProcessRunning:
		return nil, ErrNotExist
	}
	return Link{"../by-id/" + name, row.StartedAt}, nil
}

// processDir is one process's directory.
type processDir struct {
	session logRef
	id      string
}

func (d processDir) row() (*procfs.Table, *procfs.Row, error) {
	table, err := d.session.processes()
	if err != nil {
		return nil, nil, err
	}
	index, found := table.Find(d.id)
	if !found {
		return nil, nil, ErrNotExist
	}
	return table, table.Rows[index], nil
}

func (d processDir) Stat() (Attr, error) {
	_, row, err := d.row()
	if err != nil {
		return Attr{}, err
	}
	return Attr{Kind: KindDir, Modified: max(row.StartedAt, row.EndedAt)}, nil
}

func (d processDir) List() ([]Entry, error) {
	entries := []Entry{{Name: "command"}, {Name: "info.json"}}
	output, err := d.lookup("output")
	if isNotExist(err) {
		return entries, nil
	}
	return append(entries, Entry{Name: "output", Node: output}), err
}

func (d processDir) lookup(name string) (Node, error) {
	table, row, err := d.row()
	if err != nil {
		return nil, err
	}
	modified := max(row.StartedAt, row.EndedAt)
	switch {
	case name == "command":
		return newBytesFile([]byte(strings.ToValidUTF8(row.Command, "\uFFFD")+"\n"), row.StartedAt), nil
	case name == "info.json":
		return newBytesFile(table.Info(row), modified), nil
	case name != "output":
		return nil, ErrNeverExists
	case row.OutputRecord != 0:
		size, hash, err := row.LoggedOutputSum()
		return &renderedFile{d.session, Attr{Size: size, Modified: modified, Version: hash}, row.LoggedOutput}, err
	}
	file, err := row.OpenOutput()
	if err != nil {
		return nil, err
	}
	file.Close()
	return &outputFile{row: row, start: file.Start, seen: file.Stamp}, nil
}
