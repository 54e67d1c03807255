//go:build corpus

package golden

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"go/format"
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
	"github.com/zdds-go/zdds/internal/typetest"
	"github.com/zdds-go/zdds/xtypes"
	"github.com/zdds-go/zdds/xtypes/dynamic"
	"github.com/zdds-go/zdds/xtypes/layout"
)

// corpusModule lies under this package, so that it may import roundtrip.
const corpusModule = "github.com/zdds-go/zdds/golden/corpus"

// anyBatch stands for the import path of a batch until one is chosen.
const anyBatch = "batch.invalid/generated"

// TestCorpus generates each valid file of the corpus on its own, and vets the
// results. It then compiles them and takes random values of every type through them.
func TestCorpus(t *testing.T) {
	m := generateCorpus(t, false)
	m.writeMain()
	m.run("vet", "./...")
	m.run("run", "-gcflags="+corpusModule+"/...=-N -l -dwarf=false", "-ldflags=-s -w", ".")
}

// TestSplitCorpus only builds, since splitting changes nothing in the codecs but names.
func TestSplitCorpus(t *testing.T) {
	generateCorpus(t, true).run("build", "-gcflags="+corpusModule+"/...=-N -l -dwarf=false", "./...")
}

func generateCorpus(t *testing.T, split bool) *module {
	files := typetest.CorpusFiles(t)
	m := newModule(t)
	m.split = split
	for _, f := range files {
		err := m.add(f.Path, f.Options.IncludeDirs)
		if f.Valid && err != nil {
			t.Errorf("%s: %v", f.Name, err)
		} else if !f.Valid && !hasPosition(err) {
			t.Errorf("%s: got error %v, want one with a position", f.Name, err)
		}
	}
	m.write("combinations.idl", combinations())
	if err := m.add(filepath.Join(m.dir, "combinations.idl"), nil); err != nil {
		t.Error(err)
	}
	t.Logf("%d files gave %d output folders", len(files), len(m.batches))
	return m
}

func hasPosition(err error) bool {
	diagnostics, _ := errors.AsType[idl.Diagnostics](err)
	return slices.ContainsFunc(diagnostics, func(d idl.Diagnostic) bool { return !d.Warning && d.Pos.Line > 0 && d.Pos.Column > 0 })
}

// A module holds all the generated code. Runs that agree share a package, as they
// may under go generate, so that a file included by hundreds is compiled once.
type module struct {
	*testing.T
	dir     string
	split   bool
	batches []*batch
	trials  []roundtrip.Trial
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

func (m *module) add(path string, includeDirs []string) error {
	prog, err := idl.Load([]string{path}, idl.Options{IncludeDirs: includeDirs})
	if err != nil {
		return err
	}
	opts := codegen.Options{Package: "generated", Split: m.split, ImportPath: anyBatch}
	files, _, err := codegen.Generate(prog, opts)
	if err != nil || len(files) == 0 {
		return err
	}
	b := m.batchFor(files)
	for _, f := range files {
		name := filepath.Join(f.Dir, f.Name)
		if _, written := b.files[name]; !written {
			if again, err := format.Source(f.Content); err != nil || !bytes.Equal(again, f.Content) {
				m.Errorf("%s: gofmt would change %s", path, f.Name)
			}
			m.write(filepath.Join(b.name, name), bytes.ReplaceAll(f.Content, []byte(anyBatch), []byte(corpusModule+"/"+b.name)))
			b.files[name], b.size = sha256.Sum256(f.Content), b.size+len(f.Content)
		}
		for _, declared := range f.Names() {
			b.names[f.Dir+"."+declared] = name
		}
	}
	if m.split {
		return nil
	}
	list, err := codegen.List(prog, opts)
	for _, l := range list {
		if !b.types[l.Go] && (l.Kind == "struct" || l.Kind == "union") {
			b.types[l.Go] = true
			m.types = append(m.types, b.name+"."+l.Go)
			m.trials = append(m.trials, m.trial(prog.Lookup(l.Name).Type, l))
		}
	}
	return err
}

// trial makes random values of t, and has package dynamic encode them, as a second opinion.
func (m *module) trial(t xtypes.Named, l codegen.Listing) roundtrip.Trial {
	trial := roundtrip.Trial{Complete: l.Complete}
	if new(layout.MinSizes).Of(t) > 64<<20 {
		m.Logf("%v is too large to try", t)
		return trial
	}
	dynamicType, err := dynamic.NewType(t)
	if err != nil {
		m.Logf("%v has no second opinion: %v", t, err)
	}
	for seed := range uint64(3) {
		value := roundtrip.Value{JSON: roundtrip.RandomJSON(t, seed)}
		if dynamicType != nil {
			v := dynamicType.New()
			if err := v.UnmarshalJSON(value.JSON); err != nil {
				m.Errorf("%v: %v", t, err)
			}
			value.Digest = roundtrip.Digest(v)
		}
		trial.Values = append(trial.Values, value)
	}
	return trial
}

func (m *module) batchFor(files []*codegen.File) *batch {
	const fullSize = 3 << 20 // larger packages leave a processor idle
	for _, b := range slices.Backward(m.batches) {
		conflicts := func(f *codegen.File) bool {
			if sum, ok := b.files[filepath.Join(f.Dir, f.Name)]; ok {
				return sum != sha256.Sum256(f.Content)
			}
			return slices.ContainsFunc(f.Names(), func(name string) bool { return b.names[f.Dir+"."+name] != "" })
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
	values, err := json.Marshal(m.trials)
	if err != nil {
		m.Fatal(err)
	}
	m.write("trials.json", values)
	m.write("main.go", fmt.Appendf(nil, corpusMain, &imports, &types))
}

const corpusMain = `package main

import (
	"github.com/zdds-go/zdds/golden/internal/roundtrip"
	"github.com/zdds-go/zdds/xtypes/cdr"
	%s
)

func main() { roundtrip.Main("trials.json", []cdr.Message{%s}) }
`

func (m *module) run(args ...string) {
	start := time.Now()
	cmd := exec.Command("go", args...)
	cmd.Dir, cmd.Env = m.dir, append(os.Environ(), "GOFLAGS=-mod=mod", "GOGC=400", "GOWORK=off", "GOPROXY=off")
	if out, err := cmd.CombinedOutput(); err != nil {
		m.Errorf("go %s: %v\n%s", args[0], err, out)
	}
	m.Logf("go %s took %v, and %v of processor time", args[0], time.Since(start).Round(time.Second),
		(cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Round(time.Second))
}
