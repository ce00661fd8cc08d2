package copilot

import (
	"cmp"
	"path"

	"go.yaml.in/yaml/v3"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/store"
	"acpfs/safeopen"
)

const workspaceFile = "workspace.yaml"

// workspaceLimit is small, since parsed YAML can take 200 times its size. A file only grows past
// it if its name is a long first prompt, which the log has too.
const workspaceLimit = 64 << 10

// workspace is workspace.yaml, the only file that has the title.
type workspace struct {
	name, cwd, branch string
	summary           string // the title, in early releases
	isUserNamed       bool
}

// readWorkspace returns nothing for a file that is missing, or caught in the middle of a write.
func readWorkspace(root safeopen.Root, id string) workspace {
	text, _ := root.ReadFile(path.Join(sessionsDir, id, workspaceFile), workspaceLimit)
	values := topLevelValues(text)
	return workspace{
		name: values["name"], cwd: values["cwd"], branch: values["branch"],
		summary: values["summary"], isUserNamed: values["user_named"] == "true",
	}
}

// topLevelValues returns the last value of each key. It walks the nodes itself: asked for a struct
// or a map, the library makes an error of every pair of equal keys.
func topLevelValues(text string) map[string]string {
	var document yaml.Node
	if yaml.Unmarshal([]byte(text), &document) != nil || len(document.Content) == 0 {
		return nil
	}
	mapping := document.Content[0]
	values := map[string]string{}
	for i := 0; mapping.Kind == yaml.MappingNode && i+1 < len(mapping.Content); i += 2 {
		key, value := mapping.Content[i], mapping.Content[i+1]
		if value.Kind == yaml.ScalarNode && value.ShortTag() != "!!null" {
			values[key.Value] = value.Value
		}
	}
	return values
}

func (w workspace) title() string {
	title := jsonv.Escape(cmp.Or(w.name, w.summary))
	if w.isUserNamed {
		return store.Title(title)
	}
	return store.RequestTitle(title) // which may be the first prompt, whole
}
