package qosxml

import (
	"fmt"
	"slices"

	"github.com/zdds-go/zdds/internal/textfile"
	"github.com/zdds-go/zdds/internal/xmltree"
)

type file struct {
	name string
	data []byte
	root *xmltree.Element
	// lineEnds are the offsets of the text's newlines.
	lineEnds []int
	// fastDDS marks a file of Fast DDS's profiles, each of which is for one entity.
	fastDDS bool
}

func (f *file) parse() error {
	if len(f.data) > maxFileSize {
		return fmt.Errorf("%s: it is larger than the limit of %d MiB", f.name, maxFileSize>>20)
	}
	text, err := textfile.Decode(f.data)
	if err != nil {
		return fmt.Errorf("%s: %w", f.name, err)
	}
	for i := range len(text) {
		if text[i] == '\n' {
			f.lineEnds = append(f.lineEnds, i)
		}
	}
	root, malformed := xmltree.Parse(text)
	if malformed != nil {
		return fmt.Errorf("%s:%d: %w", f.name, f.line(malformed.Offset), malformed)
	}
	f.root, f.data = root, nil
	return nil
}

func (f *file) line(offset int) int {
	before, _ := slices.BinarySearch(f.lineEnds, offset)
	return before + 1
}

// place is an element of a file.
type place struct {
	*xmltree.Element
	file *file
}

func (p place) line() int { return p.file.line(p.Offset) }

func (p place) errorf(format string, args ...any) error {
	return fmt.Errorf("%s:%d: %s", p.file.name, p.line(), fmt.Sprintf(format, args...))
}

// children returns those of some names, or with none, all.
func (p place) children(names ...string) []place {
	var children []place
	for _, child := range p.Children {
		if names == nil || child.Is(names...) {
			children = append(children, place{child, p.file})
		}
	}
	return children
}
