// Package enumtext reads back what the String method of a small enumeration gives.
package enumtext

import "fmt"

// Enum is an enumeration whose values print as their names.
type Enum interface {
	~uint8
	fmt.Stringer
}

// Unmarshal sets *e to the lowest value that prints as text.
func Unmarshal[E Enum](e *E, text []byte) error {
	for value := range 256 {
		if E(value).String() == string(text) {
			*e = E(value)
			return nil
		}
	}
	return fmt.Errorf("%q is not a %T", text, *e)
}
