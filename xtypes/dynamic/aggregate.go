package dynamic

import (
	"github.com/zdds-go/zdds/xtypes"
	"github.com/zdds-go/zdds/xtypes/cdr"
)

// An aggregate is what structs and unions have in common.
type aggregate struct {
	extensibility xtypes.Extensibility
	recursive     bool
}

// begin starts writing a value. If it may go on, end must follow.
func (a aggregate) begin(e *encoder) (mark cdr.Mark, ok bool) {
	if a.recursive && !e.Enter() {
		return mark, false
	}
	switch a.extensibility {
	case xtypes.Appendable:
		mark = e.BeginAppendable()
	case xtypes.Mutable:
		mark = e.BeginMutable()
	}
	return mark, true
}

func (a aggregate) end(e *encoder, mark cdr.Mark) {
	if a.extensibility == xtypes.Mutable {
		e.EndMutable(mark)
	} else {
		e.End(mark)
	}
	if a.recursive {
		e.Leave()
	}
}

// beginOrdered starts reading a value whose members come in order.
func (a aggregate) beginOrdered(d *decoder) cdr.Frame {
	if a.extensibility == xtypes.Appendable {
		return d.BeginAppendable()
	}
	return cdr.Frame{}
}

// unframed reports whether a value is its members and nothing else, with no depth to count.
func (a aggregate) unframed() bool { return a.extensibility == xtypes.Final && !a.recursive }
