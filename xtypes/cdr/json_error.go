package cdr

import (
	"fmt"
	"strconv"
)

// A JSONError says why a text is not the JSON form of a value.
type JSONError struct {
	// Path leads to the value at fault, as in "route[2].speed". It is empty for the whole.
	Path    string
	Problem string
	// Offset is where in the text the fault is.
	Offset int
	// Syntax is set if the text is not JSON at all.
	Syntax bool
}

func (e *JSONError) Error() string {
	if e.Syntax {
		return fmt.Sprintf("cdr: read JSON: %s at offset %d", e.Problem, e.Offset)
	}
	return "cdr: read JSON: " + e.Detail()
}

// Detail returns the path and the problem.
func (e *JSONError) Detail() string {
	if e.Path == "" {
		return e.Problem
	}
	return strconv.Quote(e.Path) + ": " + e.Problem
}
