package moduletest

import (
	"go/ast"
	"go/doc"
	"go/token"
	"path"
	"slices"
	"strings"
	"testing"
)

// What a doc comment says to excuse a type that users cannot look up.
const (
	notForPrograms      = "cannot implement"
	onlyForParticipants = "for participants to call"
)

// go doc shows nothing of an internal package, so a type from one hides its fields and methods.
func TestPublicAPIIsReadableInGoDoc(t *testing.T) {
	wanted := []string{"runtime/dds", "runtime/qos", "runtime/ddstest", "runtime/ros2", "runtime/rpc"}
	checked := 0
	for _, p := range packages(t) {
		dir, _ := p.dir()
		if !slices.Contains(wanted, dir) {
			continue
		}
		checked++
		a := api{T: t, positions: token.NewFileSet(), internal: map[string]bool{}}
		var parsed []*ast.File
		for _, name := range p.GoFiles {
			parsed = append(parsed, parse(t, a.positions, path.Join(dir, name)))
		}
		for _, file := range parsed {
			for _, spec := range file.Imports {
				if imported := strings.Trim(spec.Path.Value, `"`); strings.HasPrefix(imported, module) && strings.Contains(imported, "/internal/") {
					a.internal[path.Base(imported)] = true
				}
			}
		}
		shown, err := doc.NewFromFiles(a.positions, parsed, p.ImportPath) // this removes what is not exported
		if err != nil {
			t.Fatal(err)
		}
		a.checkFuncs(shown.Funcs)
		for _, typ := range shown.Types {
			a.checkType(typ)
		}
	}
	if checked != len(wanted) {
		t.Errorf("found %d of %q", checked, wanted)
	}
}

// api is one package's exported declarations.
type api struct {
	*testing.T
	positions *token.FileSet
	internal  map[string]bool // the names of the internal packages that it imports
}

func (a api) checkType(typ *doc.Type) {
	spec := typ.Decl.Specs[0].(*ast.TypeSpec)
	hidden := a.internalName(spec.Type)
	methods, isInterface := spec.Type.(*ast.InterfaceType)
	switch {
	case isInterface && (hidden != "" || methods.Incomplete) && !says(typ.Doc, notForPrograms):
		a.Errorf("%v: the doc of %s does not say that programs %s it, and why", a.positions.Position(spec.Pos()), typ.Name, notForPrograms)
	case !isInterface && hidden != "":
		a.Errorf("%v: %s shows the internal %s", a.positions.Position(spec.Pos()), typ.Name, hidden)
	}
	a.checkFuncs(typ.Funcs)
	a.checkFuncs(typ.Methods)
}

func (a api) checkFuncs(funcs []*doc.Func) {
	for _, f := range funcs {
		if hidden := a.internalName(f.Decl.Type); hidden != "" && !says(f.Doc, onlyForParticipants) {
			a.Errorf("%v: %s shows the internal %s", a.positions.Position(f.Decl.Pos()), f.Name, hidden)
		}
	}
}

// internalName returns something from an internal package that a declaration names, or "".
func (a api) internalName(declaration ast.Node) string {
	for node := range ast.Preorder(declaration) {
		if name, ok := node.(*ast.SelectorExpr); ok {
			if from, ok := name.X.(*ast.Ident); ok && a.internal[from.Name] {
				return from.Name + "." + name.Sel.Name
			}
		}
	}
	return ""
}

func says(comment, words string) bool {
	return strings.Contains(strings.Join(strings.Fields(comment), " "), words)
}
