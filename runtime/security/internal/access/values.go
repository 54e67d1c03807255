package access

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/zdds-go/zdds/internal/fnmatch"
)

// word is text without the white space around it.
type word string

func (w *word) UnmarshalText(text []byte) error {
	*w = word(bytes.TrimSpace(text))
	return nil
}

// flag is a boolean that, unlike encoding/xml's, does not take an empty element for false.
type flag bool

func (f *flag) UnmarshalText(text []byte) error {
	switch strings.ToLower(string(bytes.TrimSpace(text))) {
	case "true", "1":
		*f = true
	case "false", "0":
		*f = false
	default:
		return fmt.Errorf("%q is neither true nor false", text)
	}
	return nil
}

// expression is an fnmatch pattern.
type expression string

func (e *expression) UnmarshalText(text []byte) error {
	*e = expression(bytes.TrimSpace(text))
	if !fnmatch.Valid(string(*e)) {
		return fmt.Errorf("malformed or unsupported expression %q", *e)
	}
	return nil
}

func (e expression) matches(name string) bool { return fnmatch.Match(string(e), name) }

func anyMatches(expressions []expression, name string) bool {
	return slices.ContainsFunc(expressions, func(e expression) bool { return e.matches(name) })
}
