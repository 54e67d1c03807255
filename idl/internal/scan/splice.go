package scan

import (
	"sort"
	"strings"
)

// splice is a place where a backslash and the end of its line were taken out.
type splice struct {
	at       int // in the joined text
	from, to int // in the file
}

// padded reports whether blanks followed the backslash.
func (s splice) padded() bool { return s.to-s.from > len("\\\n") }

// joinLines joins each line that ends in a backslash to the next. IDL 4.2 (7.3)
// does so before it finds tokens, so the place may be inside one.
func joinLines(text string) (string, []splice) {
	var joined strings.Builder
	var splices []splice
	copied, end := 0, 0
	for line := range strings.Lines(text) {
		end += len(line)
		if content := strings.TrimRight(line, " \t\n"); strings.HasSuffix(content, `\`) && strings.HasSuffix(line, "\n") {
			backslash := end - len(line) + len(content) - 1
			joined.WriteString(text[copied:backslash])
			splices, copied = append(splices, splice{joined.Len(), backslash, end}), end
		}
	}
	if splices == nil {
		return text, nil
	}
	joined.WriteString(text[copied:])
	return joined.String(), splices
}

// splicesUpTo counts the splices before the byte of the joined text at the given offset.
func (s *scanner) splicesUpTo(at int) int {
	return sort.Search(len(s.splices), func(i int) bool { return s.splices[i].at > at })
}

// offset turns an offset in the joined text into one in the file.
func (s *scanner) offset(at int) int {
	n := s.splicesUpTo(at)
	if n == 0 {
		return at
	}
	last := s.splices[n-1]
	return last.to + at - last.at
}

// written returns a part of the joined text as it is in the file.
func (s *scanner) written(from, to int) string { return s.file.Text[s.offset(from):s.offset(to)] }

// restOfLine returns the text up to the end of the file's line, and the splice there, if any.
func (s *scanner) restOfLine() (string, *splice) {
	rest := s.text[s.at:]
	var next *splice
	if n := s.splicesUpTo(s.at); n < len(s.splices) {
		next = &s.splices[n]
		rest = s.text[s.at:next.at]
	}
	if line, _, ends := strings.Cut(rest, "\n"); ends {
		return line, nil
	}
	return rest, next
}
