//go:build corpus

package golden

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/zdds-go/zdds/codegen"
	"github.com/zdds-go/zdds/golden/internal/roundtrip"
	"github.com/zdds-go/zdds/idl"
	"github.com/zdds-go/zdds/xtypes"
)

const (
	corpusDir = "../../shared/corpus"
	// corpusModule lies under this package, so that it may import roundtrip.
	corpusModule = "github.com/zdds-go/zdds/golden/corpus"
)

// TestCorpus generates each valid file of the corpus on its own, then builds and
// vets the results and takes random values of every type through them.
func TestCorpus(t *testing.T) {
	manifest, err := os.ReadFile(filepath.Join(corpusDir, "MANIFEST.tsv"))
	if errors.Is(err, os.ErrNotExist) && os.Getenv("CI") != "true" {
		t.Skip("there is no corpus at", corpusDir)
	} else if err != nil {
		t.Fatal(err)
	}
	m := newModule(t)
	rows := strings.Split(strings.TrimSpace(string(manifest)), "\n")[1:]
	for _, row := range rows {
		columns := strings.Split(row, "\t")
		var opts idl.Options
		for dir := range strings.SplitSeq(columns[1], ":") {
			opts.IncludeDirs = append(opts.IncludeDirs, filepath.Join(corpusDir, dir))
		}
		err := m.add(filepath.Join(corpusDir, columns[0]), opts)
		if columns[2] == "ok" && err != nil {
			t.Errorf("%s: %v", columns[0], err)
		} else if columns[2] == "error" && !hasPosition(err) {
			t.Errorf("%s: got error %v, want one with a position", columns[0], err)
		}
	}
	t.Logf("%d files gave %d packages and %d structs and unions", len(rows), len(m.batches), len(m.values))
	m.writeMain()
	// The same flags let vet reuse what the build compiled.
	const unoptimized = "-gcflags=" + corpusModule + "/...=-N -l -dwarf=false"
	m.run("run", unoptimized, ".")
	m.run("vet", unoptimized, "./...")
}

func hasPosition(err error) bool {
	diagnostics, _ := errors.AsType[idl.Diagnostics](err)
	return slices.ContainsFunc(diagnostics, func(d idl.Diagnostic) bool { return !d.Warning && d.Pos.Line > 0 && d.Pos.Column > 0 })
}

// A module holds all the generated code. Runs that agree share a package, as two
// go:generate lines would, so that a file included by hundreds is compiled once.
type module struct {
	*testing.T
	dir     string
	batches []*batch
	values  [][]json.RawMessage
	types   []string
}

type batch struct {
	name  string
	files map[string][32]byte // the hash of each
	names map[string]string   // the file that declares each
	types map[string]bool
	size  int
}

func newModule(t *testing.T) *module {
	m := &module{T: t, dir: t.TempDir()}
	root, _ := filepath.Abs("..")
	sums, err := os.ReadFile("../go.sum")
	if err != nil {
		t.Fatal(err)
	}
	m.write("go.sum", sums)
	m.write("go.mod", fmt.Appendf(nil, "module %s\ngo 1.26.0\nrequire %s v0.0.0\nreplace %[2]s => %q\n",
		corpusModule, "github.com/zdds-go/zdds", root))
	return m
}

func (m *module) write(name string, content []byte) {
	path := filepath.Join(m.dir, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, content, 0o666)); err != nil {
		m.Fatal(err)
	}
}

func (m *module) add(path string, opts idl.Options) error {
	prog, err := idl.Load([]string{path}, opts)
	if err != nil {
		return err
	}
	files, _, err := codegen.Generate(prog, codegen.Options{Package: "generated"})
	if err != nil || len(files) == 0 {
		return err
	}
	b := m.batchFor(files)
	for _, f := range files {
		if _, written := b.files[f.Name]; !written {
			m.write(filepath.Join(b.name, f.Name), f.Content)
			b.files[f.Name], b.size = sha256.Sum256(f.Content), b.size+len(f.Content)
		}
		for _, name := range f.Names() {
			b.names[name] = f.Name
		}
	}
	list, err := codegen.List(prog, codegen.Options{Package: "generated"})
	for _, l := range list {
		t := prog.Lookup(l.Name).Type
		if b.types[l.Go] || t.Kind() != xtypes.KindStruct && t.Kind() != xtypes.KindUnion {
			continue
		}
		b.types[l.Go] = true
		m.types = append(m.types, b.name+"."+l.Go)
		m.values = append(m.values, []json.RawMessage{roundtrip.RandomJSON(t, 1), roundtrip.RandomJSON(t, 2), roundtrip.RandomJSON(t, 3)})
	}
	return err
}

func (m *module) batchFor(files []*codegen.File) *batch {
	const fullSize = 3 << 20 // larger packages leave a processor idle
	for _, b := range slices.Backward(m.batches) {
		conflicts := func(f *codegen.File) bool {
			if sum, ok := b.files[f.Name]; ok {
				return sum != sha256.Sum256(f.Content)
			}
			return slices.ContainsFunc(f.Names(), func(name string) bool { return b.names[name] != "" })
		}
		if b.size < fullSize && !slices.ContainsFunc(files, conflicts) {
			return b
		}
	}
	b := &batch{fmt.Sprint("batch", len(m.batches)), map[string][32]byte{}, map[string]string{}, map[string]bool{}, 0}
	m.batches = append(m.batches, b)
	return b
}

func (m *module) writeMain() {
	var imports, types strings.Builder
	for _, b := range m.batches {
		if len(b.types) > 0 {
			fmt.Fprintf(&imports, "%s %q\n", b.name, corpusModule+"/"+b.name)
		}
	}
	for _, name := range m.types {
		fmt.Fprintf(&types, "(*%s)(nil),\n", name)
	}
	values, err := json.Marshal(m.values)
	if err != nil {
		m.Fatal(err)
	}
	m.write("values.json", values)
	m.write("main.go", fmt.Appendf(nil, corpusMain, &imports, &types))
}

const corpusMain = `package main

import (
	_ "embed"
	"encoding/json"
	"log"
	"os"

	"github.com/zdds-go/zdds/golden/internal/roundtrip"
	"github.com/zdds-go/zdds/xtypes/cdr"
	%s
)

//go:embed values.json
var valuesJSON []byte

var types = []cdr.Message{%s}

func main() {
	var values [][]json.RawMessage
	if err := json.Unmarshal(valuesJSON, &values); err != nil {
		log.Fatal(err)
	}
	status := 0
	for i, m := range types {
		used := roundtrip.New(m)
		for _, doc := range values[i] {
			if err := roundtrip.Check(used, doc); err != nil {
				log.Printf("%%s %%.300s: %%.600v", m.CDRType().Name, doc, err)
				status = 1
				break
			}
		}
	}
	os.Exit(status)
}
`

func (m *module) run(args ...string) {
	start := time.Now()
	cmd := exec.Command("go", args...)
	cmd.Dir, cmd.Env = m.dir, append(os.Environ(), "GOFLAGS=-mod=mod -trimpath", "GOWORK=off", "GOPROXY=off")
	if out, err := cmd.CombinedOutput(); err != nil {
		m.Errorf("go %s: %v\n%s", args[0], err, out)
	}
	m.Logf("go %s took %v", args[0], time.Since(start).Round(time.Second))
}
