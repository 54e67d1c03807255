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
	// Target is the type that the result is for, if known. It decides what ~ and / mean.
	Target xtypes.Type
}

// Eval returns the value of e, or reports why it has none.
func (ev *Evaluator) Eval(e *syntax.Expr) (Value, bool) {
	v, ok := ev.eval(e)
	if !ok {
		return Value{}, false
	}
	return v.result(ev.Target), true
}

func (ev *Evaluator) eval(e *syntax.Expr) (Value, bool) {
	if e.Name != nil {
		return ev.Lookup(e.Name)
	}
	if e.Op == "" {
		v, err := Literal(e.Literals)
		return v, ev.check(e, err)
	}
	operands, allOK := make([]Value, len(e.Operands)), true
	for i, operand := range e.Operands {
		v, ok := ev.eval(operand)
		operands[i], allOK = v, allOK && ok
	}
	if !allOK {
		return Value{}, false
	}
	v, err := ev.apply(e.Op, operands)
	return v, ev.check(e, err)
}

func (ev *Evaluator) check(e *syntax.Expr, err error) bool {
	if err != nil {
		ev.Report.Errorf(ev.Unit.Pos(e.Pos), "%v", err)
	}
	return err == nil
}

func (ev *Evaluator) apply(op string, operands []Value) (Value, error) {
	for i, v := range operands {
		switch v.Kind {
		case Enumerator, Char:
			operands[i] = v.as(Int)
		case Bool, String:
			return v, fmt.Errorf("%s cannot be applied to %v", op, v)
		}
	}
	switch x := operands[0]; {
	case len(operands) == 2:
		return ev.binary(op, x, operands[1])
	case op == "+":
		return x, nil
	case op == "~":
		return complement(x)
	case x.Kind == Float:
		return MakeFloat(-x.float), nil
	default:
		return ev.binary(op, MakeInt(0), x)
	}
}

func (ev *Evaluator) binary(op string, x, y Value) (Value, error) {
	if op == "/" || op == "%" || op == ">>" {
		x, y = x.operand(ev.Target), y.operand(ev.Target)
	}
	if (op == "/" || op == "%") && y.toFloat() == 0 {
		return y, errors.New("division by zero")
	}
	kind := max(x.Kind, y.Kind)
	if kind == Int && op == "/" && !new(big.Rat).Quo(x.number, y.number).IsInt() {
		kind = quotientKind(ev.Target)
	}
	switch kind {
	case Int:
		return integerOp(op, x, y)
	case Fixed:
		return fixedOp(op, x.number, y.number)
	}
	return floatOp(op, x.toFloat(), y.toFloat())
}

// quotientKind is what 1/2 is for a target: IDL gives each part of an expression the type of the whole.
func quotientKind(target xtypes.Type) Kind {
	switch t := xtypes.Resolve(target).(type) {
	case *xtypes.Fixed:
		return Fixed
	case xtypes.Primitive:
		if t.IsFloat() {
			return Float
		}
	}
	return Int
}

var integerOps = map[string]func(z, x, y *big.Int) *big.Int{
	"+": (*big.Int).Add, "-": (*big.Int).Sub, "*": (*big.Int).Mul, "/": (*big.Int).Quo, "%": (*big.Int).Rem,
	"|": (*big.Int).Or, "^": (*big.Int).Xor, "&": (*big.Int).And,
}

func integerOp(op string, x, y Value) (Value, error) {
	n := new(big.Int)
	switch by, ok := y.Uint64(); {
	case integerOps[op] != nil:
		integerOps[op](n, x.number.Num(), y.number.Num())
	case !ok || by > 63:
		return Value{}, fmt.Errorf("a shift is by 0 to 63 bits, not %v", y)
	case op == "<<":
		n.Lsh(x.number.Num(), uint(by))
	default:
		n.Rsh(x.number.Num(), uint(by))
	}
	v, err := makeInteger(n, x.leadingOnes || y.leadingOnes)
	v.bitPattern = op == "<<" || (op == "|" || op == "^" || op == "&") && (x.bitPattern || y.bitPattern)
	return v, err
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
