package constant

import (
	"errors"
	"fmt"
	"math/big"

	"github.com/zdds-go/zdds/idl/internal/source"
	"github.com/zdds-go/zdds/idl/internal/syntax"
	"github.com/zdds-go/zdds/xtypes"
)

// Evaluator evaluates the expressions of a unit.
type Evaluator struct {
	Unit   *syntax.Unit
	Report *source.Report
	// Lookup returns the value of a name, or reports why it has none.
	Lookup func(*syntax.Name) (Value, bool)
	// Target is the type that the result is for, if known. It decides what ~ means.
	Target xtypes.Type
}

// Eval returns the value of e, or reports why it has none.
func (ev *Evaluator) Eval(e *syntax.Expr) (Value, bool) {
	if e.Name != nil {
		return ev.Lookup(e.Name)
	}
	if e.Op == "" {
		v, err := Literal(e.Literals)
		return v, ev.check(e, err)
	}
	x, ok := ev.Eval(e.Operands[0])
	switch {
	case len(e.Operands) == 1:
		if ok {
			v, err := ev.unary(e.Op, x)
			return v, ev.check(e, err)
		}
	case e.Op == "?" || e.Op == "&&" || e.Op == "||":
		if ok {
			return ev.lazy(e, !x.IsZero())
		}
	default:
		if y, okY := ev.Eval(e.Operands[1]); ok && okY {
			v, err := binary(e.Op, x, y)
			return v, ev.check(e, err)
		}
	}
	return Value{}, false
}

func (ev *Evaluator) check(e *syntax.Expr, err error) bool {
	if err != nil {
		ev.Report.Errorf(ev.Unit.Pos(e.Pos), "%v", err)
	}
	return err == nil
}

// lazy finishes an operator that evaluates only the operands it needs.
func (ev *Evaluator) lazy(e *syntax.Expr, first bool) (Value, bool) {
	switch {
	case e.Op == "?" && first:
		return ev.Eval(e.Operands[1])
	case e.Op == "?":
		return ev.Eval(e.Operands[2])
	case first == (e.Op == "||"):
		return truth(first), true
	}
	v, ok := ev.Eval(e.Operands[1])
	return truth(!v.IsZero()), ok
}

// numeric returns v as an operand: an enumerator or character counts as its number.
func (v Value) numeric(op string) (Value, error) {
	switch v.Kind {
	case Enumerator, Char:
		return v.as(Int), nil
	case Bool, String:
		return v, fmt.Errorf("%s cannot be applied to %v", op, v)
	}
	return v, nil
}

func (ev *Evaluator) unary(op string, x Value) (Value, error) {
	x, err := x.numeric(op)
	switch {
	case err != nil || op == "+":
		return x, err
	case op == "!":
		return truth(x.IsZero()), nil
	case op == "-" && x.Kind == Float:
		return MakeFloat(-x.float), nil
	case op == "-":
		return binary(op, MakeInt(0), x)
	case x.Kind != Int:
		return x, fmt.Errorf("~ needs an integer, not %v", x)
	}
	if p, _ := xtypes.Holder(ev.Target); p.IsUnsigned() && x.number.Sign() >= 0 {
		bits := 8 * p.Size()
		if mask, ok := xtypes.Resolve(ev.Target).(*xtypes.Bitmask); ok {
			bits = int(mask.BitBound)
		}
		return binary("^", x, MakeUint(^uint64(0)>>(64-bits)))
	}
	return makeInteger(new(big.Int).Not(x.number.Num()))
}

func binary(op string, x, y Value) (Value, error) {
	x, errX := x.numeric(op)
	y, errY := y.numeric(op)
	switch {
	case errX != nil:
		return x, errX
	case errY != nil:
		return y, errY
	case (op == "/" || op == "%") && y.toFloat() == 0:
		return y, errors.New("division by zero")
	case x.Kind == Int && y.Kind == Int:
		v, err := integerOp(op, x.number.Num(), y.number.Num())
		v.bitPattern = op == "<<" || (op == "|" || op == "^" || op == "&") && (x.bitPattern || y.bitPattern)
		return v, err
	case x.Kind == Float || y.Kind == Float:
		return floatOp(op, x.toFloat(), y.toFloat())
	}
	return fixedOp(op, x.number, y.number)
}

var integerOps = map[string]func(z, x, y *big.Int) *big.Int{
	"+": (*big.Int).Add, "-": (*big.Int).Sub, "*": (*big.Int).Mul, "/": (*big.Int).Quo, "%": (*big.Int).Rem,
	"|": (*big.Int).Or, "^": (*big.Int).Xor, "&": (*big.Int).And,
}

// comparisons gives each operator's result for less, equal and greater.
var comparisons = map[string][3]bool{
	"<": {true, false, false}, "<=": {true, true, false}, "==": {false, true, false},
	"!=": {true, false, true}, ">=": {false, true, true}, ">": {false, false, true},
}

func integerOp(op string, x, y *big.Int) (Value, error) {
	if apply := integerOps[op]; apply != nil {
		return makeInteger(apply(new(big.Int), x, y))
	}
	if results, ok := comparisons[op]; ok {
		return truth(results[x.Cmp(y)+1]), nil
	}
	if !y.IsUint64() || y.Uint64() > 63 {
		return Value{}, fmt.Errorf("a shift is by 0 to 63 bits, not %v", y)
	}
	if op == "<<" {
		return makeInteger(new(big.Int).Lsh(x, uint(y.Uint64())))
	}
	return makeInteger(new(big.Int).Rsh(x, uint(y.Uint64())))
}

func floatOp(op string, x, y float64) (Value, error) {
	switch op {
	case "+":
		return makeFinite(x + y)
	case "-":
		return makeFinite(x - y)
	case "*":
		return makeFinite(x * y)
	case "/":
		return makeFinite(x / y)
	}
	return Value{}, fmt.Errorf("%s needs integers", op)
}

var fixedOps = map[string]func(z, x, y *big.Rat) *big.Rat{
	"+": (*big.Rat).Add, "-": (*big.Rat).Sub, "*": (*big.Rat).Mul, "/": (*big.Rat).Quo,
}

func fixedOp(op string, x, y *big.Rat) (Value, error) {
	if apply := fixedOps[op]; apply != nil {
		return makeFixed(apply(new(big.Rat), x, y))
	}
	return Value{}, fmt.Errorf("%s needs integers", op)
}
