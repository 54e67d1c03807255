package preprocess

import (
	"cmp"
	"strings"

	"github.com/zdds-go/zdds/idl/internal/constant"
	"github.com/zdds-go/zdds/idl/internal/source"
	"github.com/zdds-go/zdds/idl/internal/syntax"
)

// integer is a value in an #if. Unlike IDL's constants it follows C: it has 64
// bits and wraps, and one unsigned operand makes an operation unsigned.
type integer struct {
	bits     uint64
	unsigned bool
}

func truth(b bool) integer {
	if b {
		return integer{bits: 1}
	}
	return integer{}
}

// calculator evaluates the expression of an #if.
type calculator struct {
	unit   *syntax.Unit
	report *source.Report
	failed bool
}

func (c *calculator) fail(e *syntax.Expr, format string, args ...any) integer {
	if !c.failed {
		c.report.Errorf(c.unit.Pos(e.Pos), format, args...)
	}
	c.failed = true
	return integer{}
}

// eval returns the value of e. Of an operand that is not needed, only the type counts.
func (c *calculator) eval(e *syntax.Expr, needed bool) integer {
	if e.Name != nil {
		// A name that is no macro is 0, but for C++'s true.
		return truth(e.Name.Word() == "true")
	}
	if e.Op == "" {
		return c.literal(e)
	}
	x := c.eval(e.Operands[0], needed)
	switch holds := x.bits != 0; {
	case len(e.Operands) == 1:
		return x.unary(e.Op)
	case e.Op == "&&":
		return truth(c.eval(e.Operands[1], needed && holds).bits != 0 && holds)
	case e.Op == "||":
		return truth(c.eval(e.Operands[1], needed && !holds).bits != 0 || holds)
	case e.Op == "?":
		yes, no := c.eval(e.Operands[1], needed && holds), c.eval(e.Operands[2], needed && !holds)
		if !holds {
			yes.bits = no.bits
		}
		return integer{yes.bits, yes.unsigned || no.unsigned}
	}
	y := c.eval(e.Operands[1], needed)
	switch {
	case e.Op == "<<" || e.Op == ">>":
		if needed && y.bits > 63 {
			return c.fail(e.Operands[1], "a shift is by 0 to 63 bits")
		}
		y.unsigned = false
	case (e.Op == "/" || e.Op == "%") && y.bits == 0:
		if needed {
			return c.fail(e, "division by zero")
		}
		y.bits = 1
	}
	return x.binary(e.Op, y)
}

func (c *calculator) literal(e *syntax.Expr) integer {
	v, err := constant.Literal(e.Literals)
	if err != nil {
		return c.fail(e, "%v", err)
	}
	bits, ok := v.Uint64()
	if !ok {
		return c.fail(e, "a condition takes integers, not %v", v)
	}
	return integer{bits, int64(bits) < 0 || v.Kind == constant.Int && strings.ContainsAny(e.Literals[0], "uU")}
}

func (x integer) unary(op string) integer {
	switch op {
	case "!":
		return truth(x.bits == 0)
	case "-":
		x.bits = -x.bits
	case "~":
		x.bits = ^x.bits
	}
	return x
}

// comparisons gives each operator's result for less, equal and greater.
var comparisons = map[string][3]bool{
	"<": {true, false, false}, "<=": {true, true, false}, "==": {false, true, false},
	"!=": {true, false, true}, ">=": {false, true, true}, ">": {false, false, true},
}

func (x integer) binary(op string, y integer) integer {
	unsigned := x.unsigned || y.unsigned
	if unsigned {
		return apply(op, x.bits, y.bits, unsigned)
	}
	return apply(op, int64(x.bits), int64(y.bits), unsigned)
}

func apply[T int64 | uint64](op string, x, y T, unsigned bool) integer {
	switch op {
	case "+":
		x += y
	case "-":
		x -= y
	case "*":
		x *= y
	case "/":
		x /= y
	case "%":
		x %= y
	case "&":
		x &= y
	case "|":
		x |= y
	case "^":
		x ^= y
	case "<<":
		x <<= uint64(y)
	case ">>":
		x >>= uint64(y)
	default:
		return truth(comparisons[op][cmp.Compare(x, y)+1])
	}
	return integer{uint64(x), unsigned}
}
