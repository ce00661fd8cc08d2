package main

import (
	"fmt"
	"slices"
)

// benchCase is a feature on one store, with one state of the cache.
type benchCase struct {
	feature
	group string
	store store
	cache cacheState
}

// line is what -list prints, and -only matches.
func (c benchCase) line() string {
	return fmt.Sprintf("%s: %s, %s, %s", c.group, c.feature, c.store.name, c.cache)
}

// target returns 0 for none. A store that is scaled down has none.
func (c benchCase) target() float64 {
	found := slices.IndexFunc(c.targets, func(t target) bool { return t.appliesTo(c) })
	switch {
	case found < 0 || c.store.scale < 1:
		return 0
	case c.store.scale >= 10:
		return c.targets[found].tenfold
	}
	return c.targets[found].usual
}

// allCases keeps a store's cases together. A full cache follows the empty one, whose run has filled it.
func allCases(originals []string) (cases []benchCase) {
	for _, s := range slices.Concat(realStores(originals), usualStores) {
		for _, g := range groups {
			for _, f := range g.features {
				for _, form := range f.forms() {
					cases = append(cases, benchCase{form, g.name, s, empty}, benchCase{form, g.name, s, full})
				}
			}
		}
		cases = append(cases, specialCases(s)...)
	}
	for _, s := range oddStores {
		cases = append(cases, specialCases(s)...)
	}
	return cases
}

func specialCases(s store) (cases []benchCase) {
	for _, each := range specials {
		if slices.Contains(each.stores, s.name) {
			cases = append(cases, benchCase{each.feature, "other", s, empty})
		}
	}
	return cases
}
