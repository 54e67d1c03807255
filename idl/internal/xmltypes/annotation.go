package xmltypes

import (
	"strings"

	"github.com/zdds-go/zdds/internal/xmltree"
)

// annotations writes e's comment, and the annotations that its attributes and <annotate> elements stand for.
func (t *translator) annotations(e *xmltree.Element) {
	var doc strings.Builder
	for line := range strings.Lines(strings.TrimSpace(e.Comment)) {
		doc.WriteString("// " + strings.TrimSpace(line) + "\n")
	}
	t.doc = doc.String()
	for i := range e.Attrs {
		a := &e.Attrs[i]
		switch name := xmltree.Fold(a.Name); name {
		case "key", "optional", "external", "mustunderstand", "nonserialized", "defaultliteral", "ignoreliteralnames":
			t.flag(a, name, "")
		case "pointer":
			t.flag(a, "external", "")
		case "nested", "toplevel", "defaultnested":
			t.flag(a, name, "@"+name+"(FALSE)")
		case "id", "bitbound", "min", "max":
			t.annotate(a, name, t.expression)
		case "default":
			t.annotate(a, name, func(a *xmltree.Attr) { t.value(e, a) })
		case "extensibility", "autoid", "tryconstruct", "unit", "hashid":
			t.annotate(a, name, t.text)
		case "datarepresentation", "alloweddatarepresentation":
			t.annotate(a, name, func(a *xmltree.Attr) {
				t.expression(&xmltree.Attr{Name: a.Name, Value: strings.ToUpper(a.Value), ValueOffset: a.ValueOffset})
			})
		}
	}
	for _, child := range e.Children {
		if child.Is("annotate") {
			t.application(child)
		}
	}
}

// flag writes an annotation if a is true, and otherwise what stands for false, if anything.
func (t *translator) flag(a *xmltree.Attr, name, whenFalse string) {
	t.used[a] = true
	switch strings.ToLower(a.Value) {
	case "true", "1":
		t.write(a.Offset, "@"+name+"(TRUE)")
	case "false", "0":
		if whenFalse != "" {
			t.write(a.Offset, whenFalse)
		}
	default:
		t.errorf(a.ValueOffset, "%s is %q, not true or false", a.Name, a.Value)
	}
}

func (t *translator) annotate(a *xmltree.Attr, name string, argument func(*xmltree.Attr)) {
	t.used[a] = true
	t.write(a.Offset, "@"+name+"(")
	argument(a)
	t.write(a.Offset, ")")
}

// application writes an <annotate>, whose members are the arguments.
func (t *translator) application(e *xmltree.Element) {
	name := t.need(e, "name")
	if name == nil {
		return
	}
	if !scoped.MatchString(name.Value) {
		t.errorf(name.ValueOffset, "%q is not the name of an annotation", name.Value)
		return
	}
	t.write(name.ValueOffset, "@"+name.Value)
	separator := "("
	for _, argument := range t.children(e, "member") {
		t.write(argument.Offset, separator)
		t.name(argument)
		t.write(argument.Offset, "=")
		t.expression(t.need(argument, "value"))
		separator = ","
	}
	if separator == "," {
		t.write(e.Offset, ")")
	}
}
