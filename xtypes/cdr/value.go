package cdr

import (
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
