package storetest

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

// What a golden file shows of each log, and of a session besides.
var (
	logFiles = []string{
		"info.json", "latest.md", "pages", "records",
		"whole/changes.diff",
		"whole/chat.md", "whole/outline.md", "whole/transcript.md", "whole/usage.json", "events",
	}
	sessionFiles = []string{"processes", "trajectories/index.md"}
)

// archive returns a session's golden text: a txtar archive of its files, and of its trajectories'.
func archive(tree *Tree, session string) string {
	dir := path.Join("sessions", session)
	var text strings.Builder
	add := func(name, content string) {
		fmt.Fprintf(&text, "-- %s --\n%s", strings.TrimPrefix(name, dir+"/"), content)
	}
	for _, log := range tree.Logs(session) {
		names := logFiles
		if log == dir {
			names = slices.Concat(logFiles, sessionFiles)
		}
		for _, name := range names {
			for _, file := range tree.files(path.Join(log, name)) {
				add(file, show(tree, file))
			}
		}
		add(log+"/(digests)", digests(tree, log))
	}
	return text.String()
}

// show returns a link's target or a file's text, without this machine's paths.
func show(tree *Tree, name string) string {
	if target := tree.target(name); target != "" {
		return "-> " + target + "\n"
	}
	machinePaths := strings.NewReplacer(tree.dir, "$STORE", Sample(tree.t, ""), "$SAMPLES")
	return shorten(machinePaths.Replace(tree.Read(name)))
}

// digests pins, in a line each, the views that only repeat what the archive shows in full.
func digests(tree *Tree, log string) string {
	var text strings.Builder
	fmt.Fprintf(&text, "whole/raw.jsonl: %s\n", digest(tree.Read(log+"/whole/raw.jsonl")))
	fmt.Fprintf(&text, "whole/share.md: %s\n", digest(tree.Read(log+"/whole/share.md")))
	small := tree.Fresh(smallCap)
	for _, format := range formats {
		for _, paging := range pagings(small, log, format) {
			fmt.Fprintf(&text, "%s at 4 KiB, %s:", format.dir, paging.name)
			for _, page := range paging.pages {
				fmt.Fprintf(&text, " %d-%d", page.first, page.last)
			}
			fmt.Fprintf(&text, "; %s\n", digest(joined(paging.pages)))
		}
	}
	fmt.Fprintf(&text, "pages with chat: %s\n", digest(joined(beforeChain(tree, log+"/pages", ",chat.md"))))
	return text.String()
}
