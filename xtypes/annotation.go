package xtypes

// Extensibility says how a type may change between versions.
type Extensibility uint8

// The kinds of extensibility.
const (
	Final      Extensibility = iota // not at all
	Appendable                      // at its end
	Mutable                         // anywhere; members are matched by id
)

// String returns the name of the annotation.
func (e Extensibility) String() string {
	switch e {
	case Appendable:
		return "appendable"
	case Mutable:
		return "mutable"
	}
	return "final"
}

// TryConstruct says what a reader does with a value that its own type cannot hold.
type TryConstruct uint8

// The choices of @try_construct.
const (
	Discard    TryConstruct = iota // drop the sample
	UseDefault                     // take the default value
	Trim                           // cut a string or collection to its bound
)

// Representations is a set of data representations.
type Representations uint32

// The data representations, with the bits of XTypes' DataRepresentationMask.
const (
	XCDR1 Representations = 1 << iota
	XML
	XCDR2
)

// Constraints are the annotations that describe the values of a member or alias.
// A value that is not given is nil.
type Constraints struct {
	Default  Value
	Min, Max Value // @min, @max, @range
	Unit     string
}

// Notes are what is said about an element without changing its encoding.
type Notes struct {
	// Doc is the element's comment, or its @verbatim in language "comment",
	// without comment markers. Lines are separated by "\n".
	Doc         string
	Verbatim    []Verbatim
	Annotations []Annotation // those that the user declared
}

// Verbatim is an application of @verbatim.
type Verbatim struct {
	Language  string // "*" is any
	Placement string // BEFORE_DECLARATION, AFTER_DECLARATION, BEGIN_FILE, ...
	Text      string
}

// Annotation is an application of a user-declared annotation.
type Annotation struct {
	Name   string  // scoped
	Params []Param // in declaration order, with defaults filled in
}

// Param is an argument of an [Annotation].
type Param struct {
	Name  string
	Type  Type
	Value Value
}

// Value is the value of a constant or annotation. Which of the types below it
// has follows from the type it is a value of. There are no others, so that a switch over them is complete.
type Value interface{ isValue() }

type (
	// BoolValue is a value of a boolean.
	BoolValue bool
	// IntValue is a value of a signed integer or enum.
	IntValue int64
	// UintValue is a value of an unsigned integer, octet, character or bitmask.
	UintValue uint64
	// FloatValue is a value of a floating-point type.
	FloatValue float64
	// FixedValue is a value of a fixed-point type, in decimal: "-12.50".
	FixedValue string
	// StringValue is a value of a string or wstring.
	StringValue string
	// ListValue is a value of a sequence or of an array of one dimension.
	ListValue []Value
)

func (BoolValue) isValue()   {}
func (IntValue) isValue()    {}
func (UintValue) isValue()   {}
func (FloatValue) isValue()  {}
func (FixedValue) isValue()  {}
func (StringValue) isValue() {}
func (ListValue) isValue()   {}

// EffectiveConstraints returns the member's constraints, taking each that it
// does not give from the nearest alias that does.
func (m *Member) EffectiveConstraints() Constraints {
	c := m.Constraints
	for a, ok := m.Type.(*Alias); ok; a, ok = a.Target.(*Alias) {
		if c.Default == nil {
			c.Default = a.Default
		}
		if c.Min == nil {
			c.Min = a.Min
		}
		if c.Max == nil {
			c.Max = a.Max
		}
		if c.Unit == "" {
			c.Unit = a.Unit
		}
	}
	return c
}
