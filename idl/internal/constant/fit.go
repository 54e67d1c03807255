package constant

import (
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/zdds-go/zdds/xtypes"
)

// Fit returns v as a value of type t. With both a value and an error, the error
// is a warning: IDL refuses the value, but vendors' files depend on it.
func Fit(v Value, t xtypes.Type) (xtypes.Value, error) {
	switch to := xtypes.Resolve(t).(type) {
	case xtypes.Primitive:
		return fitPrimitive(v, to)
	case *xtypes.String:
		if v.Kind == String {
			return fitString(v, to)
		}
	case *xtypes.Fixed:
		return fitFixed(v, to)
	case *xtypes.Enum:
		n, ok := v.Int64()
		is32Bits := ok && n >= math.MinInt32 && n <= math.MaxUint32
		if v.Kind == Enumerator && v.enum == to || v.Kind == Int && is32Bits && to.Literal(int32(n)) != nil {
			return xtypes.IntValue(int32(n)), nil
		}
	case *xtypes.Bitmask:
		if v.Kind == Int && v.number.Sign() >= 0 && v.number.Num().BitLen() <= int(to.BitBound) {
			return xtypes.UintValue(v.number.Num().Uint64()), nil
		}
	}
	return nil, mismatch(v, t)
}

func mismatch(v Value, t xtypes.Type) error { return fmt.Errorf("%v is not a value of type %v", v, t) }

func fitPrimitive(v Value, p xtypes.Primitive) (xtypes.Value, error) {
	switch {
	case p == xtypes.Bool:
		if n, ok := v.Int64(); v.Kind == Bool || v.Kind == Int && ok && (n == 0 || n == 1) {
			return xtypes.BoolValue(v.number.Sign() != 0), nil
		}
	case p.IsFloat():
		if v.Kind > Float {
			break
		}
		f := v.toFloat()
		if p == xtypes.Float32 && !math.IsInf(f, 0) && math.IsInf(float64(float32(f)), 0) {
			return nil, fmt.Errorf("%v is out of range for float", v)
		}
		return xtypes.FloatValue(f), nil
	case v.Kind == Int || v.Kind == Enumerator || v.Kind == Char && (p.IsChar() || p.Size() == 1):
		return fitInteger(v, p)
	}
	return nil, mismatch(v, p)
}

func fitInteger(v Value, p xtypes.Primitive) (xtypes.Value, error) {
	n, spare := v.number.Num(), 64-8*p.Size()
	most := ^uint64(0) >> spare
	fitsUnsigned := n.IsUint64() && n.Uint64() <= most
	if !p.IsSigned() {
		if fitsUnsigned {
			return xtypes.UintValue(n.Uint64()), nil
		}
		return nil, fmt.Errorf("%v is out of range for %v (0 to %d)", v, p, most)
	}
	if n.IsInt64() && n.Int64()<<spare>>spare == n.Int64() {
		return xtypes.IntValue(n.Int64()), nil
	}
	if fitsUnsigned && v.bitPattern {
		wrapped := int64(n.Uint64()) << spare >> spare
		return xtypes.IntValue(wrapped), fmt.Errorf("%#x sets the sign bit of %v, so it is %d", n, p, wrapped)
	}
	return nil, fmt.Errorf("%v is out of range for %v (%d to %d)", v, p, -int64(most/2)-1, most/2)
}

func fitString(v Value, t *xtypes.String) (xtypes.Value, error) {
	length := len(v.text)
	if t.Wide {
		if !utf8.ValidString(v.text) {
			return nil, fmt.Errorf(`%v has escapes for bytes; write L"..." for characters`, v)
		}
		length = len(utf16.Encode([]rune(v.text)))
	}
	if t.Bound != 0 && uint64(length) > uint64(t.Bound) {
		return nil, fmt.Errorf("%v is longer than %v allows", v, t)
	}
	if strings.ContainsRune(v.text, 0) {
		return xtypes.StringValue(v.text), fmt.Errorf("%v holds a NUL, which IDL allows in no string", v)
	}
	return xtypes.StringValue(v.text), nil
}

// decimal returns a number as its shortest decimal.
func (v Value) decimal() (*big.Rat, bool) {
	if v.Kind == Float {
		return new(big.Rat).SetString(strconv.FormatFloat(v.float, 'g', -1, 64))
	}
	return v.number, v.Kind == Int || v.Kind == Fixed
}

func fitFixed(v Value, t *xtypes.Fixed) (xtypes.Value, error) {
	r, ok := v.decimal()
	if !ok {
		return nil, mismatch(v, t)
	}
	value := xtypes.FixedValue(truncate(r, int(t.Scale)).FloatString(int(t.Scale)))
	if wholeDigits(r) > int(t.Digits-t.Scale) {
		return value, fmt.Errorf("%v has more digits than %v holds", v, t)
	}
	return value, nil
}

// FixedType returns the smallest fixed-point type that holds v.
func FixedType(v Value) *xtypes.Fixed {
	r, ok := v.decimal()
	if !ok {
		return &xtypes.Fixed{Digits: MaxFixedDigits}
	}
	whole := min(wholeDigits(r), MaxFixedDigits)
	scale, _ := r.FloatPrec()
	scale = min(scale, MaxFixedDigits-whole)
	return &xtypes.Fixed{Digits: uint8(max(1, whole+scale)), Scale: uint8(scale)}
}

// NaturalType returns a type that holds v.
func NaturalType(v Value) xtypes.Type {
	switch v.Kind {
	case Int:
		if _, signed := v.Int64(); signed {
			return xtypes.Int64
		}
		return xtypes.Uint64
	case Bool:
		return xtypes.Bool
	case Char:
		return xtypes.Char16
	case String:
		return &xtypes.String{}
	case Enumerator:
		return v.enum
	}
	return xtypes.Float64
}
