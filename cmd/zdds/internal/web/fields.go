package web

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/zdds-go/zdds/xtypes"
	"github.com/zdds-go/zdds/xtypes/dynamic"
)

// What the page is shown of a value is bounded, whatever its size.
const (
	maxFields   = 300
	maxElements = 9 // of a sequence or an array; a covariance of three axes has so many
	maxText     = 400
)

// A field is a leaf of a value.
type field struct {
	// Path is as dynamic.Value.Field takes it.
	Path    string `json:"path"`
	Text    string `json:"text"`
	Numeric bool   `json:"numeric,omitempty"`

	key bool
}

func abridge(text string) string {
	if len(text) <= maxText {
		return text
	}
	return strings.ToValidUTF8(text[:maxText], "") + "…"
}

type fieldLister struct {
	value  *dynamic.Value
	limit  int
	visits int
	fields []field
}

// fieldsOf returns the first leaves of a value, up to limit.
func fieldsOf(v *dynamic.Value, limit int) []field {
	l := fieldLister{value: v, limit: limit, fields: []field{}}
	l.members("", v.Type().Model(), false)
	return l.fields
}

// done also counts what gives no field, such as an array of empty structs.
func (l *fieldLister) done() bool { return len(l.fields) >= l.limit || l.visits >= 8*maxFields }

func (l *fieldLister) members(prefix string, t xtypes.Type, key bool) {
	switch t := xtypes.Resolve(t).(type) {
	case *xtypes.Struct:
		for _, m := range t.AllMembers() {
			l.add(prefix+m.Name, m.Type, key || prefix == "" && m.Key)
		}
	case *xtypes.Union:
		l.add(prefix+"_d", t.Discriminator.Type, key)
		for _, b := range t.Branches {
			l.add(prefix+b.Name, b.Type, key)
		}
	}
}

func (l *fieldLister) add(path string, t xtypes.Type, key bool) {
	if l.done() {
		return
	}
	l.visits++
	f, err := l.value.Field(path)
	if err != nil {
		return // a branch that is not selected
	}
	leaf := func(text string, numeric bool) { l.fields = append(l.fields, field{path, text, numeric, key}) }
	if !f.Present() {
		leaf("absent", false)
		return
	}
	switch t := xtypes.Resolve(t).(type) {
	case *xtypes.Struct, *xtypes.Union:
		l.members(path+".", t, key)
	case *xtypes.Sequence:
		l.elements(path, f, t.Elem.Type, key)
	case *xtypes.Array:
		l.elements(path, f, t.Elem.Type, key)
	case *xtypes.String:
		leaf(strconv.Quote(abridge(f.String())), false)
	case xtypes.Primitive:
		leaf(f.String(), !t.IsChar())
	default:
		leaf(abridge(f.String()), false)
	}
}

func (l *fieldLister) elements(path string, f dynamic.Field, element xtypes.Type, key bool) {
	const shownBytes = 16
	n := f.Len()
	if b := f.Bytes(); len(b) > maxElements {
		text := fmt.Sprintf("%d bytes: % x", n, b[:min(n, shownBytes)])
		if n > shownBytes {
			text += " …"
		}
		l.fields = append(l.fields, field{path, text, false, key})
		return
	}
	if n == 0 || n > maxElements {
		l.fields = append(l.fields, field{path, fmt.Sprintf("%d elements", n), false, key})
	}
	for i := range min(n, maxElements) {
		l.add(fmt.Sprintf("%s[%d]", path, i), element, key)
	}
}
