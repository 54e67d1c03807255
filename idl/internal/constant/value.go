// Package constant evaluates constant expressions and fits their values to types.
package constant

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/zdds-go/zdds/xtypes"
)

// Kind is the category of a value.
type Kind uint8

// The kinds of value. Numbers are ordered so that the greater kind holds both.
const (
	Int Kind = iota + 1
	Fixed
	Float
	Bool
	Char
	String
	Enumerator
)

// Value is the value of an expression, before it is fitted to a type.
type Value struct {
	Kind Kind

	number *big.Rat // of all kinds but Float and String
	float  float64
	text   string
	enum   *xtypes.Enum
	// bitPattern is set on what was written in hex or shifted, which may fill a sign bit.
	bitPattern bool
	// leadingOnes is set on a negative integer that comes of ~. See [complement].
	leadingOnes bool
}

// MakeInt returns an integer.
func MakeInt(n int64) Value { return Value{Kind: Int, number: new(big.Rat).SetInt64(n)} }

// MakeUint returns an integer.
func MakeUint(n uint64) Value { return Value{Kind: Int, number: new(big.Rat).SetUint64(n)} }

// AsBitPattern returns v as if it were written in hex, so that it may fill a sign bit.
func (v Value) AsBitPattern() Value {
	v.bitPattern = true
	return v
}

// MakeFloat returns a floating-point number.
func MakeFloat(f float64) Value { return Value{Kind: Float, float: f} }

// MakeString returns a string.
func MakeString(s string) Value { return Value{Kind: String, text: s} }

// MakeBool returns a boolean.
func MakeBool(b bool) Value {
	if b {
		return MakeInt(1).as(Bool)
	}
	return MakeInt(0).as(Bool)
}

func (v Value) as(kind Kind) Value {
	v.Kind = kind
	return v
}

// Of returns the value that a constant of type t has in expressions.
func Of(t xtypes.Type, value xtypes.Value) Value {
	t = xtypes.Resolve(t)
	switch value := value.(type) {
	case xtypes.BoolValue:
		return MakeBool(bool(value))
	case xtypes.IntValue:
		v := MakeInt(int64(value))
		if enum, ok := t.(*xtypes.Enum); ok {
			v.Kind, v.enum = Enumerator, enum
		}
		return v
	case xtypes.UintValue:
		if p, ok := t.(xtypes.Primitive); ok && p.IsChar() {
			return MakeUint(uint64(value)).as(Char)
		}
		return MakeUint(uint64(value))
	case xtypes.FloatValue:
		return MakeFloat(float64(value))
	case xtypes.FixedValue:
		number, _ := new(big.Rat).SetString(string(value))
		return Value{Kind: Fixed, number: number}
	case xtypes.StringValue:
		return MakeString(string(value))
	}
	return Value{}
}

// Int64 returns the value of an integer or enumerator that fits.
func (v Value) Int64() (int64, bool) {
	if v.Kind != Int && v.Kind != Enumerator || !v.number.Num().IsInt64() {
		return 0, false
	}
	return v.number.Num().Int64(), true
}

// Uint64 returns the value of an integer or character that is not negative.
func (v Value) Uint64() (uint64, bool) {
	if v.Kind != Int && v.Kind != Char || !v.number.Num().IsUint64() {
		return 0, false
	}
	return v.number.Num().Uint64(), true
}

// String describes v for a message.
func (v Value) String() string {
	switch v.Kind {
	case Int:
		return v.number.RatString()
	case Fixed:
		scale, _ := v.number.FloatPrec()
		return v.number.FloatString(scale) + "d"
	case Bool:
		return "a boolean"
	case Char:
		return "the character " + strconv.QuoteRune(rune(v.number.Num().Int64()))
	case String:
		return fmt.Sprintf("the string %.40q", v.text)
	case Enumerator:
		return "an enumerator of " + v.enum.Name
	}
	text := strconv.FormatFloat(v.float, 'g', -1, 64)
	if strings.Trim(text, "-0123456789") == "" {
		return text + ".0"
	}
	return text
}

func (v Value) toFloat() float64 {
	if v.Kind == Float {
		return v.float
	}
	f, _ := v.number.Float64()
	return f
}

// Less reports whether a is less than b, two numbers of one type. It is false if either is nil.
func Less(a, b xtypes.Value) bool {
	x, y := Of(nil, a), Of(nil, b)
	if x.number != nil && y.number != nil {
		return x.number.Cmp(y.number) < 0
	}
	return x.Kind == Float && y.Kind == Float && x.float < y.float
}

func makeInteger(n *big.Int, ofComplement bool) (Value, error) {
	v := Value{Kind: Int, number: new(big.Rat).SetInt(n), leadingOnes: ofComplement && n.Sign() < 0}
	if n.IsInt64() || n.IsUint64() || v.leadingOnes && v.significantBits() <= 64 {
		return v, nil
	}
	return Value{}, errors.New("the value does not fit 64 bits")
}

func makeFinite(f float64) (Value, error) {
	if math.IsInf(f, 0) {
		return Value{}, errors.New("the value is too large for a double")
	}
	return MakeFloat(f), nil
}

// MaxFixedDigits is the most digits that a fixed-point number has.
const MaxFixedDigits = 31

// makeFixed drops the fractional digits beyond those that a fixed-point number has.
func makeFixed(r *big.Rat) (Value, error) {
	whole := wholeDigits(r)
	if whole > MaxFixedDigits {
		return Value{}, fmt.Errorf("the value has more than %d digits", MaxFixedDigits)
	}
	return Value{Kind: Fixed, number: truncate(r, MaxFixedDigits-whole)}, nil
}

func wholeDigits(r *big.Rat) int {
	whole := new(big.Int).Quo(r.Num(), r.Denom())
	if whole.Sign() == 0 {
		return 0
	}
	return len(whole.Abs(whole).String())
}

func truncate(r *big.Rat, scale int) *big.Rat {
	unit := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil)
	n := new(big.Int).Mul(r.Num(), unit)
	return new(big.Rat).SetFrac(n.Quo(n, r.Denom()), unit)
}
