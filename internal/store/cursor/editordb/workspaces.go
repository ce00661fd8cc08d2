package editordb

import (
	"strings"

	"acpfs/internal/store"
	"acpfs/internal/store/cursor/chat"
	"acpfs/safeopen"
)

// workspaces is the folders that the editor has had open. Each is named in workspaceStorage/<id>/workspace.json.
type workspaces struct {
	user    safeopen.Root
	folders store.Fresh[map[string]string] // by id
}

// folderOf returns the folder of a workspace. Older chats name none, and get the innermost folder
// that holds one of their files.
func (w *workspaces) folderOf(id, file string) string {
	if id == "" && file == "" {
		return ""
	}
	folders, _ := w.folders.Get(w.read)
	if folder := folders[id]; folder != "" {
		return folder
	}
	var innermost string
	for _, folder := range folders {
		rest, isBelow := strings.CutPrefix(file, folder)
		if isBelow && strings.IndexAny(rest, `/\`) == 0 && len(folder) > len(innermost) {
			innermost = folder
		}
	}
	return innermost
}

// read looks only at new workspaces, since an id is a hash of its folder.
func (w *workspaces) read(known map[string]string) (map[string]string, error) {
	const dir = "workspaceStorage"
	entries, err := w.user.ReadDir(dir)
	folders := map[string]string{}
	for _, entry := range entries {
		folder := known[entry.Name]
		if folder == "" {
			folder = chat.PathOf(store.Sidecar(w.user, dir+"/"+entry.Name+"/workspace.json").Get("folder").Copy())
		}
		folders[entry.Name] = folder
	}
	return folders, err
}
