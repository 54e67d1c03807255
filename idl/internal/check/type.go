package check

import (
	"cmp"
	"maps"
	"math"
	"strings"

	"github.com/zdds-go/zdds/idl/internal/constant"
	"github.com/zdds-go/zdds/idl/internal/syntax"
	"github.com/zdds-go/zdds/xtypes"
)

const (
	// maxDepth is the longest chain of typedefs and collections, or of bases.
	maxDepth = 100
	// maxSize is the most bytes that a value may take before its sequences are filled.
	maxSize = 2000 << 20
)

// builtin is a type that has a keyword.
type builtin struct {
	typ xtypes.Type
	// recent keywords give way to declarations: older files define their own int32.
	recent bool
}

var builtins = map[string]builtin{
	"boolean": {typ: xtypes.Bool}, "octet": {typ: xtypes.Byte}, "char": {typ: xtypes.Char8}, "wchar": {typ: xtypes.Char16},
	"short": {typ: xtypes.Int16}, "long": {typ: xtypes.Int32}, "long long": {typ: xtypes.Int64},
	"unsigned short": {typ: xtypes.Uint16}, "unsigned long": {typ: xtypes.Uint32}, "unsigned long long": {typ: xtypes.Uint64},
	"float": {typ: xtypes.Float32}, "double": {typ: xtypes.Float64}, "long double": {typ: xtypes.Float128},
	"string": {typ: &xtypes.String{}}, "wstring": {typ: &xtypes.String{Wide: true}},
	"int8": {xtypes.Int8, true}, "int16": {xtypes.Int16, true}, "int32": {xtypes.Int32, true}, "int64": {xtypes.Int64, true},
	"uint8": {xtypes.Uint8, true}, "uint16": {xtypes.Uint16, true}, "uint32": {xtypes.Uint32, true}, "uint64": {xtypes.Uint64, true},
	"any": {foreign("any"), true}, "Object": {foreign("Object"), true}, "ValueBase": {foreign("ValueBase"), true},
}

// otherLanguages are the IDL types for names that people bring from elsewhere.
var otherLanguages = map[string]string{
	"int": "long", "unsigned int": "unsigned long", "unsigned char": "octet", "bool": "boolean", "byte": "octet",
	"float32": "float", "float64": "double", "sequence": "sequence<T>", "map": "map<K, V>", "fixed": "fixed<digits, scale>",
}

// foreign is a type that has no place in DDS, such as an interface.
type foreign string

// broken stands for a type that had an error.
const broken = foreign("")

func (foreign) Kind() xtypes.Kind { return xtypes.KindNone }
func (f foreign) String() string  { return string(f) }

// usable reports whether anything can be said about values of t.
func usable(t xtypes.Type) bool { return xtypes.Resolve(t).Kind() != xtypes.KindNone }

// typeOf returns the type that t names or declares; never nil.
func (c *Checker) typeOf(t *syntax.Type) xtypes.Type {
	switch {
	case t.Name != nil:
		return c.namedType(&t.Name.Name)
	case t.Sequence != nil:
		return &xtypes.Sequence{Elem: c.element(t.Sequence.Elem), Bound: c.bound(t.Sequence.Bound)}
	case t.String != nil:
		return &xtypes.String{Wide: t.String.Wide, Bound: c.bound(t.String.Bound)}
	case t.Map != nil:
		return c.mapType(t.Map)
	case t.Fixed != nil:
		digits, ok := c.integer(&t.Fixed.Digits.Expr, "the number of digits", 1, constant.MaxFixedDigits)
		if !ok {
			return broken
		}
		scale, _ := c.integer(&t.Fixed.Scale.Expr, "the scale", 0, digits)
		return &xtypes.Fixed{Digits: uint8(digits), Scale: uint8(scale)}
	}
	return c.use(c.constructed(t.Constructed, nil), t.Pos)
}

func (c *Checker) namedType(name *syntax.Name) xtypes.Type {
	b, isKeyword := builtins[name.Word()]
	if isKeyword && !b.recent {
		return b.typ
	}
	if sym := c.lookup(name, (*symbol).isType); sym != nil {
		return c.use(sym.typ, name.Pos)
	}
	if isKeyword {
		return c.use(b.typ, name.Pos)
	}
	if len(name.Parts) == 2 && name.Parts[0] == "CORBA" {
		return c.use(foreign(name.String()), name.Pos)
	}
	lower := strings.ToLower(name.Word())
	if b, ok := builtins[lower]; ok && usable(b.typ) {
		c.report.Warnf(c.pos(name.Pos), "no type %s is declared, so it is read as the keyword %s", name, lower)
		return b.typ
	}
	if idl, ok := otherLanguages[lower]; ok {
		c.errorf(name.Pos, "unknown type %s; did you mean %s?", name, idl)
	} else {
		c.reportUnknown(c.pos(name.Pos), name, "type", maps.Keys(builtins))
	}
	return broken
}

// use records that the current declaration refers to t.
func (c *Checker) use(t xtypes.Type, at syntax.Index) xtypes.Type {
	if c.current == nil {
		return t
	}
	if f, ok := t.(foreign); ok && f != broken {
		c.current.lacks = cmp.Or(c.current.lacks, string(f)+", which is not a data type")
	}
	if d := c.declOf[t]; d != nil {
		d.users = append(d.users, c.current)
		if !d.complete && d.usedAt.File == nil {
			d.usedAt = c.pos(at)
		}
	}
	return t
}

func (c *Checker) element(e *syntax.Element) xtypes.Element {
	return c.annotatedElement(c.typeOf(e.Type), e.Annotations)
}

func (c *Checker) annotatedElement(t xtypes.Type, annotations []*syntax.Annotation) xtypes.Element {
	s := c.newSite(annotations)
	elem := xtypes.Element{Type: t, External: c.flag(s, "external", false), TryConstruct: c.tryConstruct(s)}
	c.notes(s, "the element of a collection")
	return elem
}

func (c *Checker) mapType(m *syntax.Map) xtypes.Type {
	t := &xtypes.Map{Key: c.element(m.Key), Elem: c.element(m.Elem), Bound: c.bound(m.Bound)}
	if !isOrdered(t.Key.Type) && usable(t.Key.Type) && c.current != nil {
		c.current.lacks = cmp.Or(c.current.lacks, t.String()+", and the key of a map must be a primitive of up to 64 bits, a string, an enum or a bitmask")
	}
	return t
}

// isOrdered reports whether values of t have an order in which a map's entries can be encoded.
func isOrdered(t xtypes.Type) bool {
	t = xtypes.Resolve(t)
	_, isScalar := xtypes.Holder(t)
	_, isString := t.(*xtypes.String)
	return isString || isScalar && t.Kind() != xtypes.KindBitset && t != xtypes.Float128
}

func (c *Checker) bound(b *syntax.Bound) uint32 {
	if b == nil {
		return 0
	}
	n, _ := c.integer(&b.Expr, "a bound", 1, math.MaxUint32)
	return uint32(n)
}

// declared returns the type that a declarator gives its name: t, or an array of t.
func (c *Checker) declared(t xtypes.Type, d *syntax.Declarator) xtypes.Type {
	if len(d.Dims) > 0 {
		array := &xtypes.Array{Elem: c.annotatedElement(t, d.Annotations)}
		for _, dim := range d.Dims {
			n, _ := c.integer(dim, "an array's length", 1, math.MaxInt32)
			array.Dims = append(array.Dims, uint32(n))
		}
		t = array
	}
	switch {
	case c.depth(t) > maxDepth:
		c.errorf(d.Name.Pos, "the type of %s nests typedefs and collections deeper than the limit of %d", d.Name.Text, maxDepth)
	case c.size(t) > maxSize:
		c.errorf(d.Name.Pos, "%s is larger than the limit of %d MiB", d.Name.Text, maxSize>>20)
	default:
		return t
	}
	return broken
}

func (c *Checker) depth(t xtypes.Type) int {
	switch t := t.(type) {
	case *xtypes.Alias:
		return c.declOf[t].depth
	case *xtypes.Array:
		return len(t.Dims) + c.depth(t.Elem.Type)
	case *xtypes.Sequence:
		return 1 + c.depth(t.Elem.Type)
	case *xtypes.Map:
		return 1 + c.depth(t.Elem.Type)
	}
	return 0
}

func (c *Checker) size(t xtypes.Type) uint64 {
	const reference = 16
	if p, ok := xtypes.Holder(t); ok {
		return uint64(p.Size())
	}
	switch t := xtypes.Resolve(t).(type) {
	case *xtypes.Array:
		return min(t.Len()*max(1, c.size(t.Elem.Type)), maxSize+1)
	case *xtypes.Struct, *xtypes.Union:
		return c.declOf[t].size
	}
	return reference
}

// incompletePart returns the unfinished type that a value of t would hold in itself, or nil.
func (c *Checker) incompletePart(t xtypes.Type) *Decl {
	t = xtypes.Resolve(t)
	if array, ok := t.(*xtypes.Array); ok && !array.Elem.External {
		return c.incompletePart(array.Elem.Type)
	}
	if d := c.declOf[t]; d != nil && !d.complete {
		return d
	}
	return nil
}

// constructed checks a declaration, or a mention such as C's "struct T". Its
// site is nil if it stands in the place of a type's name.
func (c *Checker) constructed(t *syntax.Constructed, s *site) xtypes.Type {
	if name, isMention := mention(t); isMention && s == nil {
		return c.namedType(&syntax.Name{Pos: name.Pos, Parts: []string{name.Text}})
	}
	if s == nil {
		s = &site{}
	}
	switch {
	case t.Struct != nil:
		return c.structure(t.Struct, s)
	case t.Union != nil:
		return c.union(t.Union, s)
	case t.Enum != nil:
		return c.enum(t.Enum, s)
	case t.Bitmask != nil:
		return c.bitmask(t.Bitmask, s)
	}
	return c.bitset(t.Bitset, s)
}

func mention(t *syntax.Constructed) (syntax.Ident, bool) {
	switch {
	case t.Struct != nil:
		return t.Struct.Name, !t.Struct.Defined
	case t.Union != nil:
		return t.Union.Name, t.Union.Switch == nil
	case t.Enum != nil:
		return t.Enum.Name, !t.Enum.Defined
	}
	return syntax.Ident{}, false
}
