// Package check resolves names, evaluates constants and annotations, and builds
// the type model from parsed IDL. It goes on after an error, so that one run
// finds them all, and stays quiet about what an earlier error explains.
package check

import (
	"slices"

	"github.com/zdds-go/zdds/idl/internal/source"
	"github.com/zdds-go/zdds/idl/internal/syntax"
	"github.com/zdds-go/zdds/xtypes"
)

// Config is what the input leaves to the caller.
type Config struct {
	Extensibility   xtypes.Extensibility
	UnionIDsFromOne bool
	// Prose are the comments that start like a directive and are none, each with the error that showed it.
	Prose map[source.Pos]string
}

// Decl is a checked declaration: a type, or a constant of Type if Value is set.
type Decl struct {
	Pos     source.Pos
	Name    string
	Module  string
	Type    xtypes.Type
	Value   xtypes.Value
	Doc     string // of a constant
	NoTopic string

	complete bool
	// usedAt is the first use of a type while it was incomplete.
	usedAt source.Pos
	// users are the declarations that refer to this one.
	users []*Decl
	// lacks describes a type with no place in DDS that this one needs.
	lacks string
	// size is roughly the bytes of a value in memory.
	size uint64
	// depth is the length of the chain of typedefs, collections or bases below it.
	depth int
	// annotatedKey is set on a struct with an @key of its own or of a base.
	annotatedKey bool
	// statedExtensibility is set on a struct that has it from an annotation, its own or a base's.
	statedExtensibility bool
}

// Checker checks the units of one program, in order.
type Checker struct {
	config Config
	report *source.Report
	global *scope
	decls  []*Decl
	// forward are the types that were declared before they were defined.
	forward []*Decl
	declOf  map[xtypes.Type]*Decl
	pragmas []keyPragma
	// literals are the scopes of enums and bitmasks.
	literals map[xtypes.Type]*scope

	// Where the checker is.
	unit     *syntax.Unit
	taken    []bool // which of the unit's directives have been applied
	scope    *scope
	defaults moduleDefaults
	current  *Decl
}

// moduleDefaults are what a module's annotations say of the types in it.
type moduleDefaults struct {
	nested          bool
	autoIDHash      bool
	representations xtypes.Representations
}

// New returns a checker with nothing declared.
func New(config Config, report *source.Report) *Checker {
	global := &scope{}
	return &Checker{
		config: config, report: report, global: global, scope: global,
		declOf: map[xtypes.Type]*Decl{}, literals: map[xtypes.Type]*scope{},
	}
}

// Check checks some top-level definitions.
func (c *Checker) Check(unit *syntax.Unit, spec *syntax.Specification) {
	c.unit, c.taken = unit, make([]bool, len(unit.Directives))
	c.definitions(spec, len(unit.Tokens))
	c.reportStrayDirectives()
}

// Declares reports whether something with the given scoped name has been declared.
func (c *Checker) Declares(scoped string) bool {
	return c.global.descend(xtypes.SplitName(scoped)) != nil
}

// Finish applies the key pragmas and returns the declarations in the order in which they ended.
func (c *Checker) Finish() []*Decl {
	for _, d := range c.forward {
		if !d.complete && d.usedAt.File != nil {
			c.report.Errorf(d.usedAt, "%v %s is declared at %v but never defined", d.Type.Kind(), d.Name, d.Pos)
		}
	}
	c.applyKeyPragmas()
	c.spreadLacks()
	return slices.DeleteFunc(c.decls, func(d *Decl) bool { return d.lacks != "" })
}

func (c *Checker) pos(at syntax.Index) source.Pos { return c.unit.Pos(at) }

func (c *Checker) errorf(at syntax.Index, format string, args ...any) {
	c.report.Errorf(c.pos(at), format, args...)
}

// definitions checks a body that ends before the token at end.
func (c *Checker) definitions(spec *syntax.Specification, end int) {
	for _, d := range spec.Definitions {
		c.collectPragmas(d.Pos.Offset)
		c.definition(d)
	}
	c.collectPragmas(end)
}

func (c *Checker) definition(d *syntax.Definition) {
	switch {
	case d.Type != nil:
		c.constructed(d.Type, c.definitionSite(d))
	case d.Const != nil:
		c.constant(d.Const, c.definitionSite(d))
	case d.Typedef != nil:
		c.typedef(d.Typedef, c.definitionSite(d))
	case d.Module != nil:
		c.module(d)
	case d.AnnotationDecl != nil:
		c.annotationDecl(d.AnnotationDecl)
	case d.Exception != nil:
		c.exception(d.Exception)
	case d.Interface != nil:
		c.corbaInterface(d)
	default:
		c.otherStatement(d.Other)
	}
}

func (c *Checker) module(d *syntax.Definition) {
	m := d.Module
	if m.Body == nil {
		c.report.Warnf(c.pos(m.Name.Pos), "template module %s is left out, with all that it declares", m.Name.Text)
		return
	}
	sym := c.scope.names[m.Name.Text]
	if sym == nil || !sym.isModule {
		sym = c.declare(m.Name, &symbol{isModule: true})
		c.open(sym)
	}
	outer := c.defaults
	s := c.definitionSite(d)
	c.defaults.nested = c.flag(s, "default_nested", c.flag(s, "nested", outer.nested))
	c.defaults.autoIDHash = c.autoIDHash(s)
	c.defaults.representations = c.representations(s)
	c.notes(s, "a module")
	c.within(sym.scope, func() { c.definitions(m.Body, d.EndPos.Offset-2) })
	c.defaults = outer
}

// begin returns the declaration of a type whose name has just been declared.
func (c *Checker) begin(sym *symbol, t xtypes.Named) *Decl {
	t.Declaration().Name = sym.name
	sym.typ = t
	d := &Decl{Pos: sym.pos, Name: sym.name, Type: t}
	c.declOf[t] = d
	return d
}

// end adds a finished declaration to the result.
func (c *Checker) end(d *Decl) {
	d.complete, d.Module = true, c.scope.module
	if !c.scope.inAnnotation {
		c.decls = append(c.decls, d)
	}
}

// building runs check with the types that it names counted as parts of d.
func (c *Checker) building(d *Decl, check func()) {
	outer := c.current
	c.current = d
	check()
	c.current = outer
}
