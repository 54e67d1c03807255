// Package source reads input files and collects what is wrong with them.
package source

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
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
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// Decode returns the file with the given content: UTF-8, or UTF-16 after a byte-order mark.
func Decode(path string, data []byte) (*File, error) {
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, err
	}
	// Old Windows editors end a file with Ctrl-Z.
	text := strings.TrimSuffix(lineEnds.Replace(string(data)), "\x1a")
	if strings.ContainsRune(text, 0) {
		return nil, errors.New("it holds NUL bytes, so it is not UTF-8 text, nor UTF-16 with a byte-order mark")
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

// Locate returns the line and column, both from 1, and the text of the line.
func (p Pos) Locate() (line, column int, text string) {
	if p.Offset < 0 {
		return 0, 0, ""
	}
	f := p.File
	if f.lineStarts == nil {
		f.lineStarts = []int{0}
		for i := range len(f.Text) {
			if f.Text[i] == '\n' {
				f.lineStarts = append(f.lineStarts, i+1)
			}
		}
	}
	offset := min(p.Offset, len(f.Text))
	line, _ = slices.BinarySearch(f.lineStarts, offset+1)
	start := f.lineStarts[line-1]
	text, _, _ = strings.Cut(f.Text[start:], "\n")
	return line, utf8.RuneCountInString(f.Text[start:offset]) + 1, text
}

func (p Pos) String() string {
	line, column, _ := p.Locate()
	return fmt.Sprintf("%s:%d:%d", p.File.Path, line, column)
}
