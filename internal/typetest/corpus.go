package typetest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/zdds-go/zdds/idl"
)

// CorpusDir returns the corpus's folder. It skips the test where that is absent, but fails it in CI.
func CorpusDir(t testing.TB) string {
	t.Helper()
	dir := path("..", "shared", "corpus")
	if _, err := os.Stat(dir); err != nil && os.Getenv("CI") == "true" {
		t.Fatal(err)
	} else if err != nil {
		t.Skip("the corpus is not beside the checkout")
	}
	return dir
}

// CorpusFile is a row of the corpus's manifest.
type CorpusFile struct {
	Name    string // within the corpus
	Path    string
	Options idl.Options
	Valid   bool
}

// CorpusFiles lists the corpus.
func CorpusFiles(t testing.TB) []CorpusFile {
	t.Helper()
	dir := CorpusDir(t)
	var files []CorpusFile
	for _, row := range rows(t, filepath.Join(dir, "MANIFEST.tsv")) {
		name, includes, expect := row[0], row[1], row[2]
		f := CorpusFile{Name: name, Path: filepath.Join(dir, name), Valid: expect == "ok"}
		for include := range strings.SplitSeq(includes, ":") {
			f.Options.IncludeDirs = append(f.Options.IncludeDirs, filepath.Join(dir, include))
		}
		files = append(files, f)
	}
	return files
}

// Corpus calls each with the name and types of every valid file of the corpus whose name starts with prefix.
func Corpus(t *testing.T, prefix string, each func(file string, types Types)) {
	t.Helper()
	for _, f := range CorpusFiles(t) {
		if f.Valid && strings.HasPrefix(f.Name, prefix) {
			each(f.Name, load(t, []string{f.Path}, f.Options))
		}
	}
}
