package ros2

import (
	"fmt"

	"github.com/zdds-go/zdds/xtypes/cdr"
)

// A part is what an action's own messages hold after their first member.
type part interface {
	cdr.Message
	EncodeCDR(*cdr.Encoder)
	DecodeCDR(*cdr.Decoder)
}

// A carrier is one of the five messages that rosidl derives from an action. With one codec for all
// actions, generated and dynamic types take the same path.
type carrier struct {
	typ *cdr.Type
	// It starts with the goal's id, or in a response with one byte: the goal's status, or whether it was accepted.
	isResponse bool
	id         GoalID
	code       int8
	body       part // nil in a request for a result
}

func (c *carrier) CDRType() *cdr.Type { return c.typ }

func (c *carrier) SizeCDR(f cdr.Format) int {
	if c.body == nil {
		return len(c.id)
	}
	return len(c.id) + c.body.SizeCDR(f) // the id's size covers a byte and any change of alignment
}

func (c *carrier) MarshalCDR(dst []byte, m cdr.Mode) ([]byte, error) {
	var e cdr.Encoder
	e.Begin(dst, m, c.typ)
	switch {
	case m.KeyOnly():
		return e.Finish()
	case c.isResponse:
		e.Int8(c.code)
	default:
		cdr.WriteArray(&e, c.id[:])
	}
	if c.body != nil {
		c.body.EncodeCDR(&e)
	}
	return e.Finish()
}

func (c *carrier) UnmarshalCDR(payload []byte, m cdr.Mode) error {
	if m.KeyOnly() {
		return nil
	}
	var d cdr.Decoder
	d.Begin(payload, m, c.typ)
	if c.isResponse {
		c.code = d.Int8()
	} else {
		cdr.ReadArray(&d, c.id[:])
	}
	if c.body != nil {
		c.body.DecodeCDR(&d)
	}
	return d.Finish()
}

// checkPart refuses a dynamic value of another type, or of none.
func checkPart(p part, want *cdr.Type) error {
	if got := p.CDRType().Name; got != want.Name {
		return fmt.Errorf("%w: it is %s, not %s", cdr.ErrValue, got, want.Name)
	}
	return nil
}

func copyPart(into, from part) error {
	payload, err := cdr.Marshal(from, cdr.XCDR1)
	if err != nil {
		return err
	}
	return cdr.Unmarshal(payload, into)
}

// partOf keeps a nil pointer from becoming a part that is not nil.
func partOf[T any, M ActionMessage[T]](v *T) part {
	if v == nil {
		return nil
	}
	return M(v)
}
