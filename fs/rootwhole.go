package fs

import "acpfs/internal/view/flat"

// rootWholeDir holds what costs a pass over every session. Only a lookup in it pays.
type rootWholeDir struct{ top }

var rootWholeChildren = children[*Tree]{
	{"commands.jsonl", KindFile, func(t *Tree) (Node, error) { return t.flatFile(flat.Commands) }},
	{"prompts.jsonl", KindFile, func(t *Tree) (Node, error) { return t.flatFile(flat.Prompts) }},
	{"usage.tsv", KindFile, (*Tree).usageTable},
}

func (d rootWholeDir) List() ([]Entry, error) { return rootWholeChildren.list(d.tree), nil }

func (d rootWholeDir) lookup(name string) (Node, error) {
	return rootWholeChildren.lookup(d.tree, name)
}
