package dynamic

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/zdds-go/zdds/xtypes/cdr"
)

// SetJSON sets the part of v at a path, as [Value.Field] takes it, from that part's JSON form:
//
//	err := v.SetJSON("pose.position.x", []byte("1.5"))
//
// It creates what the path passes through: an absent optional member, a union's branch, a map's
// entry, or the element after a sequence's last. After an error v is as it was.
func (v *Value) SetJSON(path string, text []byte) error {
	if v.typ == nil {
		return ErrNoType
	}
	if err := v.typ.whole.set(v.edit(), strings.FieldsFunc(path, endsStep), text); err != nil {
		return fmt.Errorf("dynamic: set %q of %q: %w", path, v.typ.desc.Name, err)
	}
	return nil
}

// set changes n only once the text has been read.
func (s *slot) set(n *node, path []string, text []byte) error {
	if len(path) == 0 {
		fresh, err := s.parse(text)
		if err == nil {
			*n = fresh
		}
		return err
	}
	switch c := s.codec.(type) {
	case *structure:
		if m := c.member(path[0]); m != nil {
			return m.setIn(n.parts, path[1:], text)
		}
	case *union:
		return c.set(n, path, text)
	case *list:
		return c.set(n, path, text)
	case *mapping:
		return c.set(n, path, text)
	case *pointer:
		target := c.value(n)
		err := c.target.set(target, path, text)
		if err == nil {
			n.resize(1)[0] = *target
		}
		return err
	}
	return noStep(path[0])
}

func noStep(step string) error { return fmt.Errorf("there is no %q", step) }

// setDefault returns the default value with one part set.
func (s *slot) setDefault(path []string, text []byte) (fresh node, err error) {
	s.reset(&fresh)
	err = s.set(&fresh, path, text)
	return fresh, err
}

func (m *member) setIn(parts []node, path []string, text []byte) error {
	n := m.node(parts)
	err := m.set(n, path, text)
	if m.inline != nil {
		copy(m.span(parts), n.parts)
	}
	return err
}

func (u *union) set(n *node, path []string, text []byte) error {
	before := u.selected(n)
	if path[0] == cdr.DiscriminatorName {
		err := u.discriminator.setIn(n.parts, path[1:], text)
		if u.selected(n) != before {
			u.resetBranch(n)
		}
		return err
	}
	i := slices.IndexFunc(u.branches, func(b branch) bool { return b.name == path[0] })
	if i < 0 {
		return noStep(path[0])
	}
	b := u.branches[i]
	if b.member == before {
		return b.setIn(n.parts, path[1:], text)
	}
	fresh, err := b.setDefault(path[1:], text)
	if err == nil {
		n.parts[discriminatorPart].bits, n.parts[branchPart] = b.label, fresh
	}
	return err
}

func (l *list) set(n *node, path []string, text []byte) error {
	i, err := strconv.Atoi(path[0])
	length := l.length(n)
	switch {
	case err != nil || i < 0 || i > length || i == length && l.dims != nil:
		return noStep(path[0])
	case i < length && l.plain == nil:
		return l.elem.set(&n.parts[i], path[1:], text)
	}
	fresh, err := l.elem.setDefault(path[1:], text)
	if err != nil {
		return err
	}
	l.resize(n, max(length, i+1))
	if l.plain != nil {
		n.numbers.set(i, fresh.bits)
	} else {
		n.parts[i] = fresh
	}
	return nil
}

func (m *mapping) set(n *node, path []string, text []byte) error {
	quoted, _ := cdr.AppendJSON(nil, fieldJSON{plainText, &node{text: path[0]}}) // a string cannot fail
	entry, err := m.key.parse(quoted)
	if err != nil {
		return err
	}
	i, found := slices.BinarySearchFunc(n.parts, entry, m.compare)
	if found {
		return m.elem.set(&n.parts[i].parts[0], path[1:], text)
	}
	fresh, err := m.elem.setDefault(path[1:], text)
	if err == nil {
		entry.parts = []node{fresh}
		n.parts = slices.Insert(n.parts, i, entry)
	}
	return err
}

var plainText = new(text)

// parse returns the value that a JSON text gives.
func (s *slot) parse(text []byte) (node, error) {
	var n node
	if string(bytes.TrimSpace(text)) != "null" {
		err := cdr.UnmarshalJSON(text, fieldJSON{s.codec, &n})
		return n, err
	}
	if p, ok := s.codec.(*pointer); !ok || !p.nullable {
		return n, errors.New("it cannot be null")
	}
	return n, nil
}
