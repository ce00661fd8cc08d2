package fs

import "acpfs/internal/view/whole"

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
