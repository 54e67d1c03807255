package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/zdds-go/zdds/cmd/zdds/internal/shown"
)

// escape makes a peer's text safe for a terminal, and keeps it on one line.
func escape(text string) string { return escapeExcept(text, "") }

// escapeLines is escape for errors, some of which quote a line of a file.
func escapeLines(text string) string { return escapeExcept(text, "\n\t") }

func escapeExcept(text, kept string) string {
	var b strings.Builder
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		if r != utf8.RuneError && strconv.IsPrint(r) || strings.ContainsRune(kept, r) {
			b.WriteRune(r)
		} else {
			b.WriteString(strings.Trim(strconv.Quote(text[:size]), `"`))
		}
		text = text[size:]
	}
	return b.String()
}

// printJSON prints v on one line.
func printJSON[T any](w io.Writer, v T) error {
	text, err := json.Marshal(v)
	if err == nil {
		_, err = w.Write(append(escapeJSON(text), '\n'))
	}
	return err
}

// escapeJSON escapes what JSON lets through and a terminal obeys, such as a change of the text's direction.
func escapeJSON(text []byte) []byte {
	if !slices.ContainsFunc(text, func(b byte) bool { return b > '~' }) {
		return text
	}
	escaped := make([]byte, 0, len(text)+1)
	for _, r := range string(text) {
		if strconv.IsPrint(r) {
			escaped = utf8.AppendRune(escaped, r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			escaped = fmt.Appendf(escaped, `\u%04x`, unit)
		}
	}
	return escaped
}

// A page is a report under construction. All text that goes into it is escaped.
type page struct{ bytes.Buffer }

func (p *page) line(format string, args ...any) {
	fmt.Fprintln(p, escape(fmt.Sprintf(format, args...)))
}

// table adds rows in columns, after a blank line.
func (p *page) table(rows [][]string) {
	if p.Len() > 0 {
		p.line("")
	}
	var aligned bytes.Buffer
	w := tabwriter.NewWriter(&aligned, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for _, cell := range row {
			fmt.Fprint(w, escape(cell), "\t")
		}
		fmt.Fprintln(w)
	}
	w.Flush()
	for line := range strings.Lines(aligned.String()) {
		fmt.Fprintln(p, strings.TrimRight(line, " \n"))
	}
}

func (p *page) print(w io.Writer) error {
	_, err := p.WriteTo(w)
	return err
}

// The commands use these on most of their lines.
var shownTopic, shownType, processOf = shown.Topic, shown.Type, shown.Process

func counted[N int | uint64](n N, noun string) string { return shown.Counted(n, noun) }
func joined[T fmt.Stringer](items []T) string         { return shown.Joined(items) }

// abridged quotes the first of some names.
func abridged(names []string) string {
	const most = 8
	if len(names) > most {
		return fmt.Sprintf("%q and %d more", names[:most], len(names)-most)
	}
	return fmt.Sprintf("%q", names)
}

// printLine prints a line of figures, as text or as JSON.
func printLine[T fmt.Stringer](s *session, asJSON bool, line T) error {
	if asJSON {
		return printJSON(s.stdout, line)
	}
	_, err := fmt.Fprintln(s.stdout, line)
	return err
}
