package editordb

import (
	"cmp"
	"slices"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/store/tool"
)

// quietKeys are those of a result that the call shows already, or that only serve the editor.
var quietKeys = tool.Keys(
	"diff", "beforeContentId", "afterContentId", "contentsAfterEdit", "shouldAutoFixLints", "agentId",
	"exitCode", "exitCodeV2", "endedReason", "notInterrupted", "rejected", "effectiveSandboxPolicy",
	"finalTodos", "initialTodos", "totalLinesInFile", "numCharactersInRequestedRange", "path", "isFinal",
	"fileDeletedSuccessfully",
)

// outputOf returns a result as text. The editor keeps the structure that it draws, not what the model was told.
func outputOf(result jsonv.Value) jsonv.Text {
	if text := tool.First(result, tool.Keys("output", "contents", "resultForModel", "markdown")); text != "" {
		return text
	}
	if result.Get("finalTodos").IsSet() {
		return ""
	}
	var out listing
	for key, value := range result.Members() {
		switch {
		case slices.Contains(quietKeys, key):
		case key == "success" && value.Get("pattern").IsSet():
			out.addSearch(value)
		case key == "codeResults":
			out.addExcerpts(value)
		case key == "references":
			out.addReferences(value)
		case key == "linterErrorsByFile":
			out.addLints(value)
		case key == "directories":
			out.addFound(value)
		case key == "directoryTreeRoot":
			out.addTree(value)
		default:
			out.Add(key + ": " + cmp.Or(value.Text(), tool.Compact(value)))
		}
	}
	return out.Text()
}

// listing gathers the lines of an output.
type listing struct{ jsonv.Joiner }

func number(value jsonv.Value) jsonv.Text {
	if _, isNumber := value.Number(); isNumber {
		return jsonv.Text(value)
	}
	return "0" // which is not stored
}

// addSearch writes as grep does.
func (l *listing) addSearch(search jsonv.Value) {
	for _, found := range search.Get("workspaceResults").Members() {
		l.addHits(found)
	}
	l.addHits(search.Get("activeEditorResult"))
}

func (l *listing) addHits(found jsonv.Value) {
	for file := range found.Get("content", "matches").Items() {
		l.Add(file.Get("file").Text())
		for line := range file.Get("matches").Items() {
			mark := jsonv.Text(":")
			if line.Get("isContextLine").True() {
				mark = "-"
			}
			l.Add(number(line.Get("lineNumber")) + mark + line.Get("content").Text())
		}
	}
	for file := range found.Get("files", "files").Items() {
		l.Add(file.Text())
	}
	for file := range found.Get("count", "counts").Items() {
		l.Add(file.Get("file").Text() + ":" + number(file.Get("count")))
	}
}

func (l *listing) addExcerpts(results jsonv.Value) {
	for result := range results.Items() {
		code := result.Get("codeBlock")
		line := number(code.Get("range", "startPosition", "line"))
		l.Add(code.Get("relativeWorkspacePath").Text()+":"+line, code.Get("contents").Text())
	}
}

func (l *listing) addReferences(references jsonv.Value) {
	for page := range references.Items() {
		l.Add(page.Get("title").Text(), page.Get("url").Text(), page.Get("chunk").Text())
	}
}

func (l *listing) addLints(files jsonv.Value) {
	for file := range files.Items() {
		for lint := range file.Get("errors").Items() {
			line := number(lint.Get("range", "startPosition", "line"))
			l.Add(file.Get("relativeWorkspacePath").Text() + ":" + line + ": " + lint.Get("message").Text())
		}
	}
}

func (l *listing) addFound(dirs jsonv.Value) {
	for dir := range dirs.Items() {
		for file := range dir.Get("files").Items() {
			l.Add(cmp.Or(file.Get("relPath").Text(), file.Text()))
		}
	}
}

func (l *listing) addTree(dir jsonv.Value) {
	l.Add(dir.Get("absPath").Text())
	for file := range dir.Get("childrenFiles").Items() {
		l.Add("  " + file.Get("name").Text())
	}
	for inner := range dir.Get("childrenDirs").Items() {
		l.addTree(inner)
	}
}
