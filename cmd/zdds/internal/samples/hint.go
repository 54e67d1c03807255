package samples

import "regexp"

// Text that is pasted from a page or an editor's settings often has these, and a parser names only their effects.
var hints = []struct {
	sign *regexp.Regexp
	hint string
}{
	{regexp.MustCompile("(?m)^\\s*```"), "remove the lines of ```"},
	{regexp.MustCompile(`(?m)(^|\s)(//|/\*)`), "a comment starts with #"},
	{regexp.MustCompile("\u00a0"), "it has no-break spaces in the place of plain ones"},
	{regexp.MustCompile(`(?m)\A[^{](?s:.*)^ *\t`), "YAML is indented with spaces, not tabs"},
}

// malformed returns the error for a text that cannot be parsed, with its likely cause.
func malformed(text []byte, line int, problem string) error {
	const window = 64 << 10
	for _, h := range hints {
		if h.sign.Match(text[:min(len(text), window)]) {
			return &Error{Line: line, Problem: problem + "; " + h.hint}
		}
	}
	return &Error{Line: line, Problem: problem}
}

// pasted matches a bare YAML scalar that was meant to start at a plain space or quote.
var pasted = regexp.MustCompile("^(\u00a0|[“„].*[”“]$|‘.*’$)")
