// Package lazy puts off work that most commands never need, so that they start sooner.
// Benchmark: acpfs cat latest.md, on claude-1G.
package lazy

import (
	"regexp"
	"sync"
)

// Regexp returns a function that compiles pattern when it is first called.
func Regexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
