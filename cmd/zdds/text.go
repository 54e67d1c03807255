package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/zdds-go/zdds/cmd/zdds/internal/shown"
)

// printJSON prints v on one line.
func printJSON[T any](w io.Writer, v T) error {
	text, err := json.Marshal(v)
	if err == nil {
		_, err = w.Write(append(shown.EscapeJSON(text), '\n'))
	}
	return err
}

// A page is a report under construction. All text that goes into it is escaped.
type page struct{ bytes.Buffer }

func (p *page) line(format string, args ...any) {
	fmt.Fprintln(p, shown.Escape(fmt.Sprintf(format, args...)))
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
			fmt.Fprint(w, shown.Escape(cell), "\t")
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

// printLine prints a line of figures, as text or as JSON.
func printLine[T fmt.Stringer](s *session, asJSON bool, line T) error {
	if asJSON {
		return printJSON(s.stdout, line)
	}
	_, err := fmt.Fprintln(s.stdout, line)
	return err
}
