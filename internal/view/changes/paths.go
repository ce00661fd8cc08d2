package changes

import (
	"fmt"
	"path"
	"strings"
	"unicode"
	"unicode/utf8"

	"acpfs/internal/base/lazy"
)

var (
	windowsRoot = lazy.Regexp(`^([A-Za-z]:[\\/]|\\\\)`)
	// git apply refuses a whole patch for one such path.
	refusedPath = lazy.Regexp(`(?i)^/|^\.$|\x00|(^|/)\.\.(/|$)|(^|[/\\])(\.git|git~1)[. ]*([/\\:]|$)`)
)

// relative returns a logged path relative to cwd, or as it is if a patch cannot have it.
func relative(cwd, logged string) (name string, isInside bool) {
	name = logged
	if windowsRoot().MatchString(cwd) {
		cwd = fromWindows(cwd)
		name = fromWindows(name)
	}
	if path.IsAbs(cwd) {
		if !path.IsAbs(name) {
			name = path.Join(cwd, name)
		}
		name = strings.TrimPrefix(path.Clean(name), strings.TrimSuffix(path.Clean(cwd), "/")+"/")
	}
	name = path.Clean(name)
	if refusedPath().MatchString(name) || windowsRoot().MatchString(name) {
		return logged, false
	}
	return name, true
}

// fromWindows turns c:\dir into /C:/dir.
func fromWindows(name string) string {
	if windowsRoot().MatchString(name) {
		name = "/" + strings.ToUpper(name[:1]) + name[1:]
	}
	return strings.ReplaceAll(name, `\`, "/")
}

// quote returns a path as git reads it, on one line. Letters of any script stay readable.
func quote(name string) string {
	var escaped strings.Builder
	for _, r := range name {
		switch {
		case r == '"' || r == '\\':
			escaped.WriteString(`\` + string(r))
		case unicode.IsPrint(r):
			escaped.WriteRune(r)
		default:
			for _, b := range utf8.AppendRune(nil, r) {
				fmt.Fprintf(&escaped, `\%03o`, b)
			}
		}
	}
	if name != "" && escaped.String() == name && !strings.Contains(name, " ") {
		return name
	}
	return `"` + escaped.String() + `"`
}
