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

// workspace is what workspace.yaml says. It is the only file that has the title.
type workspace struct{ Title, Cwd, Branch string }

// workspaceOf returns nothing for a file that is missing, or caught in the middle of a write.
// Benchmark: acpfs cat index/sessions.tsv, on copilot-2000.
func workspaceOf(session store.File) workspace {
	found, _ := store.ReadSidecarOnce(session, path.Join(sessionsDir, session.ID, workspaceFile), readWorkspace)
	return found
}

func readWorkspace(opened *safeopen.File) (workspace, error) {
	text, err := opened.ReadAll(workspaceLimit)
	if err != nil {
		return workspace{}, err
	}
	values := topLevelValues(text)
	return workspace{Title: titleIn(values), Cwd: values["cwd"], Branch: values["branch"]}, nil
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

// titleIn also takes the summary, which is the title in early releases.
func titleIn(values map[string]string) string {
	title := jsonv.Escape(cmp.Or(values["name"], values["summary"]))
	if values["user_named"] == "true" {
		return store.Title(title)
	}
	return store.RequestTitle(title) // which may be the first prompt, whole
}
