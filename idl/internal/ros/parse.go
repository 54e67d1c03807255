package ros

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/zdds-go/zdds/idl/internal/source"
)

const identifier = `[A-Za-z][A-Za-z0-9_]*`

var (
	nameForm = regexp.MustCompile(`^` + identifier + `$`)
	typeForm = regexp.MustCompile(`^(?:(` + identifier + `)/(?:msg/)?)?(` + identifier + `)(?:<=(\d+))?(\[(<=)?(\d*)\])?$`)
	// curlyQuoted is a string, or a list of them, that a word processor has been at.
	curlyQuoted = regexp.MustCompile(`^(\[\s*)?[“‘„]`)
)

type parser struct {
	report   *source.Report
	name     Name
	messages []*Message
	// comments are waiting for the next field.
	comments []string
	// inHeader is set until a section has a line that is no comment.
	inHeader bool
	optional bool
}

// Parse returns the messages of the interface in f, without any lines that it reports as wrong.
func Parse(f *source.File, name Name, report *source.Report) []*Message {
	p := parser{report: report, name: name}
	pos := source.Pos{File: f}
	p.startSection(pos)
	for line := range strings.Lines(f.Text) {
		p.line(strings.TrimRightFunc(line, unicode.IsSpace), pos)
		pos = pos.Add(len(line))
	}
	if want := len(sectionSuffixes[name.Kind]); len(p.messages) < want {
		report.Errorf(source.Pos{File: f}, "a .%s file has %d sections, with --- between them, and this has %d", name.Kind, want, len(p.messages))
	}
	return p.messages
}

func (p *parser) startSection(pos source.Pos) {
	suffixes := sectionSuffixes[p.name.Kind]
	if len(p.messages) == len(suffixes) {
		p.report.Errorf(pos, "this --- is one too many for a .%s file", p.name.Kind)
		return
	}
	name := p.name
	name.Type += suffixes[len(p.messages)]
	p.messages = append(p.messages, &Message{Name: name, Pos: pos})
	p.comments, p.inHeader, p.optional = nil, true, false
}

func (p *parser) line(line string, pos source.Pos) {
	m := p.messages[len(p.messages)-1]
	text, pos := skipSpace(line, pos)
	p.inHeader = p.inHeader && strings.HasPrefix(line, "#")
	switch {
	case text == "":
	case p.inHeader:
		m.doc = append(m.doc, text)
	case text[0] == '#' && text != line && len(m.Fields) > 0:
		// An indented comment continues that of the field above.
		last := m.Fields[len(m.Fields)-1]
		last.doc = append(last.doc, text)
	case text[0] == '#':
		p.comments = append(p.comments, text)
	case strings.HasPrefix(text, "---") && uncommented(text[3:]) == "":
		p.startSection(pos)
	default:
		if rest, found := strings.CutPrefix(text, "@optional"); found {
			p.optional = true
			text, pos = skipSpace(rest, pos.Add(len(text)-len(rest)))
			if uncommented(text) == "" {
				return
			}
		}
		if f := p.field(text, pos); f != nil {
			m.Fields = append(m.Fields, f)
		}
		p.comments, p.optional = nil, false
	}
}

func uncommented(text string) string {
	text, _, _ = strings.Cut(text, "#")
	return strings.TrimSpace(text)
}

func skipSpace(text string, pos source.Pos) (string, source.Pos) {
	rest := strings.TrimLeftFunc(text, unicode.IsSpace)
	return rest, pos.Add(len(text) - len(rest))
}

// word splits text at the first space or one of stops.
func word(text, stops string, pos source.Pos) (word, rest string, restPos source.Pos) {
	end := strings.IndexFunc(text+" ", func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(stops, r) })
	rest, restPos = skipSpace(text[end:], pos.Add(end))
	return text[:end], rest, restPos
}

// field parses "type name", "type name default" or "type NAME=value".
func (p *parser) field(text string, pos source.Pos) *Field {
	f := &Field{Pos: pos, optional: p.optional, doc: p.comments}
	var typ string
	typ, text, f.namePos = word(text, "#", pos)
	f.name, text, f.valuePos = word(text, "#=", f.namePos)
	if !p.fieldType(f, typ) {
		return nil
	}
	if !nameForm.MatchString(f.name) {
		p.report.Errorf(f.namePos, "expected a name of letters, digits and underscores, found %.40q", f.name)
		return nil
	}
	f.isConstant = strings.HasPrefix(text, "=")
	if f.isConstant {
		text, f.valuePos = skipSpace(text[1:], f.valuePos.Add(1))
	}
	value, comment := cutOutsideQuotes(text, '#')
	if comment != "" {
		f.doc = append(f.doc, comment)
	}
	var err error
	switch {
	case value == "" && !f.isConstant:
	case f.isConstant && (f.primitive == "" || f.shape != scalar):
		p.report.Errorf(pos, "a constant must be a primitive or string, not %s", typ)
		return nil
	case f.primitive == "":
		p.report.Errorf(f.valuePos, "a field of type %s cannot have a default", typ)
	default:
		f.value, err = f.expression(value)
		if err != nil {
			p.report.Errorf(f.valuePos, "%v", err)
			return nil
		}
		if curlyQuoted.MatchString(value) {
			p.report.Warnf(f.valuePos, `ROS takes curly quotes as part of the value; write " or ' to quote it`)
		}
	}
	return f
}

func (p *parser) fieldType(f *Field, text string) bool {
	m := typeForm.FindStringSubmatch(text)
	if m == nil || m[3] != "" && m[2] != "string" && m[2] != "wstring" || m[5] != "" && m[6] == "" {
		p.report.Errorf(f.Pos, "expected a type such as int32, string<=8, pkg/Name, T[], T[4] or T[<=4], found %.40q", text)
		return false
	}
	pkg, name := m[1], m[2]
	f.stringBound, f.length = decimal(m[3]), decimal(m[6])
	if m[4] != "" {
		f.shape = sequence
		if m[5] == "" && m[6] != "" {
			f.shape = array
		}
	}
	switch {
	case pkg != "":
		f.Ref = Name{pkg, Msg, name}
	case primitives[name] != "":
		f.primitive = name
	case name == "time":
		f.Ref, f.Implied = time, true
	case name == "duration":
		f.Ref, f.Implied = duration, true
	default:
		f.Ref, f.Bare = Name{p.name.Package, Msg, name}, true
	}
	return true
}

// decimal removes the leading zeros that would make digits octal in IDL.
func decimal(digits string) string {
	for len(digits) > 1 && digits[0] == '0' {
		digits = digits[1:]
	}
	return digits
}
