package xtypes

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

func (p *printer) printAnnotations(d Decl, a Aggregate) {
	p.line("@%v%s%s", d.Extensibility, when(d.Nested, " @nested"), when(a.AutoIDHash, " @autoid(HASH)"))
}

// memberList is the state of printing one aggregate's members.
type memberList struct {
	names  scope
	hashed bool
	nextID uint32
}

// name returns m's name, and the annotation that gives it its id, if it needs one.
func (l *memberList) name(m *Member) (name, annotation string) {
	name = l.names.claim(m.Name, fmt.Sprint("member_", m.ID))
	implied, hashed := l.nextID, HashedID(strings.TrimPrefix(name, "_"))
	if l.hashed {
		implied = hashed
	}
	l.nextID = m.ID + 1
	switch {
	case m.HasHashID && m.HashID == "" && m.ID == hashed:
		return name, "@hashid "
	case m.HasHashID && m.HashID != "" && m.ID == HashedID(m.HashID) && quote(m.HashID) == `"`+m.HashID+`"`:
		return name, "@hashid(" + quote(m.HashID) + ") "
	}
	return name, when(m.ID != implied, fmt.Sprintf("@id(%d) ", m.ID))
}

func (p *printer) member(l *memberList, m *Member) string {
	name, id := l.name(m)
	text := id + when(m.Key, "@key ") + when(m.Optional, "@optional ") + when(m.External, "@external ") +
		when(m.MustUnderstand, "@must_understand ") + tryConstructAnnotation(m.TryConstruct) +
		when(m.Unit != "", "@unit("+quote(m.Unit)+") ") + limitAnnotation("min", m.Min) + limitAnnotation("max", m.Max)
	return text + p.declarator(m.Type, name) + ";"
}

func (p *printer) printStruct(t *Struct) {
	name := p.begin(t)
	p.printAnnotations(t.Decl, t.Aggregate)
	if t.Base != nil {
		name += " : " + p.reference(t.Base)
	}
	p.line("struct %s {", name)
	own := p.names.within(t)
	list := memberList{names: own.names, hashed: t.AutoIDHash}
	all := t.AllMembers()
	for _, m := range all[:len(all)-len(t.Members)] {
		list.name(m)
	}
	p.modules = append(p.modules, own.path[len(own.path)-1])
	for _, inner := range p.inner[t] {
		p.spaced = false
		p.print(inner)
	}
	p.modules = p.modules[:len(p.modules)-1]
	for _, m := range t.Members {
		p.line("  %s", p.member(&list, m))
	}
	p.line("};")
}

func (p *printer) printUnion(t *Union) {
	name, d := p.begin(t), t.Discriminator
	p.printAnnotations(t.Decl, t.Aggregate)
	p.line("union %s switch (%s%s%s) {", name, when(d.Key, "@key "), tryConstructAnnotation(d.TryConstruct), p.reference(d.Type))
	list := memberList{names: scope{}, hashed: t.AutoIDHash}
	if t.Extensibility == Mutable {
		list.nextID = 1
	}
	for _, b := range t.Branches {
		var labels strings.Builder
		for _, l := range b.Labels {
			labels.WriteString("case " + p.label(Resolve(d.Type), l) + ": ")
		}
		p.line("  %s%s%s", labels.String(), when(b.IsDefault, "default: "), p.member(&list, &b.Member))
	}
	p.line("};")
}

func (p *printer) label(t Type, value int64) string {
	if enum, ok := t.(*Enum); ok {
		if l := enum.Literal(int32(value)); l != nil {
			path := p.names.declare(enum)
			return absolute(path[:len(path)-1]) + scopeSeparator + p.names.literal(enum, l)
		}
	}
	switch holder, _ := Holder(t); {
	case holder == Bool:
		return strings.ToUpper(strconv.FormatBool(value != 0))
	case holder == Char8:
		return "'" + escapeByte(byte(value)) + "'"
	case holder == Char16:
		return fmt.Sprintf(`L'\u%04x'`, value)
	case holder.IsUnsigned():
		return strconv.FormatUint(uint64(value), 10)
	}
	return strconv.FormatInt(value, 10)
}

func tryConstructAnnotation(t TryConstruct) string {
	return when(t == UseDefault, "@try_construct(USE_DEFAULT) ") + when(t == Trim, "@try_construct(TRIM) ")
}

func limitAnnotation(name string, v Value) string {
	switch v := v.(type) {
	case IntValue, UintValue:
		return fmt.Sprintf("@%s(%d) ", name, v)
	case FloatValue:
		text := strconv.FormatFloat(float64(v), 'g', -1, 64)
		text += when(!strings.ContainsAny(text, ".e"), ".0")
		return when(math.Abs(float64(v)) <= math.MaxFloat64, "@"+name+"("+text+") ")
	}
	return ""
}

// quote returns a string literal of printable ASCII.
func quote(text string) string {
	var b strings.Builder
	for _, c := range []byte(text) {
		b.WriteString(escapeByte(c))
	}
	return `"` + b.String() + `"`
}

func escapeByte(c byte) string {
	if c < ' ' || c > '~' || c == '"' || c == '\'' || c == '\\' {
		return fmt.Sprintf(`\%03o`, c)
	}
	return string(rune(c))
}
