package storetest

// BeforeChain returns the text of a paged directory, oldest first, by following cursors from the latest page.
func (tree *Tree) BeforeChain(dir, suffix string) string {
	return joined(beforeChain(tree, dir, suffix))
}

// AfterChain returns the text of a paged directory by following cursors from the start.
func (tree *Tree) AfterChain(dir, suffix string) string {
	return joined(afterChain(tree, dir, suffix))
}
