package gemini

import (
	"crypto/sha256"
	"fmt"
	"path"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/store"
	"acpfs/safeopen"
)

// directoryOf returns the directory that the folder of a session's project stands for, or "".
//
// An old release names the folder by the directory's hash, and records the directory nowhere. But the
// hash confirms any guess exactly.
func directoryOf(session store.File, log *store.Snapshot) string {
	project, _, _ := strings.Cut(strings.TrimPrefix(session.Name, projectsDir+"/"), "/")
	folder := path.Join(projectsDir, project)
	directory := store.Shared(session, folder, func() string { return readProjectRoot(session.Store, folder) })
	if directory != "" {
		return directory
	}
	byFolder := store.Shared(session, projectsFile, func() map[string]string { return readProjects(session.Store) })
	if directory = byFolder[project]; directory != "" {
		return directory
	}
	guessed, _ := store.Described(log, guessDirectory) // whoever reads the log is told of a failure
	return string(guessed)
}

func readProjectRoot(root safeopen.Root, folder string) string {
	recorded, _ := root.ReadFile(folder+"/.project_root", longestPath)
	return strings.TrimSpace(recorded)
}

const (
	projectsFile = "projects.json"
	trustFile    = "trustedFolders.json"
	longestPath  = 4 << 10
)

// readProjects returns each known directory, by the name of its folder.
func readProjects(root safeopen.Root) map[string]string {
	byFolder := map[string]string{}
	for key := range store.Sidecar(root, trustFile).Members() {
		directory := key.Clone().Plain()
		byFolder[hashOf(directory)] = directory
	}
	for key, slug := range store.Sidecar(root, projectsFile).Get("projects").Members() {
		directory := key.Clone().Plain()
		byFolder[slug.Copy()] = directory
		byFolder[hashOf(directory)] = directory
	}
	return byFolder
}

func hashOf(directory string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(directory))) }

type guessedDirectory string

// guessDirectory tries the paths in a log's first calls, and their parents, against the hash in its header.
func guessDirectory(log *store.Snapshot) (guessedDirectory, error) {
	var hash string
	for r, err := range log.Head() {
		if err != nil {
			return "", err
		}
		if hash == "" {
			hash = r.Member("projectHash").Copy()
		}
		for entry := range r.Member("toolCalls").Items() {
			for _, name := range pathsIn(parseCall(entry)) {
				if directory := parentWithHash(name.Plain(), hash); directory != "" {
					return guessedDirectory(strings.Clone(directory)), nil
				}
			}
		}
	}
	return "", nil
}

func pathsIn(c call) []jsonv.Text {
	paths := []jsonv.Text{c.display.Get("filePath").Text()}
	for key, value := range c.args.Members() {
		if key.HasSuffix("path") || key == "directory" {
			paths = append(paths, value.Text())
		}
	}
	return paths
}

// parentWithHash returns the path or the parent of it that has a hash, or "". It may be a path of Windows.
func parentWithHash(name, hash string) string {
	for name != "" && len(name) <= longestPath {
		if hashOf(name) == hash {
			return name
		}
		name = name[:max(strings.LastIndexAny(name, `/\`), 0)]
	}
	return ""
}
