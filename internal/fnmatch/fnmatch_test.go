package fnmatch

import "testing"

func TestMatch(t *testing.T) {
	for _, c := range []struct {
		pattern, name string
		want          bool
	}{
		{"*", "", true}, {"rt/*", "rt/a/b", true}, {"a?c", "a/c", true}, {"[!a]", "b", true},
		{"[!a]", "a", false}, {`\*`, "*", true}, {`\*`, "a", false}, {"[", "[", false},
	} {
		if got := Match(c.pattern, c.name); got != c.want {
			t.Errorf("Match(%q, %q) = %v", c.pattern, c.name, got)
		}
	}
}

func TestValid(t *testing.T) {
	for pattern, want := range map[string]bool{"": true, "a*[b-c]": true, "a*[": false, `a\`: false, "[[:digit:]]": false} {
		if got := Valid(pattern); got != want {
			t.Errorf("Valid(%q) = %v", pattern, got)
		}
	}
}
