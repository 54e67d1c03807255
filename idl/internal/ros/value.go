package ros

import (
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/zdds-go/zdds/idl/internal/constant"
)

// cutOutsideQuotes splits a value before the first sign that is not in a quoted
// string. A quote opens a string only at the start of the value or of an element.
func cutOutsideQuotes(text string, sign byte) (before, from string) {
	var quote byte
	atStart := true
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case quote != 0 && c == '\\':
			i++
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == sign:
			return strings.TrimSpace(text[:i]), text[i:]
		case atStart && (c == '"' || c == '\''):
			quote, atStart = c, false
		case c != ' ' && c != '\t':
			atStart = c == '[' || c == ','
		}
	}
	return strings.TrimSpace(text), ""
}

// expression returns a default or constant as IDL.
func (f *Field) expression(text string) (string, error) {
	if err := constant.CheckEncoding(text); err != nil {
		return "", err
	}
	if f.shape == scalar {
		return scalarExpression(f.primitive, text)
	}
	if !strings.HasPrefix(text, "[") || !strings.HasSuffix(text, "]") {
		return "", fmt.Errorf("the default of a list is written [a, b], not %.40q", text)
	}
	var items []string
	for rest := strings.TrimSpace(text[1 : len(text)-1]); rest != ""; rest = strings.TrimPrefix(rest, ",") {
		var item string
		item, rest = cutOutsideQuotes(rest, ',')
		item, err := scalarExpression(f.primitive, item)
		if err != nil {
			return "", err
		}
		items = append(items, item)
	}
	return `"(` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(strings.Join(items, ", ")) + `)"`, nil
}

// longestNumber keeps the cost of parsing a number small.
const longestNumber = 1000

func scalarExpression(primitive, text string) (string, error) {
	switch primitive {
	case "string":
		return stringLiteral(text), nil
	case "wstring":
		return "L" + stringLiteral(text), nil
	case "bool":
		switch strings.ToLower(text) {
		case "true", "1":
			return "TRUE", nil
		case "false", "0":
			return "FALSE", nil
		}
	case "float32", "float64":
		if f, err := strconv.ParseFloat(text, 64); err == nil && math.IsNaN(f) {
			return "nan", nil
		} else if err == nil {
			return strconv.FormatFloat(f, 'e', -1, 64), nil
		}
	default:
		if len(text) > longestNumber {
			return "", fmt.Errorf("this number is longer than the limit of %d characters", longestNumber)
		}
		// As in Python, 010 is ten.
		for _, base := range []int{10, 0} {
			if n, ok := new(big.Int).SetString(text, base); ok {
				return n.String(), nil
			}
		}
	}
	return "", fmt.Errorf("%.40q is not a value of type %s", text, primitive)
}

// stringLiteral quotes a string that may be in either kind of quotes, or none.
func stringLiteral(text string) string {
	if n := len(text); n >= 2 && text[0] == text[n-1] && (text[0] == '"' || text[0] == '\'') {
		text = text[1 : n-1]
	}
	b := []byte{'"'}
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && i+1 < len(text):
			i++
			b = append(b, c, text[i])
		case c == '\\' || c == '"':
			b = append(b, '\\', c)
		default:
			b = append(b, c)
		}
	}
	return string(append(b, '"'))
}
