package check

import (
	"iter"
	"slices"
	"strings"

	"github.com/zdds-go/zdds/idl/internal/constant"
	"github.com/zdds-go/zdds/idl/internal/source"
	"github.com/zdds-go/zdds/idl/internal/syntax"
	"github.com/zdds-go/zdds/xtypes"
)

// scope holds names. Unlike in IDL, names that differ in case are different,
// and members are in no scope: real files depend on both.
type scope struct {
	name        string
	module      string // the innermost one that is, or holds, the scope
	parent      *scope
	names       map[string]*symbol
	annotations map[string]*annotationType
	// inherited are the scopes of all the bases of an interface.
	inherited    []*scope
	inInterface  bool
	inAnnotation bool
}

// symbol is a module, a type or a constant.
type symbol struct {
	name     string // scoped
	pos      source.Pos
	isModule bool
	scope    *scope // what it holds, if anything
	typ      xtypes.Type
	isConst  bool
	value    constant.Value // zero after an error
	// yields is set on a bitmask's flag in the scope around the bitmask, where
	// only some compilers put it.
	yields bool
	// enum is set on an enum's literal, and otherEnum too if a second one has a literal of this name.
	enum, otherEnum *xtypes.Enum
}

func (s *symbol) isType() bool { return s.typ != nil }

func (s *symbol) describe() string {
	switch {
	case s.isModule:
		return "module"
	case s.isConst:
		return "constant"
	}
	return "type"
}

func (s *scope) add(name string, sym *symbol) {
	if s.names == nil {
		s.names = map[string]*symbol{}
	}
	s.names[name] = sym
}

func (s *scope) find(name string) *symbol {
	sym := s.names[name]
	for i := 0; sym == nil && i < len(s.inherited); i++ {
		sym = s.inherited[i].names[name]
	}
	return sym
}

func (s *scope) descend(parts []string) *symbol {
	var sym *symbol
	for _, part := range parts {
		if s == nil {
			return nil
		}
		sym = s.find(part)
		if sym == nil {
			return nil
		}
		s = sym.scope
	}
	return sym
}

// declare adds a name to the current scope. If the name is taken it reports
// that, and the symbol stays out of the scope.
func (c *Checker) declare(id syntax.Ident, sym *symbol) *symbol {
	sym.name, sym.pos = xtypes.JoinName(c.scope.name, id.Text), c.pos(id.Pos)
	if old := c.scope.names[id.Text]; old == nil || old.yields {
		c.scope.add(id.Text, sym)
	} else if old.pos == sym.pos {
		c.report.Errorf(sym.pos, "%s is declared twice here: by a macro, or because the file is included again with other macros", sym.name)
	} else {
		c.report.Errorf(sym.pos, "%s is already declared, as a %s at %v", sym.name, old.describe(), old.pos)
	}
	return sym
}

// open gives sym a scope inside the current one.
func (c *Checker) open(sym *symbol) *scope {
	sym.scope = &scope{name: sym.name, module: c.scope.module, parent: c.scope, inAnnotation: c.scope.inAnnotation}
	if sym.isModule {
		sym.scope.module = sym.name
	}
	return sym.scope
}

func (c *Checker) within(s *scope, check func()) {
	outer := c.scope
	c.scope = s
	check()
	c.scope = outer
}

// outward yields the scopes in which name is looked for, nearest first.
func (c *Checker) outward(name *syntax.Name) iter.Seq[*scope] {
	return func(yield func(*scope) bool) {
		s := c.scope
		if name.Absolute {
			s = c.global
		}
		for s != nil && yield(s) {
			s = s.parent
		}
	}
}

// lookup returns the nearest symbol with the name that is wanted, or nil.
func (c *Checker) lookup(name *syntax.Name, wanted func(*symbol) bool) *symbol {
	for s := range c.outward(name) {
		if sym := s.descend(name.Parts); sym != nil && wanted(sym) {
			return sym
		}
	}
	return nil
}

// reportUnknown says why name is no type or constant, whichever what is.
func (c *Checker) reportUnknown(pos source.Pos, name *syntax.Name, what string, builtin iter.Seq[string]) {
	if sym := c.lookup(name, func(*symbol) bool { return true }); sym != nil {
		c.report.Errorf(pos, "%s is a %s, not a %s", name, sym.describe(), what)
		return
	}
	candidates := func(yield func(string) bool) {
		var names []string
		if name.Word() != "" {
			names = slices.Collect(builtin)
		}
		names = c.appendNames(names, c.global, what)
		slices.Values(names)(yield)
	}
	c.report.Errorf(pos, "unknown %s %s%s", what, name, c.report.Suggest(name.String(), candidates))
}

// appendNames appends all types or constants under s, as they are written in the current scope.
func (c *Checker) appendNames(names []string, s *scope, what string) []string {
	for local, sym := range s.names {
		switch {
		case sym.describe() != what:
		case s == c.global || strings.HasPrefix(c.scope.name+"::", s.name+"::"):
			names = append(names, local)
		default:
			names = append(names, xtypes.JoinName(s.name, local))
		}
		if _, isEnum := sym.typ.(*xtypes.Enum); sym.scope != nil && !isEnum {
			names = c.appendNames(names, sym.scope, what)
		}
	}
	return names
}
