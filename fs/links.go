package fs

import (
	"slices"
	"strings"

	"acpfs/internal/catalog"
	"acpfs/internal/store"
)

// linksWithIDs names each session <prefix>_<title>_<end of its id>. It gives a link the whole id only where
// its end would not tell two apart. up leads from the links' directory to the root.
func linksWithIDs(sessions []*catalog.Described, up string, prefix func(*catalog.Described) string) links {
	stem := func(session *catalog.Described) string { return prefix(session) + "_" + titleName(session) + "_" }
	byShortName := map[string][]*catalog.Described{}
	for _, session := range sessions {
		name := stem(session) + store.ShortID(session.Name)
		byShortName[name] = append(byShortName[name], session)
	}
	var listed links
	for name, sharing := range byShortName {
		for _, session := range sharing {
			if len(sharing) > 1 {
				name = stem(session) + store.PathName(session.Name)
			}
			listed = append(listed, link(name, up, session))
		}
	}
	return listed.sorted()
}

// formerLink finds one of linksWithIDs by a name that it had before its prefix or title changed.
// A name that could be either of two sessions' is neither's.
func formerLink(name, up string, sessions []*catalog.Described) (Node, error) {
	owners := endingIn(name, sessions, store.PathName)
	if len(owners) == 0 {
		owners = endingIn(name, sessions, store.ShortID)
	}
	if len(owners) > 1 {
		_, afterPrefix, _ := strings.Cut(name, "_")
		hasOtherTitle := func(s *catalog.Described) bool { return !strings.HasPrefix(afterPrefix, titleName(s)+"_") }
		owners = slices.DeleteFunc(owners, hasOtherTitle)
	}
	if len(owners) != 1 {
		return nil, ErrNotExist
	}
	return link(name, up, owners[0]).Node, nil
}

// endingIn returns the sessions whose ids, in some spelling, end a link's name.
func endingIn(name string, sessions []*catalog.Described, spell func(id string) string) []*catalog.Described {
	var owners []*catalog.Described
	for _, session := range sessions {
		if strings.HasSuffix(name, "_"+spell(session.Name)) {
			owners = append(owners, session)
		}
	}
	return owners
}
