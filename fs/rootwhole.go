package fs

// rootWholeDir holds what costs a pass over every session. Only a lookup in it pays.
type rootWholeDir struct{ top }

var rootWholeChildren = children[*Tree]{{"usage.tsv", KindFile, (*Tree).usageTable}}

func (d rootWholeDir) List() ([]Entry, error) { return rootWholeChildren.list(d.tree), nil }

func (d rootWholeDir) lookup(name string) (Node, error) {
	return rootWholeChildren.lookup(d.tree, name)
}
