package fs

import "acpfs/internal/view/whole"

// rootWholeDir holds what costs a pass over every session. Only a lookup in it pays.
type rootWholeDir struct{ top }

var rootWholeChildren = children[*Tree]{{"usage.tsv", KindFile, (*Tree).usageTable}}

func (d rootWholeDir) List() ([]Entry, error) { return rootWholeChildren.list(d.tree), nil }

func (d rootWholeDir) lookup(name string) (Node, error) {
	return rootWholeChildren.lookup(d.tree, name)
}

func (t *Tree) usageTable() (Node, error) {
	return t.usage.Get(func(Node) (Node, error) {
		var accounts whole.Accounts
		index := t.catalog.IndexBy(accounts.Describe)
		table, leftOut := accounts.UsageTable(index)
		if t.catalog.Report != nil {
			for _, omission := range leftOut {
				t.catalog.Report(omission)
			}
		}
		return t.indexFile(index, table), nil
	})
}
