package blame

import (
	"cmp"
	"path"
	"strings"

	"acpfs/internal/base/plaintext"
	"acpfs/internal/event"
)

// Dir is a directory of files/.
type Dir struct {
	Dirs map[string]*Dir
	// Files are named as on the disk.
	Files map[string]*File
	// Modified is the last time of any session that edited something in it.
	Modified event.Time
}

// File is a file that has been edited.
type File struct {
	// Path is below its project.
	Path     string
	mentions []mention
}

// Mirror sorts the edited files by project. projects is catalog.ProjectNames. A file that lies in no
// project, such as a script in /tmp, is left out.
func (h *History) Mirror(projects map[string]string) *Dir {
	root := new(Dir)
	for _, log := range h.logs {
		for _, logged := range log.paths {
			project, below := h.place(log, logged, projects)
			if project != "" && isShowable(below) {
				root.add(project, below, mention{log, logged})
			}
		}
	}
	return root
}

// place returns the name of a file's project, and its path below that.
func (h *History) place(log *editLog, logged string, projects map[string]string) (project, below string) {
	if top, owner := h.rules.Checkout(path.Dir(logged)); top != "" && projects[owner] != "" {
		return projects[owner], strings.TrimPrefix(logged, top+"/")
	}
	if below, isBelow := strings.CutPrefix(logged, strings.TrimSuffix(log.session.Absolute("."), "/")+"/"); isBelow {
		return projects[log.session.Project()], below
	}
	for dir := path.Dir(logged); dir != path.Dir(dir); dir = path.Dir(dir) {
		if projects[dir] != "" {
			return projects[dir], logged[len(dir)+1:]
		}
	}
	return "", ""
}

// isShowable reports whether a logged path can be one in the tree. No directory there may look like git's.
func isShowable(below string) bool {
	const longestName = 255 - len(".md")
	for name := range strings.SplitSeq(below, "/") {
		isReserved := name == "" || name == "." || name == ".." || name == ".git" || name == "HEAD"
		if isReserved || len(name) > longestName {
			return false
		}
	}
	return plaintext.IsClean(below) && !strings.ContainsAny(below, "\t\n")
}

func (d *Dir) add(project, below string, m mention) {
	parents, name := path.Split(project + "/" + below)
	for parent := range strings.SplitSeq(strings.TrimSuffix(parents, "/"), "/") {
		if d.Dirs == nil {
			d.Dirs = map[string]*Dir{}
		}
		if d.Dirs[parent] == nil {
			d.Dirs[parent] = new(Dir)
		}
		d = d.Dirs[parent]
		d.Modified = max(d.Modified, m.log.session.Info.UpdatedAt)
	}
	if d.Files == nil {
		d.Files = map[string]*File{}
	}
	file := cmp.Or(d.Files[name], &File{Path: below})
	file.mentions = append(file.mentions, m)
	d.Files[name] = file
}

// EditsOfMirrored returns the edits of a file in the mirror, newest first.
func (h *History) EditsOfMirrored(file *File) []*Edit { return h.editsOf(file.mentions) }
