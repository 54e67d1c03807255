// Package fnmatch matches topic and partition names as POSIX fnmatch does with no flags.
package fnmatch

import (
	"path"
	"strings"
)

// Wildcards are the characters that make a name a pattern.
const Wildcards = "*?["

// forPathMatch bridges two differences from fnmatch: path.Match treats / specially, and
// negates with ^. No name holds a NUL, so that can stand for /.
var forPathMatch = strings.NewReplacer("/", "\x00", `\[`, `\[`, "[!", "[^")

// Match reports whether name fits pattern. A malformed pattern matches nothing.
func Match(pattern, name string) bool {
	matched, _ := path.Match(forPathMatch.Replace(pattern), strings.ReplaceAll(name, "/", "\x00"))
	return matched
}

// Valid reports whether Match understands pattern. It knows no named classes, such as [[:digit:]].
func Valid(pattern string) bool {
	_, err := path.Match(forPathMatch.Replace(pattern), "")
	return err == nil && !strings.Contains(pattern, "[:")
}
