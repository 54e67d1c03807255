package builtin

import (
	"bytes"
	"time"

	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// codec reads or writes one parameter's value in CDR. Its methods take a pointer,
// which they store through only when reading.
type codec struct {
	order   wire.ByteOrder
	writing bool
	index   int // which copy of a repeated parameter is being written
	data    []byte
	offset  int // of the next byte to read
	failed  bool
}

// next returns the next n bytes of input, or fails and returns zeros. n is at most a locator's size.
func (c *codec) next(n int) []byte {
	if n > c.remaining() {
		c.failed = true
		return make([]byte, n)
	}
	c.offset += n
	return c.data[c.offset-n : c.offset]
}

func (c *codec) remaining() int { return max(len(c.data)-c.offset, 0) }

func (c *codec) require(valid bool) { c.failed = c.failed || !valid }

func (c *codec) fixed(v []byte) {
	if c.writing {
		c.data = append(c.data, v...)
	} else {
		copy(v, c.next(len(v)))
	}
}

func (c *codec) uint16(v *uint16) {
	if c.writing {
		c.data = c.order.AppendUint16(c.data, *v)
	} else {
		*v = c.order.Uint16(c.next(2))
	}
}

// word moves a 32-bit integer.
func word[T ~uint8 | ~int32 | ~uint32](c *codec, v *T) {
	if c.writing {
		c.data = append(c.data, make([]byte, -len(c.data)&3)...)
		c.data = c.order.AppendUint32(c.data, uint32(*v))
	} else {
		c.offset = wire.Pad4(c.offset)
		*v = T(c.order.Uint32(c.next(4)))
	}
}

// enum moves a kind whose constants have the wire's values, up to last.
func enum[T ~uint8](c *codec, v *T, last T) {
	n := uint32(*v)
	word(c, &n)
	c.require(n <= uint32(last))
	store(c, v, T(n))
}

func store[T any](c *codec, field *T, value T) {
	if !c.writing {
		*field = value
	}
}

// flag moves a boolean, which is true on the wire when *v equals sense.
func (c *codec) flag(v *bool, sense bool) {
	var b [1]byte
	if *v == sense {
		b[0] = 1
	}
	c.fixed(b[:])
	store(c, v, (b[0] != 0) == sense)
}

// count moves the length of a sequence, and checks it against the input that is left.
func (c *codec) count(n, elementSize int) int {
	claimed := uint32(n)
	word(c, &claimed)
	if !c.writing && claimed > uint32(c.remaining()/elementSize) {
		c.failed = true
		return 0
	}
	return int(claimed)
}

func sequence[T any](c *codec, v *[]T, elementSize int, element func(*codec, *T)) {
	n := c.count(len(*v), elementSize)
	if !c.writing {
		*v = append([]T(nil), make([]T, n)...)
	}
	for i := range *v {
		element(c, &(*v)[i])
	}
}

func (c *codec) octets(v *[]byte) {
	n := c.count(len(*v), 1)
	if !c.writing {
		*v = append([]byte(nil), c.next(n)...)
		return
	}
	c.fixed(*v)
}

// raw moves a whole value, uninterpreted.
func (c *codec) raw(v *[]byte) {
	if !c.writing {
		*v = append([]byte(nil), c.data...)
		return
	}
	c.fixed(*v)
}

func (c *codec) string(v *string) {
	n := c.count(len(*v)+1, 1)
	if c.writing {
		c.data = append(append(c.data, *v...), 0)
		return
	}
	text, _, terminated := bytes.Cut(c.next(n), []byte{0})
	c.require(terminated || n == 0)
	*v = string(text)
}

func (c *codec) duration(v *time.Duration) {
	if c.writing {
		c.data = c.order.AppendDuration(c.data, *v)
		return
	}
	*v = c.order.Duration(c.next(8))
	c.require(*v >= 0)
}

// period moves a duration whose zero stands for infinity. A true zero becomes a nanosecond.
func (c *codec) period(v *time.Duration) {
	d := *v
	if d == 0 {
		d = wire.Infinite
	}
	c.duration(&d)
	if d == wire.Infinite {
		store(c, v, 0)
	} else {
		store(c, v, max(d, 1))
	}
}

func (c *codec) guid(v *wire.GUID) {
	b := v.Bytes()
	c.fixed(b[:])
	store(c, v, wire.GUIDFrom(b))
}

// identitySize is that of a GUID and a sequence number.
const identitySize = 24

func (c *codec) identity(v *wire.SampleIdentity) {
	high, low := int32(v.Seq>>32), uint32(v.Seq)
	c.guid(&v.Writer)
	word(c, &high)
	word(c, &low)
	seq := wire.SequenceNumber(high)<<32 | wire.SequenceNumber(low)
	c.require(seq > 0 && seq <= wire.MaxSequenceNumber)
	store(c, &v.Seq, seq)
}

func locators(id wire.ParameterID, v *[]wire.Locator) parameter {
	return parameter{id, "locator", len(*v), func(c *codec) {
		if c.writing {
			c.data = c.order.AppendLocator(c.data, (*v)[c.index])
		} else {
			*v = append(*v, c.order.Locator(c.next(wire.LocatorSize)))
		}
	}}
}

func octets(id wire.ParameterID, name string, v *[]byte) parameter {
	return parameter{id, name, when(len(*v) > 0), func(c *codec) { c.octets(v) }}
}

func text(id wire.ParameterID, name string, v *string) parameter {
	return parameter{id, name, when(*v != ""), func(c *codec) { c.string(v) }}
}

func period(id wire.ParameterID, name string, v *time.Duration) parameter {
	return parameter{id, name, when(*v != 0), func(c *codec) { c.period(v) }}
}

func duration(id wire.ParameterID, name string, v *time.Duration) parameter {
	return parameter{id, name, when(*v != 0), func(c *codec) { c.duration(v) }}
}
