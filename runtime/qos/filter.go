package qos

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"
)

// Filter selects the values that a reader gets, in the SQL of DDS 1.4, annex B. The zero Filter
// selects all. docs/filters.md describes the language.
type Filter struct {
	// Expression is a condition on the type's members, such as "speed > %0 AND zone = 'north'".
	Expression string
	// Parameters are the literals that %0 to %99 stand for. A string has its quotes.
	Parameters []string `json:",omitempty"`
}

// Where returns a filter whose parameters are Go values: booleans, numbers, enums, strings, and
// slices or arrays of bytes. A string is quoted, so it can never change the expression's meaning.
// A reader refuses a parameter of any other type.
func Where(expression string, parameters ...any) Filter {
	f := Filter{Expression: expression}
	for _, p := range parameters {
		f.Parameters = append(f.Parameters, literal(p))
	}
	return f
}

func literal(parameter any) string {
	switch v := reflect.ValueOf(parameter); {
	case v.Kind() == reflect.Bool:
		return strings.ToUpper(strconv.FormatBool(v.Bool()))
	case v.Kind() == reflect.String:
		return "'" + strings.ReplaceAll(v.String(), "'", "''") + "'"
	case v.CanInt():
		return strconv.FormatInt(v.Int(), 10)
	case v.CanUint():
		return strconv.FormatUint(v.Uint(), 10)
	case v.CanFloat():
		return strconv.FormatFloat(v.Float(), 'g', -1, v.Type().Bits())
	case (v.Kind() == reflect.Slice || v.Kind() == reflect.Array) && v.Type().Elem().Kind() == reflect.Uint8:
		octets := make([]byte, v.Len())
		for i := range octets {
			octets[i] = byte(v.Index(i).Uint())
		}
		return fmt.Sprintf("&hex(% x)", octets)
	}
	return fmt.Sprintf("(a Go %T)", parameter)
}

// A FilterError is a mistake in a [Filter]. It wraps [ErrInconsistent].
type FilterError struct {
	Expression string
	// Position is where in Expression the mistake lies, in characters from 1.
	Position int
	Problem  string
}

func (e *FilterError) Error() string {
	return fmt.Sprintf("filter %.200q, at position %d: %s", e.Expression, e.Position, e.Problem)
}

// Unwrap returns [ErrInconsistent].
func (e *FilterError) Unwrap() error { return ErrInconsistent }
