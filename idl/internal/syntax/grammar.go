// Package syntax parses preprocessed IDL.
//
// The grammar needs one token of lookahead and never backtracks: words that are
// keywords only in some places are told apart before it runs. It accepts more
// than is valid where the checker can say better what is wrong.
package syntax

import "github.com/alecthomas/participle/v2/lexer"

// Index is the place of a node: its Offset is that of a token in [Unit.Tokens].
type Index = lexer.Position

// Specification is a run of definitions.
type Specification struct {
	Definitions []*Definition `parser:"(@@ | ';')*"`
}

// Definition is whatever may stand in a module or interface.
type Definition struct {
	Pos            Index
	Annotations    []*Annotation   `parser:"@@*"`
	Type           *Constructed    `parser:"( @@"`
	Const          *Const          `parser:"| @@"`
	Typedef        *Member         `parser:"| 'typedef' @@"`
	Module         *Module         `parser:"| @@"`
	AnnotationDecl *AnnotationDecl `parser:"| @@"`
	Exception      *Exception      `parser:"| @@"`
	Interface      *Interface      `parser:"| @@"`
	Other          *Skipped        `parser:"| @@ ) ';'"`
	EndPos         Index
}

// Module is a module, a template module or an instance of one.
type Module struct {
	Name     Ident          `parser:"'module' @@"`
	Body     *Specification `parser:"( '{' @@ '}'"`
	Template *Skipped       `parser:"| (?= '<' | '::') @@ )"`
}

// Const is a constant.
type Const struct {
	Type  *Type `parser:"'const' @@"`
	Name  Ident `parser:"@@"`
	Value *Expr `parser:"'=' @@"`
}

// Constructed is the declaration of a type other than by typedef.
type Constructed struct {
	Pos     Index
	Struct  *Struct `parser:"  @@"`
	Union   *Union  `parser:"| @@"`
	Enum    *Enum   `parser:"| 'enum' @@"`
	Bitmask *Enum   `parser:"| 'bitmask':Keyword @@"`
	Bitset  *Bitset `parser:"| @@"`
}

// Struct is a struct or its forward declaration.
type Struct struct {
	Name    Ident    `parser:"'struct' @@"`
	Bases   []*Name  `parser:"( (':' @@ (',' @@)*)?"`
	Defined bool     `parser:"  @'{'"`
	Fields  []*Field `parser:"  (@@ | ';')* '}' )?"`
}

// Field is a statement in a struct or exception.
type Field struct {
	Pos    Index
	Member *Member `parser:"@@ ';'"`
	EndPos Index
}

// Member gives a type to names: members, a union's branch, or typedefs. It has
// no names if it only declares a nested type.
type Member struct {
	Annotations []*Annotation `parser:"@@*"`
	Type        *Type         `parser:"@@"`
	Declarators []*Declarator `parser:"(@@ (',' @@)*)?"`
	EndPos      Index
}

// Declarator is a name, with dimensions if it is an array. Connext lets it be a pointer.
type Declarator struct {
	Pointer     bool          `parser:"@'*'?"`
	Name        Ident         `parser:"@@"`
	Annotations []*Annotation `parser:"@@*"`
	Dims        []*Expr       `parser:"('[' @@ ']')*"`
}

// Union is a union or its forward declaration.
type Union struct {
	Name   Ident    `parser:"'union' @@"`
	Switch *Element `parser:"( 'switch' '(' @@ ')'"`
	Cases  []*Case  `parser:"  '{' (@@ | ';')* '}' )?"`
}

// Case is a branch of a union.
type Case struct {
	Pos         Index
	Annotations []*Annotation `parser:"@@*"`
	Labels      []*Label      `parser:"@@ @@*"`
	Member      *Member       `parser:"@@ ';'"`
	EndPos      Index
}

// Label is a case label; default has no value.
type Label struct {
	Pos   Index
	Value *Expr `parser:"('case' @@ | 'default':Keyword) ':'"`
}

// Enum is an enum or bitmask.
type Enum struct {
	Name     Ident      `parser:"@@"`
	Defined  bool       `parser:"( @'{'"`
	Literals []*Literal `parser:"  (@@ (',' @@?)*)? '}' )?"`
}

// Literal is an enumerator or flag.
type Literal struct {
	Pos         Index
	Annotations []*Annotation `parser:"@@*"`
	Name        Ident         `parser:"@@"`
	Value       *Expr         `parser:"('=' @@)?"`
	EndPos      Index
}

// Bitset is a bitset.
type Bitset struct {
	Name   Ident       `parser:"'bitset':Keyword @@"`
	Bases  []*Name     `parser:"(':' @@ (',' @@)*)?"`
	Fields []*Bitfield `parser:"'{' @@* '}'"`
}

// Bitfield is a statement in a bitset.
type Bitfield struct {
	Pos         Index
	Annotations []*Annotation `parser:"@@*"`
	Bits        *Bound        `parser:"'bitfield' '<' @@"`
	Holder      *Type         `parser:"(',' @@)? '>'"`
	Names       []*Ident      `parser:"(@@ ','?)* ';'"`
	EndPos      Index
}

// Type refers to a type, or declares one in place.
type Type struct {
	Pos         Index
	Name        *TypeName    `parser:"  @@"`
	Sequence    *Sequence    `parser:"| @@"`
	String      *String      `parser:"| @@"`
	Map         *Map         `parser:"| @@"`
	Fixed       *Fixed       `parser:"| @@"`
	Constructed *Constructed `parser:"| @@"`
}

// Element is a type that may be annotated where it is used.
type Element struct {
	Annotations []*Annotation `parser:"@@*"`
	Type        *Type         `parser:"@@"`
}

// Sequence is sequence<T> or sequence<T, N>.
type Sequence struct {
	Elem  *Element `parser:"'sequence':Keyword '<' @@"`
	Bound *Bound   `parser:"(',' @@)? '>'"`
}

// String is a bounded string or wstring.
type String struct {
	Wide  bool   `parser:"('string':Keyword | @'wstring':Keyword)"`
	Bound *Bound `parser:"'<' @@ '>'"`
}

// Map is map<K, V> or map<K, V, N>.
type Map struct {
	Key   *Element `parser:"'map':Keyword '<' @@"`
	Elem  *Element `parser:"',' @@"`
	Bound *Bound   `parser:"(',' @@)? '>'"`
}

// Fixed is fixed<digits, scale>.
type Fixed struct {
	Digits *Bound `parser:"'fixed':Keyword '<' @@"`
	Scale  *Bound `parser:"',' @@ '>'"`
}

// Annotation is an application of an annotation.
type Annotation struct {
	Name AnnotationName `parser:"@@"`
	Args *Args          `parser:"@@?"`
}

// AnnotationDecl declares an annotation.
type AnnotationDecl struct {
	Name  Ident             `parser:"'@annotation' 'annotation' @@"`
	Items []*AnnotationItem `parser:"'{' @@* '}'"`
}

// AnnotationItem is a parameter, or a declaration for the parameters' use.
type AnnotationItem struct {
	Const   *Const  `parser:"( @@"`
	Typedef *Member `parser:"| 'typedef' @@"`
	Param   *Param  `parser:"| @@ ) ';'"`
}

// Param is a parameter of an annotation, or with no name a nested type.
type Param struct {
	Type    *Type  `parser:"@@"`
	Name    *Ident `parser:"( @@"`
	Default *Expr  `parser:"  ('default' @@)? )?"`
}

// Exception is a CORBA exception.
type Exception struct {
	Name   Ident    `parser:"'exception':Keyword @@"`
	Fields []*Field `parser:"'{' @@* '}'"`
}

// Interface is an interface, valuetype, component or the like, of which only
// the nested declarations matter.
type Interface struct {
	Modifier string         `parser:"@Modifier?"`
	Kind     string         `parser:"@Interface"`
	Name     Ident          `parser:"@@"`
	Bases    []*Name        `parser:"(':' 'truncatable'? @@ (',' @@)*)?"`
	Boxed    *Constructed   `parser:"@@?"`
	Header   []string       `parser:"(@~('{' | '}' | ';'))*"`
	Body     *Specification `parser:"('{' @@ '}')?"`
}
