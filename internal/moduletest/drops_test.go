package moduletest

import (
	"regexp"
	"strings"
	"testing"
)

func TestEveryDropCauseIsExportedAndDocumented(t *testing.T) {
	declaration, export := regexp.MustCompile(`drops\.Cause = "(\w+)"`), regexp.MustCompile(`(Drop\w+) += "(\w+)"`)
	counted := map[string]bool{}
	for _, name := range files(t, ".go") {
		for _, match := range declaration.FindAllStringSubmatch(read(t, name), -1) {
			counted[match[1]] = true
		}
	}
	page := read(t, "docs/metrics.md")
	for _, match := range export.FindAllStringSubmatch(read(t, "runtime/dds/drops.go"), -1) {
		name, cause := match[1], match[2]
		if !counted[cause] {
			t.Errorf("nothing counts dds.%s", name)
		}
		if !strings.Contains(page, "| `"+cause+"` | `"+name+"` |") {
			t.Errorf("docs/metrics.md has no row for dds.%s", name)
		}
		delete(counted, cause)
	}
	for cause := range counted {
		t.Errorf("runtime/dds/drops.go has no name for %s", cause)
	}
}
