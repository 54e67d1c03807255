package cdr

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// EqualFloat reports whether a and b are equal or both NaN.
func EqualFloat[T ~float32 | ~float64](a, b T) bool { return a == b || a != a && b != b }

// OrZero returns p, or a new zero value if p is nil: what a nil @external member stands for.
func OrZero[T any](p *T) *T {
	if p == nil {
		return new(T)
	}
	return p
}

// A Flag is a named bit of a bitmask.
type Flag struct {
	Name     string
	Position uint8
}

// FormatFlags returns the names of the flags in mask, and then any other bits
// in hexadecimal, separated by "|".
func FormatFlags(mask uint64, flags []Flag) string {
	var names []string
	for _, f := range flags {
		if bit := uint64(1) << f.Position; mask&bit != 0 {
			names = append(names, f.Name)
			mask &^= bit
		}
	}
	if mask != 0 {
		names = append(names, "0x"+strconv.FormatUint(mask, 16))
	}
	if names == nil {
		return "0"
	}
	return strings.Join(names, "|")
}

// A Literal is a named value of an enum.
type Literal struct {
	Name  string
	Value int32
}

// Literals are those of one enum, in order of value.
type Literals []Literal

// Name returns the name of a value, or "".
func (ls Literals) Name(value int32) string {
	i, ok := slices.BinarySearchFunc(ls, value, func(l Literal, v int32) int { return cmp.Compare(l.Value, v) })
	if !ok {
		return ""
	}
	return ls[i].Name
}

// Lookup returns the value of a name.
func (ls Literals) Lookup(name string) (int32, bool) {
	i := slices.IndexFunc(ls, func(l Literal) bool { return l.Name == name })
	if i < 0 {
		return 0, false
	}
	return ls[i].Value, true
}

// Format returns the name of a value, or else the value as a conversion to the enum.
func (ls Literals) Format(enum string, value int32) string {
	if name := ls.Name(value); name != "" {
		return name
	}
	return enum + "(" + strconv.Itoa(int(value)) + ")"
}
