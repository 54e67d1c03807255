package samples

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const byteOrderMark = "\ufeff"

// A splitter cuts input into documents: objects in braces, one after another, and
// YAML's blocks, which end at a line of --- or ... It never waits for what follows one.
type splitter struct {
	in    *bufio.Reader
	text  []byte
	start int // how many lines come before the document
}

func newSplitter(r io.Reader) *splitter {
	return &splitter{in: bufio.NewReaderSize(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), 64<<10)}
}

// next returns a document that is valid until the next call, or [io.EOF].
func (s *splitter) next() ([]byte, error) {
	s.start += bytes.Count(s.text, []byte("\n"))
	s.text = s.text[:0]
	first, indent, err := s.skipGap()
	switch {
	case err != nil:
		return nil, err
	case first == '[':
		return nil, &Error{Problem: "this is a list; give its objects one after another, as jq -c '.[]' prints them"}
	case first == '{':
		err = s.readUntil(new(flowEnd).find, MaxJSON)
	default:
		s.text = append(s.text, strings.Repeat(" ", min(indent, MaxYAML))...)
		err = s.readBlock()
	}
	if errors.Is(err, io.EOF) {
		err = nil // the parser says if the document is cut short
	}
	return s.text, err
}

// skipGap moves past what may lie between documents, and returns the first byte and column of the next.
func (s *splitter) skipGap() (first byte, column int, err error) {
	for inComment := false; ; {
		ahead, err := s.in.Peek(1)
		if err != nil {
			return 0, 0, err
		}
		size := 1
		switch c := ahead[0]; {
		case c == '\n':
			s.start++
			column, inComment = 0, false
		case c == '\r':
			column, inComment = 0, false
		case inComment || c == ' ' || c == '\t':
			column++
		case c == '#' || c == '%' && column == 0:
			inComment = true
		case column == 0 && s.atMarker():
			size, column = len("---"), len("---")
		case c == byteOrderMark[0] && s.startsWith(byteOrderMark): // of files that were joined
			size = len(byteOrderMark)
		default:
			return c, column, nil
		}
		s.discard(size)
	}
}

// discard drops bytes that are buffered, which cannot fail.
func (s *splitter) discard(n int) { _, _ = s.in.Discard(n) }

func (s *splitter) startsWith(prefix string) bool {
	if first, err := s.in.Peek(1); err != nil || first[0] != prefix[0] {
		return false
	}
	ahead, _ := s.in.Peek(len(prefix)) // an error comes again
	return string(ahead) == prefix
}

// atMarker reports whether the line starts with what YAML puts between documents.
func (s *splitter) atMarker() bool {
	if !s.startsWith("---") && !s.startsWith("...") {
		return false
	}
	ahead, _ := s.in.Peek(4)
	return len(ahead) < 4 || isSpace(ahead[3])
}

func isSpace(c byte) bool { return c == ' ' || c == '\n' || c == '\r' || c == '\t' }

func (s *splitter) readBlock() error {
	lineEnd := func(chunk []byte) (int, bool) {
		if i := bytes.IndexAny(chunk, "\r\n"); i >= 0 {
			return i + 1, true
		}
		return len(chunk), false
	}
	for {
		if err := s.readUntil(lineEnd, MaxYAML); err != nil || s.atMarker() {
			return err
		}
	}
}

// readUntil adds input to the document until find, which says how much to take of each chunk, has found its end.
func (s *splitter) readUntil(find func(chunk []byte) (n int, found bool), limit int) error {
	for {
		if _, err := s.in.Peek(1); err != nil {
			return err
		}
		chunk, _ := s.in.Peek(s.in.Buffered())
		n, found := find(chunk)
		size := len(s.text) + n
		if size > limit {
			return tooLong(limit)
		}
		if size > cap(s.text) {
			// Room that is never written costs nothing, and append would copy a long text many times.
			s.text = append(make([]byte, 0, 8*min(size, limit/8)), s.text...)
		}
		s.text = append(s.text, chunk[:n]...)
		s.discard(n)
		if found {
			return nil
		}
	}
}

func tooLong(limit int) error {
	if limit == MaxYAML {
		return &Error{Problem: fmt.Sprintf("a sample in YAML may have %d MiB; use JSON for a larger one", limit>>20)}
	}
	return &Error{Problem: fmt.Sprintf("a sample in JSON may have %d MiB", limit>>20)}
}

// flowEnd finds the brace that closes an object of JSON, or of YAML's flow form.
type flowEnd struct {
	depth    int
	closer   byte // what ends the quotes or comment that the text is in, or 0
	escaped  bool
	previous byte // the latest byte outside them
	token    byte // the latest such byte that is not a space
}

func (f *flowEnd) find(chunk []byte) (n int, found bool) {
	for i, c := range chunk {
		if f.closer != 0 {
			f.passOver(c)
			continue
		}
		switch c {
		case '{':
			// An object that starts a line, where no value can, follows one that was cut short.
			if f.previous == '\n' && !f.atValue() {
				return i, true
			}
			f.depth++
		case '}':
			f.depth--
			if f.depth == 0 {
				return i + 1, true
			}
		case '"', '\'':
			// A quote within a bare word is only a character. YAML escapes a single one by doubling it.
			if f.atValue() || c == '\'' && f.previous == c && f.token == 0 {
				f.closer = c
			}
		case '#':
			if isSpace(f.previous) {
				f.closer = '\n'
				continue
			}
		}
		f.previous = c
		if f.closer != 0 {
			f.token = 0
		} else if !isSpace(c) {
			f.token = c
		}
	}
	return len(chunk), false
}

func (f *flowEnd) atValue() bool {
	return f.token == ':' || f.token == ',' || f.token == '{' || f.token == '['
}

func (f *flowEnd) passOver(c byte) {
	switch {
	case f.escaped:
		f.escaped = false
	case c == f.closer:
		f.closer = 0
	case c == '\\':
		f.escaped = f.closer == '"'
	}
}
