// Package source reads input files and collects what is wrong with them.
package source

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/zdds-go/zdds/internal/textfile"
)

// File is a decoded source file.
type File struct {
	Path string
	// Text has "\n" for every line end. Bytes that are not UTF-8 are kept, since
	// they are harmless in a comment.
	Text string
	// IncludedAt is the place that first asked for the file, if any.
	IncludedAt Pos

	lineStarts []int
	last       located
}

type located struct{ offset, column int }

// Decode returns the file with the given content.
func Decode(path string, data []byte) (*File, error) {
	text, err := textfile.Decode(data)
	if err != nil {
		return nil, err
	}
	return &File{Path: path, Text: text}, nil
}

// Pos is a byte offset in a file's text. A negative offset is the whole file.
type Pos struct {
	File   *File
	Offset int
}

// Whole returns the position that stands for all of the file at path.
func Whole(path string) Pos { return Pos{File: &File{Path: path}, Offset: -1} }

// Add returns the position n bytes on.
func (p Pos) Add(n int) Pos { return Pos{p.File, p.Offset + n} }

func (f *File) lines() []int {
	if f.lineStarts == nil {
		offset := 0
		f.lineStarts = []int{0}
		for line := range strings.Lines(f.Text) {
			offset += len(line)
			if strings.HasSuffix(line, "\n") {
				f.lineStarts = append(f.lineStarts, offset)
			}
		}
	}
	return f.lineStarts
}

// Line returns the text of a line, counting from 1, or nothing if there is no such line.
func (f *File) Line(n int) string {
	if n < 1 || n > len(f.lines()) {
		return ""
	}
	text, _, _ := strings.Cut(f.Text[f.lines()[n-1]:], "\n")
	return text
}

// Locate returns the line and column, both from 1, or zeros for a whole file.
func (p Pos) Locate() (line, column int) {
	if p.Offset < 0 {
		return 0, 0
	}
	f := p.File
	offset := min(p.Offset, len(f.Text))
	line, _ = slices.BinarySearch(f.lines(), offset+1)
	from := located{f.lines()[line-1], 1}
	// Going on from the last answer keeps a file that is one long line cheap.
	if from.offset < f.last.offset && f.last.offset <= offset {
		from = f.last
	}
	f.last = located{offset, from.column + utf8.RuneCountInString(f.Text[from.offset:offset])}
	return line, f.last.column
}

func (p Pos) String() string {
	line, column := p.Locate()
	return fmt.Sprintf("%s:%d:%d", p.File.Path, line, column)
}
