package fs

import (
	"acpfs/internal/catalog"
	"acpfs/internal/view/whole"
)

func (t *Tree) usageTable() (Node, error) {
	return t.usage.Get(func(Node) (Node, error) {
		var accounts whole.Accounts
		index := t.catalog.IndexBy(accounts.Describe)
		bill := accounts.Bill(index, t.options.Prices, catalog.Filter{})
		if t.catalog.Report != nil {
			for _, omission := range bill.LeftOut {
				t.catalog.Report(omission)
			}
		}
		return t.indexFile(index, bill.Table()), nil
	})
}
