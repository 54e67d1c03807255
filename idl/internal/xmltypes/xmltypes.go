// Package xmltypes reads types in XML: the form of DDS-XTypes 1.3, 7.3.2, and Connext's and Fast DDS's
// dialects of it. It turns them into the tokens of the same types in IDL, at the positions of the
// source, so that one checker serves both.
package xmltypes

import (
	"path/filepath"
	"strings"

	"github.com/zdds-go/zdds/idl/internal/scan"
	"github.com/zdds-go/zdds/idl/internal/source"
	"github.com/zdds-go/zdds/internal/xmltree"
)

// IsXML reports whether the file at path is one of XML.
func IsXML(path string) bool { return strings.EqualFold(filepath.Ext(path), ".xml") }

// Translate emits each top-level definition of f, and calls include for each file that it includes.
func Translate(f *source.File, report *source.Report, emit func([]scan.Token), include func(name string, at source.Pos)) {
	root, malformed := xmltree.Parse(f.Text)
	if malformed != nil {
		report.Errorf(source.Pos{File: f, Offset: malformed.Offset}, "%v", malformed)
		return
	}
	t := &translator{file: f, report: report, used: map[*xmltree.Attr]bool{}}
	sections := typeSections(root)
	if sections == nil {
		t.errorf(root.Offset, "this XML file declares no types: <%s> holds no <types>", root.Name)
	}
	for _, section := range sections {
		for _, e := range definitions(section) {
			if e.Is("include") {
				if file := t.need(e, "file"); file != nil {
					include(strings.ReplaceAll(file.Value, `\`, "/"), t.pos(file.ValueOffset))
				}
				continue
			}
			before := report.Errors()
			t.tokens = nil
			t.definition(e)
			if report.Errors() == before && t.tokens != nil {
				emit(t.tokens)
			}
		}
	}
}

// typeSections finds the types among whatever else a file holds.
func typeSections(e *xmltree.Element) (sections []*xmltree.Element) {
	if e.Is("types", "type_library") {
		return []*xmltree.Element{e}
	}
	if e.Is("dds", "profiles") {
		for _, child := range e.Children {
			sections = append(sections, typeSections(child)...)
		}
	}
	return sections
}

// definitions returns the children of a section or module. Fast DDS wraps them in <type>.
func definitions(e *xmltree.Element) (all []*xmltree.Element) {
	for _, child := range e.Children {
		if child.Is("type") {
			all = append(all, child.Children...)
		} else {
			all = append(all, child)
		}
	}
	return all
}

func (t *translator) definition(e *xmltree.Element) {
	switch {
	case e.Is("module"):
		t.open(e, "module")
		t.write(e.Offset, "{")
		for _, child := range definitions(e) {
			if !child.Is("annotate") {
				t.definition(child)
			}
		}
		t.write(e.Offset, "}")
	case e.Is("struct", "valuetype"):
		t.structure(e)
	case e.Is("union"):
		t.union(e)
	case e.Is("enum"):
		t.enumerated(e, "enum", "value", "enumerator")
	case e.Is("bitmask"):
		t.enumerated(e, "bitmask", "position", "flag", "bit_value")
	case e.Is("bitset"):
		t.bitset(e)
	case e.Is("typedef"):
		t.annotations(e)
		t.write(e.Offset, "typedef")
		t.declarator(e)
	case e.Is("const"):
		t.constant(e)
	case e.Is("forward_dcl"):
		t.forward(e)
	case e.Is("annotation"):
		t.annotationType(e)
	case e.Is("directive"):
		return // Connext's, to copy text into the code that it generates
	case e.Is("include"):
		t.errorf(e.Offset, "<include> cannot stand in a module; move it to <types>")
		return
	default:
		t.errorf(e.Offset, "<%s> is not an XML type, such as <struct>, <union>, <enum> or <typedef>", e.Name)
		return
	}
	t.write(e.Offset, ";")
	t.finish(e)
}

// open starts a declaration with its annotations, keyword and name.
func (t *translator) open(e *xmltree.Element, keyword string) {
	t.annotations(e)
	t.write(e.Offset, keyword)
	t.name(e)
}

func (t *translator) base(e *xmltree.Element) {
	if base := t.take(e, "baseType", "baseClass"); base != nil && base.Value != "" {
		t.write(base.Offset, ":")
		t.scopedName(base)
	}
}

func (t *translator) structure(e *xmltree.Element) {
	t.open(e, "struct")
	t.base(e)
	t.write(e.Offset, "{")
	for _, member := range t.children(e, "member") {
		t.member(member)
	}
	t.write(e.Offset, "}")
}

func (t *translator) member(e *xmltree.Element) {
	t.annotations(e)
	t.declarator(e)
	t.write(e.Offset, ";")
	t.finish(e)
}

func (t *translator) union(e *xmltree.Element) {
	t.open(e, "union")
	if base := t.take(e, "baseType"); base != nil {
		t.errorf(base.Offset, "a union cannot have a base")
	}
	children := t.children(e, "discriminator", "case")
	if len(children) == 0 || !children[0].Is("discriminator") {
		t.errorf(e.Offset, "<%s> must start with a <discriminator>", e.Name)
		return
	}
	discriminator := children[0]
	t.write(discriminator.Offset, "switch (")
	t.annotations(discriminator)
	t.elementType(discriminator, valueType)
	t.finish(discriminator)
	t.write(discriminator.Offset, ") {")
	for _, branch := range children[1:] {
		t.branch(branch, discriminator)
	}
	t.write(e.Offset, "}")
}

func (t *translator) branch(e, discriminator *xmltree.Element) {
	var members []*xmltree.Element
	children := t.children(e, "caseDiscriminator", "member")
	for _, child := range children {
		if child.Is("member") {
			members = append(members, child)
		} else if label := t.need(child, "value"); label != nil && label.Value == "default" {
			t.write(label.ValueOffset, "default :")
		} else if label != nil {
			t.write(label.ValueOffset, "case")
			t.value(discriminator, label)
			t.write(label.ValueOffset, ":")
		}
	}
	if !e.Is("case") || len(members) != 1 || len(children) == 1 {
		t.errorf(e.Offset, "expected a <case> with at least one <caseDiscriminator>, and one <member>")
		return
	}
	t.member(members[0])
}

// enumerated writes an enum or a bitmask, whose literals have their numbers in an annotation.
func (t *translator) enumerated(e *xmltree.Element, keyword, annotation string, literals ...string) {
	t.open(e, keyword)
	t.write(e.Offset, "{")
	for i, literal := range t.children(e, literals...) {
		if i > 0 {
			t.write(literal.Offset, ",")
		}
		t.annotations(literal)
		if number := t.take(literal, annotation, "value"); number != nil {
			t.annotate(number, annotation, t.expression)
		}
		t.name(literal)
		t.finish(literal)
	}
	t.write(e.Offset, "}")
}

func (t *translator) bitset(e *xmltree.Element) {
	t.open(e, "bitset")
	t.base(e)
	t.write(e.Offset, "{")
	for _, field := range t.children(e, "bitfield") {
		t.write(field.Offset, "bitfield <")
		t.expression(t.need(field, "bitBound"))
		if field.Attr("type") != nil {
			t.write(field.Offset, ",")
			t.elementType(field, valueType)
		}
		t.write(field.Offset, ">")
		if name := t.take(field, "name"); name != nil && name.Value != "" {
			t.name(field)
		}
		t.write(field.Offset, ";")
		t.finish(field)
	}
	t.write(e.Offset, "}")
}

func (t *translator) constant(e *xmltree.Element) {
	t.annotations(e)
	t.write(e.Offset, "const")
	t.declarator(e)
	t.write(e.Offset, "=")
	t.value(e, t.need(e, "value"))
}

func (t *translator) forward(e *xmltree.Element) {
	keyword := "struct"
	if kind := t.take(e, "kind"); kind != nil && strings.EqualFold(kind.Value, "union") {
		keyword = "union"
	}
	t.open(e, keyword)
}

func (t *translator) annotationType(e *xmltree.Element) {
	t.write(e.Offset, "@annotation")
	t.name(e)
	t.write(e.Offset, "{")
	for _, parameter := range t.children(e, "member") {
		t.declarator(parameter)
		if value := t.take(parameter, "default", "value"); value != nil {
			t.write(value.Offset, "default")
			t.value(parameter, value)
		}
		t.write(parameter.Offset, ";")
		t.finish(parameter)
	}
	t.write(e.Offset, "}")
}
