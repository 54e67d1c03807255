package idl

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Position is a place in a source file. Lines and columns count from 1, columns
// in characters. Line is 0 for the file as a whole.
type Position struct {
	File         string
	Line, Column int
}

func (p Position) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column)
}

// Diagnostic is an error or warning about the input.
type Diagnostic struct {
	Pos     Position
	Warning bool
	Message string
	// Source is the text of the line at Pos.
	Source string
	// IncludedFrom lists the includes that led to the file, innermost first.
	IncludedFrom []Position
}

// String returns "file:line:col: message", the line, a caret under the column
// and the include chain, with control characters escaped and no final newline.
func (d Diagnostic) String() string {
	var b strings.Builder
	b.WriteString(printable(d.Pos.String()) + ": ")
	if d.Warning {
		b.WriteString("warning: ")
	}
	b.WriteString(printable(d.Message))
	if d.Source != "" {
		b.WriteString(excerpt(d.Source, d.Pos.Column-1))
	}
	for _, from := range d.IncludedFrom {
		b.WriteString("\n  included from " + printable(from.String()))
	}
	return b.String()
}

// excerptReach is how many characters of a line are shown on each side of the caret.
const excerptReach = 100

func excerpt(text string, column int) string {
	column = max(column, 0)
	line := []rune(text[:min(len(text), utf8.UTFMax*(column+excerptReach))]) // the rest may be megabytes
	column = min(column, len(line))
	before := printable(string(line[max(0, column-excerptReach):column]))
	after := printable(string(line[column:min(len(line), column+excerptReach)]))
	indent := strings.Map(func(r rune) rune {
		if r == '\t' {
			return r
		}
		return ' '
	}, before)
	return "\n  " + before + after + "\n  " + indent + "^"
}

// printable escapes what a terminal would act on or hide.
func printable(s string) string {
	var b strings.Builder
	for _, r := range s {
		if r == '\t' || unicode.IsGraphic(r) {
			b.WriteRune(r)
		} else {
			b.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return b.String()
}

// Diagnostics is a list of errors and warnings.
type Diagnostics []Diagnostic

// Error returns the diagnostics one after the other, with no final newline.
func (ds Diagnostics) Error() string {
	texts := make([]string, len(ds))
	for i, d := range ds {
		texts[i] = d.String()
	}
	return strings.Join(texts, "\n")
}

// Err returns ds if it holds an error, and nil if it holds only warnings.
func (ds Diagnostics) Err() error {
	if slices.ContainsFunc(ds, func(d Diagnostic) bool { return !d.Warning }) {
		return ds
	}
	return nil
}
