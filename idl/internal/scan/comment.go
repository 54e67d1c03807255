package scan

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
)

func (s *scanner) lineComment() {
	line, continued := s.restOfLine()
	if len(line) < len("//") {
		line, continued = "//", &s.splices[s.splicesUpTo(s.at)] // the marker itself is split
	}
	body := line[2:]
	// "//@key long id;" on a line of its own is code that was commented out.
	if strings.HasPrefix(body, "@") && (s.newlines == 0 || !looksLikeCode(body)) {
		s.directives(line)
	} else {
		s.comment(line, body, true)
	}
	s.continueComment(continued)
}

// Continuation is the text of the Directive that marks where a comment swallows a line of code.
const Continuation = `\`

// continueComment passes the lines that a backslash adds to a comment, as it
// does in C and so in other IDL compilers. Blanks after the backslash undo that.
func (s *scanner) continueComment(by *splice) {
	for by != nil {
		line, next := s.restOfLine()
		code := strings.TrimSpace(line)
		if by.padded() || code == "" && next == nil || strings.HasPrefix(code, "//") {
			s.newline()
			return
		}
		if code != "" {
			mark := s.emit(Directive, 0)
			mark.Text, mark.Pos.Offset = Continuation, by.from
		}
		s.skip(len(line))
		by = next
	}
}

func looksLikeCode(text string) bool {
	text, _, _ = strings.Cut(text, "//")
	return !strings.HasPrefix(text, "@copy") && strings.ContainsAny(text, ";{")
}

// directives emits each "//@name ..." of a line, and any plain comment after them.
func (s *scanner) directives(line string) {
	for strings.HasPrefix(line, "//@") {
		n := len(line)
		if next := strings.Index(line[2:], "//"); next >= 0 && !strings.Contains(line[:next+2], `"`) {
			n = next + 2
		} else if next := strings.Index(line[2:], "//@"); next >= 0 {
			n = next + 2
		}
		detached := s.blank
		s.skip(2)
		s.emit(Directive, n-2).Detached = detached
		line = line[n:]
	}
	if line != "" {
		s.comment(line, "", true)
	}
}

func (s *scanner) blockComment(rest string) {
	body, after, closed := strings.Cut(rest[2:], "*/")
	if !closed {
		s.emit(Invalid, len(rest))
		return
	}
	after = strings.TrimLeft(after, " \t")
	s.comment(rest[:len(body)+4], body, after == "" || after[0] == '\n' || after[0] == '/')
}

// comment passes a comment, keeping it for the token before or after it.
func (s *scanner) comment(text, body string, endsLine bool) {
	if strings.EqualFold(strings.TrimSpace(body), "@key") {
		// This is no directive to any compiler, but its author may think so.
		at := strings.IndexByte(text, '@')
		s.skip(at)
		s.emit(Directive, len("@key")).Detached = true
		s.skip(len(text) - at - len("@key"))
		return
	}
	if s.newlines == 0 && endsLine {
		s.remark(s.written(s.at, s.at+len(text)))
	} else {
		if s.docStart < 0 {
			s.docStart = s.at
		}
		s.docEnd = s.at + len(text)
	}
	s.lineUsed = true
	s.skip(len(text))
}

func (s *scanner) remark(text string) {
	for i := len(s.tokens) - 1; i >= 0; i-- {
		if t := &s.tokens[i]; t.Kind != Directive || t.StartsLine {
			t.Remark = text
			return
		}
	}
}

// CommentText returns the words of a run of comments, without comment markers,
// Doxygen's additions to them, or lines that are only decoration.
func CommentText(raw string) string {
	if !utf8.ValidString(raw) {
		raw, _ = charmap.Windows1252.NewDecoder().String(raw)
	}
	raw = strings.ReplaceAll(raw, "\u00a0", " ")
	var lines []string
	for raw = strings.TrimSpace(raw); len(raw) >= 2; raw = strings.TrimSpace(raw) {
		var body string
		switch raw[:2] {
		case "//":
			body, raw, _ = strings.Cut(raw, "\n")
			if !strings.HasPrefix(body, "//@") {
				lines = append(lines, trimMarker(body, "/"))
			}
		case "/*":
			body, raw, _ = strings.Cut(raw[2:], "*/")
			for line := range strings.SplitSeq(strings.TrimRight(body, "*"), "\n") {
				lines = append(lines, trimMarker(strings.TrimLeft(line, " \t"), "*"))
			}
		default:
			_, raw, _ = strings.Cut(raw, "\n")
		}
	}
	return strings.Trim(strings.Join(lines, "\n"), "\n")
}

func trimMarker(line, marker string) string {
	if strings.Trim(line, "/*-=#_~+ \t") == "" {
		return ""
	}
	line = strings.TrimLeft(line, marker)
	for _, prefix := range []string{"!", "<", " "} {
		line = strings.TrimPrefix(line, prefix)
	}
	return strings.TrimRight(line, " \t")
}
