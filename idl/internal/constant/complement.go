package constant

import (
	"fmt"
	"math/big"

	"github.com/zdds-go/zdds/xtypes"
)

// complement returns ~x as the negative number that it is at any width. Its
// leading ones are cut only when they must be, so that it can mask a value
// that is wider than the target: (0x1234 & ~0xff) >> 8 is an octet.
func complement(x Value) (Value, error) {
	if x.Kind != Int {
		return x, fmt.Errorf("~ needs an integer, not %v", x)
	}
	return makeInteger(new(big.Int).Not(x.number.Num()), true)
}

// width returns the bits of an integer type or bitmask, and else 0.
func width(t xtypes.Type) (bits int, unsigned bool) {
	if mask, ok := xtypes.Resolve(t).(*xtypes.Bitmask); ok {
		return int(mask.BitBound), true
	}
	if p, _ := xtypes.Holder(t); p.IsSigned() || p.IsUnsigned() {
		return 8 * p.Size(), p.IsUnsigned()
	}
	return 0, false
}

// cut drops the leading ones of a complement, at the first of widths that holds the rest.
func (v Value) cut(widths ...int) Value {
	for _, bits := range widths {
		if v.leadingOnes && v.significantBits() <= bits {
			unit := new(big.Int).Lsh(big.NewInt(1), uint(bits))
			return MakeUint(unit.Add(unit, v.number.Num()).Uint64())
		}
	}
	return v
}

// significantBits counts the bits of a negative integer, less its leading ones.
func (v Value) significantBits() int { return new(big.Int).Not(v.number.Num()).BitLen() }

// operand readies v for an operator that would bring its leading ones down.
func (v Value) operand(target xtypes.Type) Value {
	if bits, unsigned := width(target); unsigned {
		return v.cut(bits, max(bits, 32), 64)
	}
	return v
}

// result cuts a complement that target cannot hold as a negative number.
func (v Value) result(target xtypes.Type) Value {
	if bits, unsigned := width(target); v.leadingOnes && bits > 0 && (unsigned || v.significantBits() == bits) {
		return v.cut(bits)
	}
	return v
}
