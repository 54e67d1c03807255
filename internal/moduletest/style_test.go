package moduletest

import (
	"go/ast"
	"go/parser"
	"go/token"
	"testing"
)

// parse returns a Go file of the tree, with its comments.
func parse(t *testing.T, positions *token.FileSet, name string) *ast.File {
	t.Helper()
	file, err := parser.ParseFile(positions, name, read(t, name), parser.ParseComments|parser.SkipObjectResolution)
	if err != nil {
		t.Fatal(err)
	}
	return file
}

// A header declares what its condition needs. An effect there is easily missed, so it gets a line of its own.
func TestHeadersOnlyDeclare(t *testing.T) {
	positions := token.NewFileSet()
	for _, name := range files(t, ".go") {
		ast.Inspect(parse(t, positions, name), func(node ast.Node) bool {
			var init ast.Stmt
			switch header := node.(type) {
			case *ast.IfStmt:
				init = header.Init
			case *ast.SwitchStmt:
				init = header.Init
			case *ast.TypeSwitchStmt:
				init = header.Init
			}
			if assignment, ok := init.(*ast.AssignStmt); init != nil && (!ok || assignment.Tok != token.DEFINE) {
				t.Errorf("%v: an effect is hidden in a header", positions.Position(init.Pos()))
			}
			return true
		})
	}
}
