package typeobject

import (
	"cmp"
	"math"

	"github.com/zdds-go/zdds/xtypes"
	"github.com/zdds-go/zdds/xtypes/typeobject/internal/xt"
)

// constant returns the @min or @max of a member of type t, or nil if it has none
// or t is no integer, float or double.
func constant(t xtypes.Type, v xtypes.Value) *xt.Constant {
	p, _ := xtypes.Resolve(t).(xtypes.Primitive)
	if v == nil || !isNumber(p) {
		return nil
	}
	var bits uint64
	switch v := v.(type) {
	case xtypes.IntValue:
		bits = uint64(v)
	case xtypes.UintValue:
		bits = uint64(v)
	case xtypes.FloatValue:
		bits = math.Float64bits(float64(v))
		if p == xtypes.Float32 {
			bits = uint64(math.Float32bits(float32(v)))
		}
	}
	var c xt.Constant
	switch p.Size() {
	case 1:
		c.SetBits8(uint8(bits))
	case 2:
		c.SetBits16(uint16(bits))
	case 4:
		c.SetBits32(uint32(bits))
	default:
		c.SetBits64(bits)
	}
	c.SetDiscriminator(xt.Kind(p))
	return &c
}

func isNumber(p xtypes.Primitive) bool {
	return p.IsInteger() || p == xtypes.Float32 || p == xtypes.Float64
}

// value is the reverse of constant. It drops a constant that is not of the member's type t.
func value(t xtypes.Type, c *xt.Constant) xtypes.Value {
	p, _ := xtypes.Resolve(t).(xtypes.Primitive)
	if c == nil || !isNumber(p) || c.Discriminator() != xt.Kind(p) {
		return nil
	}
	bits8, _ := c.Bits8()
	bits16, _ := c.Bits16()
	bits32, _ := c.Bits32()
	bits, _ := c.Bits64()
	bits |= uint64(bits8) | uint64(bits16) | uint64(bits32)
	switch {
	case p == xtypes.Float32:
		return xtypes.FloatValue(math.Float32frombits(bits32))
	case p == xtypes.Float64:
		return xtypes.FloatValue(math.Float64frombits(bits))
	case p.IsSigned():
		return xtypes.IntValue(signExtend(int64(bits), p))
	}
	return xtypes.UintValue(bits)
}

// limits drops a minimum and maximum that contradict each other.
func limits(low, high xtypes.Value) (xtypes.Value, xtypes.Value) {
	if exceeds[xtypes.IntValue](low, high) || exceeds[xtypes.UintValue](low, high) || exceeds[xtypes.FloatValue](low, high) {
		return nil, nil
	}
	return low, high
}

func exceeds[T cmp.Ordered](x, y xtypes.Value) bool {
	a, okA := x.(T)
	b, okB := y.(T)
	return okA && okB && a > b
}

func signExtend(bits int64, p xtypes.Primitive) int64 {
	spare := 64 - 8*p.Size()
	return bits << spare >> spare
}

// widenLabel returns the model's form of a case label, which an object has as 32 signed bits.
func widenLabel(discriminator xtypes.Type, label int32) int64 {
	holder, _ := xtypes.Holder(discriminator)
	switch {
	case xtypes.Resolve(discriminator).Kind() == xtypes.KindEnum || holder.Size() >= 8:
		return int64(label)
	case holder == xtypes.Bool:
		return int64(min(uint32(label), 1))
	case holder.IsSigned():
		return signExtend(int64(label), holder)
	}
	return int64(label) & (1<<(8*holder.Size()) - 1)
}
