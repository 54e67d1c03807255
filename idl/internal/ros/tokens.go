package ros

import (
	"slices"
	"strings"

	"github.com/zdds-go/zdds/idl/internal/scan"
	"github.com/zdds-go/zdds/idl/internal/source"
)

// placeholder is the member of a message that has no fields.
const placeholder = "structure_needs_at_least_one_member"

// writer writes IDL. Every name is escaped, since ROS has no keywords.
type writer struct{ tokens []scan.Token }

func (w *writer) write(pos source.Pos, text string) {
	w.tokens = append(w.tokens, scan.Text(text, pos)...)
}

// document gives ROS comments to what is written next.
func (w *writer) document(comments []string, write func()) {
	first := len(w.tokens)
	write()
	var b strings.Builder
	for _, line := range comments {
		b.WriteString("// " + strings.TrimPrefix(strings.TrimPrefix(strings.TrimLeft(line, "#"), " "), "\u00a0") + "\n")
	}
	w.tokens[first].Doc = b.String()
}

// Tokens returns the IDL of m.
func (m *Message) Tokens() []scan.Token {
	var w writer
	w.write(m.Pos, "module _"+m.Name.Package+" { module "+m.Name.Kind+" {")
	fields := slices.DeleteFunc(slices.Clone(m.Fields), func(f *Field) bool { return f.isConstant })
	if len(fields) < len(m.Fields) {
		w.write(m.Pos, "module _"+m.Name.Type+"_Constants {")
		for _, f := range m.Fields {
			if f.isConstant {
				w.document(f.doc, func() { w.constant(f) })
			}
		}
		w.write(m.Pos, "};")
	}
	w.document(m.doc, func() { w.write(m.Pos, "@final struct _"+m.Name.Type+" {") })
	for _, f := range fields {
		w.document(f.doc, func() { w.member(f) })
	}
	if len(fields) == 0 {
		w.write(m.Pos, "uint8 "+placeholder+";")
	}
	w.write(m.Pos, "}; }; };")
	return w.tokens
}

func (w *writer) constant(f *Field) {
	w.write(f.Pos, "const "+f.elementType())
	w.write(f.namePos, "_"+f.name)
	w.write(f.valuePos, "= "+f.value+";")
}

func (w *writer) member(f *Field) {
	if f.optional {
		w.write(f.Pos, "@optional")
	}
	if f.value != "" {
		w.write(f.valuePos, "@default("+f.value+")")
	}
	switch {
	case f.shape != sequence:
		w.write(f.Pos, f.elementType())
	case f.length == "":
		w.write(f.Pos, "sequence<"+f.elementType()+">")
	default:
		w.write(f.Pos, "sequence<"+f.elementType()+", "+f.length+">")
	}
	w.write(f.namePos, "_"+f.name)
	if f.shape == array {
		w.write(f.Pos, "["+f.length+"]")
	}
	w.write(f.namePos, ";")
}

func (f *Field) elementType() string {
	switch {
	case f.primitive == "":
		return "::_" + f.Ref.Package + "::" + f.Ref.Kind + "::_" + f.Ref.Type
	case f.stringBound != "":
		return f.primitive + "<" + f.stringBound + ">"
	}
	return primitives[f.primitive]
}
