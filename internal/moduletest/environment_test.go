package moduletest

import (
	"regexp"
	"strings"
	"testing"
)

func TestEveryEnvironmentVariableIsDocumented(t *testing.T) {
	use := regexp.MustCompile(`(?:Getenv\(|LookupEnv\(|fromEnvironment\(|variable\(|env:)"([A-Z_]+)"`)
	page, checked := read(t, "docs/environment.md"), 0
	for _, name := range files(t, ".go") {
		if strings.HasSuffix(name, "_test.go") || strings.HasPrefix(name, "interop/") || strings.HasPrefix(name, "internal/typetest/") {
			continue
		}
		for _, match := range use.FindAllStringSubmatch(read(t, name), -1) {
			checked++
			if !strings.Contains(page, "\n| `"+match[1]+"` |") {
				t.Errorf("docs/environment.md has no row for %s, which %s reads", match[1], name)
			}
		}
	}
	if checked == 0 {
		t.Error("found no variable in the code")
	}
}
