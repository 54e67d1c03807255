package codegen

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/dave/jennifer/jen"
)

const (
	modulePath = "github.com/zdds-go/zdds"
	cdrPath    = modulePath + "/xtypes/cdr"
	ddsPath    = modulePath + "/runtime/dds"
	qosPath    = modulePath + "/runtime/qos"
	rosidlPath = modulePath + "/runtime/ros2/rosidl"
	// bundledPath starts the paths of the ROS packages that come with zdds.
	bundledPath = modulePath + "/runtime/ros2/msgs/"
)

// The variables that generated methods have in common.
var (
	self    = pointerVariable("v")
	encoder = pointerVariable("e")
	decoder = pointerVariable("d")
	block   = variable("b")
)

func cdr(name string) *jen.Statement { return jen.Qual(cdrPath, name) }

func pointerTo(t jen.Code) *jen.Statement { return jen.Op("*").Add(t) }

// number returns an untyped integer constant.
func number[T ~int | ~int32 | ~int64 | ~uint8 | ~uint16 | ~uint32 | ~uint64](n T) *jen.Statement {
	return jen.Op(fmt.Sprint(n))
}

// joined returns terms with a binary operator between them, each on its own line if they are many.
func joined(op string, terms []jen.Code, perLine int) *jen.Statement {
	const longest = 64 // gofmt takes time in the square of a chain's length
	if len(terms) > longest {
		var groups []jen.Code
		for group := range slices.Chunk(terms, longest) {
			groups = append(groups, jen.Parens(joined(op, group, perLine)))
		}
		return joined(op, groups, 1)
	}
	s := jen.Add(terms[0])
	for i, term := range terms[1:] {
		s.Op(op)
		if (i+1)%perLine == 0 {
			s.Line()
		}
		s.Add(term)
	}
	return s
}

// onLines returns the elements of a composite literal, one to a line.
func onLines(items ...jen.Code) *jen.Statement {
	return jen.Custom(jen.Options{Open: "{", Close: "}", Separator: ",", Multi: true}, items...)
}

func keyed(name string, value jen.Code) *jen.Statement { return jen.Id(name).Op(":").Add(value) }

// A body is a block of statements being written.
type body struct {
	*jen.Group
	*generator
	declared map[string]bool
	depth    int  // of loops
	keys     bool // it is part of a key codec
}

// function returns the block of a function.
func (g *generator) function(write func(b body)) *jen.Statement {
	return body{generator: g}.nested(write)
}

// nested returns a block within b.
func (b body) nested(write func(b body)) *jen.Statement { return jen.BlockFunc(b.statements(write)) }

func (b body) statements(write func(b body)) func(*jen.Group) {
	return func(group *jen.Group) {
		b.Group, b.declared = group, map[string]bool{}
		write(b)
	}
}

// define gives values to variables, and declares them unless the block has done so.
func (b body) define(value jen.Code, names ...string) {
	op, list := "=", make([]jen.Code, len(names))
	for i, name := range names {
		list[i] = jen.Id(name)
		if !b.declared[name] {
			op, b.declared[name] = ":=", true
		}
	}
	b.List(list...).Op(op).Add(value)
}

// temporary returns a new variable for a slot's value. If that is about to be
// assigned, rather than filled in, the assignment declares it.
func (b body) temporary(name string, s slot, assigned bool) place {
	if !assigned {
		b.Var().Id(name).Add(b.slotType(s))
	}
	return place{code: jen.Id(name), undeclared: assigned}
}

func (b body) when(condition jen.Code, then func(b body)) *jen.Statement {
	return b.If(condition).Add(b.nested(then))
}

// local returns a variable's name for this depth of loops.
func (b body) local(name string) string {
	switch {
	case name == "i" && b.depth < 3:
		return "ijk"[b.depth : b.depth+1]
	case b.depth == 0:
		return name
	}
	return name + strconv.Itoa(b.depth+1)
}

func (b body) loop(header jen.Code, each func(b body)) {
	b.depth++
	b.For(header).Add(b.nested(each))
}

// eachElement loops over an array or slice.
func (b body) eachElement(list place, each func(b body, elem place)) {
	const longestChain = 4 // of indexes; the compiler takes time in the cube of a longer one
	i := jen.Id(b.local("i"))
	b.loop(jen.Add(i).Op(":=").Range().Add(list.value()), func(b body) {
		elem := list.index(i)
		if b.depth > longestChain {
			b.define(elem.address(), b.local("x"))
			elem = pointerVariable(b.local("x"))
		}
		each(b, elem)
	})
}

// eachEntry visits a map in key order. A plain call, unlike a range over a
// function, keeps the encoder on the stack whether or not it is inlined.
func (b body) eachEntry(m place, s slot, each func(b body, key, elem place)) {
	key, elem := variable(b.local("key")), variable(b.local("elem"))
	b.depth++
	b.Add(b.entryVisitor(s).Call(m.value(), jen.Func().
		Params(key.value().Add(b.slotType(s.key())), elem.value().Add(b.slotType(s.element()))).
		Add(b.nested(func(b body) { each(b, key, elem) }))))
}

// guardDepth makes a method of a recursive type return when values nest too deeply.
func (b body) guardDepth(codec place) {
	b.If(jen.Op("!").Add(codec.call("Enter"))).Block(jen.Return())
	b.Defer().Add(codec.call("Leave"))
}

// plainText returns a line of the user's text without what could end or disguise a comment.
func plainText(line string) string {
	return strings.Map(func(r rune) rune {
		if r == '\t' || unicode.IsGraphic(r) || unicode.Is(unicode.Join_Control, r) {
			return r
		}
		return ' '
	}, line)
}

// comment writes text as line comments. The space after the slashes disarms every
// directive but the build constraints, which gofmt and go vet find regardless,
// so a line that looks like one is quoted.
func comment(g *jen.Group, text string) {
	for line := range strings.Lines(text) {
		line = strings.TrimRightFunc(plainText(line), unicode.IsSpace)
		if bare := strings.TrimSpace(line); strings.HasPrefix(bare, "+build") || strings.HasPrefix(bare, "go:") {
			line = strconv.Quote(bare)
		}
		g.Comment(strings.TrimSpace("// " + line))
	}
}

// documented starts a top-level declaration.
func documented(f *jen.File, format string, args ...any) *jen.Statement {
	f.Line()
	comment(f.Group, fmt.Sprintf(format, args...))
	return f.Null()
}
