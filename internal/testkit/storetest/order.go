package storetest

import (
	"fmt"
	"math/rand/v2"
	"path"
)

// checkReadOrder checks that a range has the same bytes whatever was read before it.
func checkReadOrder(tree *Tree, log string) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, pageBytes := range []int{smallCap, defaultCap} {
		capped := tree.Fresh(pageBytes)
		var pages []page
		for _, format := range formats {
			for _, paging := range pagings(capped, log, format) {
				pages = append(pages, paging.pages...)
			}
		}
		checkFreshTreeAgrees(capped, pages)

		random.Shuffle(len(pages), func(i, j int) { pages[i], pages[j] = pages[j], pages[i] })
		checkSameText(tree.Fresh(pageBytes), pages, "in shuffled order")

		used := tree.Fresh(pageBytes)
		for _, page := range pages {
			used.Read(fmt.Sprintf("%s/records/%d.md", log, page.last))
		}
		for _, name := range used.List(log + "/whole") {
			used.Read(path.Join(log, "whole", name))
		}
		checkSameText(used, pages, "after records/ and whole/")
	}
}

// checkFreshTreeAgrees reads each page again as the first thing that a tree reads.
func checkFreshTreeAgrees(tree *Tree, pages []page) {
	for i := range pages {
		checkSameText(tree.Fresh(tree.pageBytes), pages[i:i+1], "on a fresh tree")
	}
}

func checkSameText(tree *Tree, pages []page, when string) {
	for _, page := range pages {
		if text := tree.Read(page.path); text != page.text {
			tree.t.Errorf("%s with a cap of %d, read %s, differs at %s",
				page.path, tree.pageBytes, when, firstDifference(text, page.text))
		}
	}
}
