package moduletest

import (
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	fencedBlock = regexp.MustCompile("(?ms)^ *```(\\w*)\n(.*?)^ *```$")
	codeSpan    = regexp.MustCompile("`[^`\n]*`")
	link        = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInAnchor = regexp.MustCompile(`[^\pL\pN_ -]`)
	indentation = regexp.MustCompile(`(?m)^[ \t]+`)
)

func TestCodeInDocsIsFromCompiledFiles(t *testing.T) {
	// A block may be indented otherwise than its file, but has whole lines.
	lines := func(text string) string { return "\n" + indentation.ReplaceAllString(text, "") }
	sources := map[string][]string{}
	for _, p := range packages(t) {
		if dir, ours := p.dir(); ours {
			for _, name := range slices.Concat(p.GoFiles, p.TestGoFiles, p.XTestGoFiles) {
				sources["go"] = append(sources["go"], lines(read(t, path.Join(dir, name))))
			}
		}
	}
	for _, name := range files(t, ".idl") {
		if !strings.Contains(name, "testdata/") {
			sources["idl"] = append(sources["idl"], lines(read(t, name)))
		}
	}

	checked := 0
	for _, page := range files(t, ".md") {
		for _, block := range fencedBlock.FindAllStringSubmatch(read(t, page), -1) {
			language, code := block[1], lines(block[2])
			if sources[language] == nil {
				continue
			}
			checked++
			if !slices.ContainsFunc(sources[language], func(source string) bool { return strings.Contains(source, code) }) {
				t.Errorf("%s: no compiled .%s file holds these lines:\n%s", page, language, block[2])
			}
		}
	}
	if checked == 0 {
		t.Error("found no code in the docs")
	}
}

func TestLinksResolve(t *testing.T) {
	for _, page := range files(t, ".md") {
		for _, target := range links(t, page) {
			name, anchor, _ := strings.Cut(target, "#")
			if _, err := fs.Stat(tree, name); err != nil {
				t.Errorf("%s links to %s, which does not exist", page, name)
			} else if anchor != "" && !slices.Contains(anchors(t, name), anchor) {
				t.Errorf("%s links to %s, which is no heading", page, target)
			}
		}
	}
}

func TestReadmeLinksToEveryPage(t *testing.T) {
	linked := links(t, "README.md")
	for _, page := range files(t, ".md") {
		if path.Dir(page) == "docs" && !slices.Contains(linked, page) {
			t.Errorf("README.md does not link to %s", page)
		}
	}
}

func prose(t *testing.T, page string) string { return fencedBlock.ReplaceAllString(read(t, page), "") }

// links returns a page's relative links, as paths in the tree with their anchors.
func links(t *testing.T, page string) (targets []string) {
	for _, match := range link.FindAllStringSubmatch(codeSpan.ReplaceAllString(prose(t, page), ""), -1) {
		switch target := match[1]; {
		case strings.HasPrefix(target, "#"):
			targets = append(targets, page+target)
		case !strings.Contains(target, "://"):
			targets = append(targets, path.Join(path.Dir(page), target))
		}
	}
	return targets
}

// anchors returns the names that GitHub gives a page's headings.
func anchors(t *testing.T, page string) (names []string) {
	for _, match := range heading.FindAllStringSubmatch(prose(t, page), -1) {
		names = append(names, strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-"))
	}
	return names
}
