// Package builtin is the data of the built-in topics: what participants tell each other
// about themselves, their endpoints and their liveliness.
//
// Each kind of data lists its parameters once, in a table that serves both to read and
// to write them. Nothing that is read aliases the input.
package builtin

import (
	"errors"
	"fmt"
	"slices"

	"github.com/zdds-go/zdds/runtime/internal/wire"
)

var (
	// ErrTooLarge reports a value that does not fit a parameter.
	ErrTooLarge = errors.New("too large to announce")
	// ErrUnintelligible reports an unknown parameter that must be understood.
	ErrUnintelligible = errors.New("unknown must-understand parameter")
)

// parameter is a row of a table.
type parameter struct {
	id   wire.ParameterID
	name string
	// copies is how many to write. Any number may be read.
	copies int
	// value moves one value between the codec and the field that the row stands for.
	value func(*codec)
}

func (p parameter) writtenIf(condition bool) parameter {
	p.copies *= when(condition)
	return p
}

const (
	never  = 0
	always = 1
)

func when(condition bool) int {
	if condition {
		return always
	}
	return never
}

func appendList(b []byte, order wire.ByteOrder, table []parameter, security []wire.Parameter) ([]byte, error) {
	const usualSize = 512
	b = slices.Grow(b, usualSize)
	c := codec{order: order, writing: true, data: make([]byte, 0, usualSize/4)}
	for _, row := range table {
		for c.index = 0; c.index < row.copies; c.index++ {
			c.data = c.data[:0]
			row.value(&c)
			if len(c.data) > wire.MaxParameterSize {
				return nil, tooLarge(row.name, len(c.data))
			}
			b = wire.Parameter{ID: row.id, Value: c.data}.Append(b, order)
		}
	}
	for _, p := range security {
		if len(p.Value) > wire.MaxParameterSize {
			return nil, tooLarge("a security parameter", len(p.Value))
		}
		b = p.Append(b, order)
	}
	return wire.Parameter{ID: wire.PIDSentinel}.Append(b, order), nil
}

func tooLarge(name string, size int) error {
	return fmt.Errorf("%w: %s takes %d bytes, and the limit is %d", ErrTooLarge, name, size, wire.MaxParameterSize)
}

// parseList reads the parameters that table knows, and returns those of security.
func parseList(list []byte, order wire.ByteOrder, table []parameter) (security []wire.Parameter, err error) {
	var c codec
	for {
		var p wire.Parameter
		list, err = p.Parse(list, order)
		if err != nil {
			return nil, fmt.Errorf("%w: truncated parameter list", err)
		}
		row := slices.IndexFunc(table, func(row parameter) bool { return row.id == p.ID })
		switch {
		case p.ID == wire.PIDSentinel:
			return security, nil
		case row >= 0:
			c = codec{order: order, data: p.Value}
			table[row].value(&c)
			if c.failed {
				return nil, fmt.Errorf("%w: bad %s", wire.ErrMalformed, table[row].name)
			}
		case firstSecurityID <= p.ID && p.ID <= lastSecurityID:
			security = append(security, wire.Parameter{ID: p.ID, Value: slices.Clone(p.Value)})
		case p.ID.MustUnderstand() && !p.ID.IsVendor():
			return nil, fmt.Errorf("%w 0x%04x", ErrUnintelligible, uint16(p.ID))
		}
	}
}

// A payload's header says that a parameter list follows, and in which byte order.
const (
	headerSize       = 4
	bigEndianList    = 2
	littleEndianList = 3
)

func appendHeader(b []byte, order wire.ByteOrder) []byte {
	if order == wire.BigEndian {
		return append(b, 0, bigEndianList, 0, 0)
	}
	return append(b, 0, littleEndianList, 0, 0)
}

func parseHeader(payload []byte) (list []byte, order wire.ByteOrder, err error) {
	if len(payload) < headerSize || payload[0] != 0 || payload[1] != bigEndianList && payload[1] != littleEndianList {
		return nil, order, fmt.Errorf("%w: the payload is not a parameter list", wire.ErrMalformed)
	}
	return payload[headerSize:], payload[1] == bigEndianList, nil
}
