package filter

import (
	"encoding/hex"
	"fmt"
	"strconv"
	"strings"
)

// scanner splits an expression or a parameter into tokens.
type scanner struct {
	input string
	token string // empty at the end
	at    int    // of the token
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isLetter(c byte) bool { return c == '_' || 'a' <= c|0x20 && c|0x20 <= 'z' }

// next moves to the following token. A member's whole path is one.
func (s *scanner) next() {
	rest := strings.TrimLeft(s.input[s.at+len(s.token):], " \t\r\n")
	s.at, s.token = len(s.input)-len(rest), rest[:tokenLength(rest)]
}

func tokenLength(rest string) int {
	if len(rest) < 2 {
		return len(rest)
	}
	n := 1
	switch c := rest[0]; {
	case c == '\'' || c == '`':
		for open := true; n < len(rest) && (open || rest[n] == '\''); n++ {
			open = open != (rest[n] == '\'')
		}
	case c == '&':
		n = max(strings.IndexByte(rest, ')')+1, 1)
	case strings.IndexByte("<>!=", c) >= 0:
		if strings.IndexByte("<>=", rest[1]) >= 0 {
			n++
		}
	case c != '(' && c != ')':
		for n < len(rest) && continuesWord(c, rest[n-1], rest[n]) {
			n++
		}
	}
	return n
}

func continuesWord(first, previous, c byte) bool {
	if c == '+' || c == '-' {
		return !isLetter(first) && previous|0x20 == 'e'
	}
	return isLetter(c) || isDigit(c) || c == '.' || c == '[' || c == ']' || c >= 0x80
}

// accept moves past a keyword, in any case, or a parenthesis.
func (s *scanner) accept(word string) bool {
	found := strings.EqualFold(s.token, word)
	if found {
		s.next()
	}
	return found
}

// parseLiteral returns a token as an operand, which is null if the token is no literal.
func parseLiteral(token string) operand {
	switch upper := strings.ToUpper(token); {
	case token == "":
	case upper == "TRUE":
		return operand{value: signedValue(1), source: upper}
	case upper == "FALSE":
		return operand{value: signedValue(0), source: upper}
	case token[0] == '\'' || token[0] == '`':
		quoted := "'" + token[1:]
		if strings.Count(quoted, "'")%2 == 0 && !strings.Contains(token, "\x00") {
			return operand{value: value{kind: text, text: []byte(strings.ReplaceAll(quoted[1:len(quoted)-1], "''", "'"))}, source: quoted}
		}
	case strings.HasPrefix(upper, "&HEX("):
		if b, err := hex.DecodeString(strings.ReplaceAll(token[len("&hex("):len(token)-1], " ", "")); err == nil {
			return operand{value: value{kind: octets, text: b}, source: fmt.Sprintf("&hex(% x)", b)}
		}
	default:
		return parseNumber(upper)
	}
	return operand{}
}

func parseNumber(token string) operand {
	token = strings.TrimPrefix(token, "+")
	digits, minus := strings.CutPrefix(token, "-")
	digits, isHex := strings.CutPrefix(digits, "0X")
	base := 10
	if isHex {
		base = 16
	}
	n, err := strconv.ParseUint(digits, base, 64)
	switch {
	case err == nil && !minus:
		return operand{value: value{kind: natural, bits: n}, source: strconv.FormatUint(n, 10)}
	case err == nil && n <= 1<<63:
		return operand{value: signedValue(-int64(n)), source: strconv.FormatInt(-int64(n), 10)}
	case isHex || strings.Trim(digits, "0123456789.E+-") != "":
		return operand{}
	}
	f, err := strconv.ParseFloat(token, 64)
	if err != nil {
		return operand{}
	}
	return floatOperand(f)
}

func floatOperand(f float64) operand {
	source := strconv.FormatFloat(f, 'g', -1, 64)
	if !strings.ContainsAny(source, ".e") {
		source += ".0"
	}
	return operand{value: floatValue(f), source: source}
}
