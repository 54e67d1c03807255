package main

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

var comparison = regexp.MustCompile(`^\s*(?:color\s*(<>|!=|[<>]=?|=)\s*'([^']*)'|(x|y|shapesize)\s*(<>|!=|[<>]=?|=)\s*([-+]?\d+))\s*$`)

// predicate turns a color and a comparison, either of which may be empty, into a filter.
// It is nil if both are.
func predicate(color, expression string) (func(*ShapeType) bool, error) {
	hasColor := func(s *ShapeType) bool { return color == "" || s.Color == color }
	switch {
	case expression != "":
	case color != "":
		return hasColor, nil
	default:
		return nil, nil
	}
	m := comparison.FindStringSubmatch(expression)
	if m == nil {
		return nil, fmt.Errorf("%q is not one comparison of color with 'text', or of x, y or shapesize with an integer", expression)
	}
	if operator, text := m[1], m[2]; operator != "" {
		return func(s *ShapeType) bool { return hasColor(s) && holds(s.Color, operator, text) }, nil
	}
	member, operator := numericMembers[m[3]], m[4]
	number, err := strconv.ParseInt(m[5], 10, 32)
	return func(s *ShapeType) bool { return hasColor(s) && holds(member(s), operator, int32(number)) }, err
}

var numericMembers = map[string]func(*ShapeType) int32{
	"x":         func(s *ShapeType) int32 { return s.X },
	"y":         func(s *ShapeType) int32 { return s.Y },
	"shapesize": func(s *ShapeType) int32 { return s.Shapesize },
}

// holds relies on an operator's spelling out the orderings that satisfy it, as <> does.
func holds[T cmp.Ordered](left T, operator string, right T) bool {
	if operator == "!=" {
		operator = "<>"
	}
	return strings.ContainsRune(operator, rune("<=>"[cmp.Compare(left, right)+1]))
}
