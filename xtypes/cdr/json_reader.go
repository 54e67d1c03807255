package cdr

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// UnmarshalJSON sets m from its JSON form; see [JSONMessage]. As in package
// json, null leaves m as it is. Bounds are checked when m is encoded.
func UnmarshalJSON(data []byte, m JSONMessage) error {
	var r JSONReader
	dec := json.NewDecoder(bytes.NewReader(data))
	dec.UseNumber()
	if err := dec.Decode(&r.value); err != nil {
		return fmt.Errorf("cdr: read JSON: %w", err)
	}
	if _, err := dec.Token(); !errors.Is(err, io.EOF) {
		return errors.New("cdr: read JSON: more text follows the value")
	}
	if !r.Null() {
		m.DecodeJSON(&r)
	}
	return r.err
}

// A JSONReader is a cursor over a parsed JSON text. It keeps the first error,
// with the path to the value at fault, and gives zeros from then on.
type JSONReader struct {
	value any // under the cursor, as package json parsed it
	open  []jsonContainer
	err   error
}

// jsonContainer is an object or list that the cursor is in.
type jsonContainer struct {
	members  map[string]any // those not yet read
	read     int
	name     string
	elements []any
	index    int
}

// Fail records a fault in the value under the cursor.
func (r *JSONReader) Fail(problem string) {
	if r.err != nil {
		return
	}
	var path strings.Builder
	for _, c := range r.open {
		if c.elements != nil {
			fmt.Fprintf(&path, "[%d]", c.index)
		} else if c.name != "" {
			path.WriteString("." + c.name)
		}
	}
	if path.Len() > 0 {
		problem = strconv.Quote(strings.TrimPrefix(path.String(), ".")) + ": " + problem
	}
	r.err = errors.New("cdr: read JSON: " + problem)
}

func (r *JSONReader) want(what string) {
	if r.err == nil {
		got, _ := json.Marshal(r.value) // it came from JSON
		r.Fail(fmt.Sprintf("want %s, got %.40s", what, got))
	}
}

func (r *JSONReader) top() *jsonContainer { return &r.open[len(r.open)-1] }

// Null reports whether the value is null.
func (r *JSONReader) Null() bool { return r.value == nil }

// BeginObject enters an object. [JSONReader.EndObject] leaves it.
func (r *JSONReader) BeginObject() {
	members, ok := r.value.(map[string]any)
	if !ok {
		r.want("an object")
	}
	r.open = append(r.open, jsonContainer{members: members})
}

// Member moves to the named member, and reports whether it is there and not null.
//
//go:noinline
func (r *JSONReader) Member(name string) bool {
	c := r.top()
	c.name, r.value = name, c.members[name]
	delete(c.members, name)
	if r.Null() || r.err != nil {
		return false
	}
	c.read++
	return true
}

// Selects says whether the union discriminator just read selects the branch read
// before it. If not, and there was such a branch, the reading fails.
//
//go:noinline
func (r *JSONReader) Selects(same bool) {
	if !same && r.top().read > 1 {
		r.Fail("it does not select the branch that is given")
	}
}

// Keys returns the names of the object's members, for reading a map.
func (r *JSONReader) Keys() []string { return slices.Sorted(maps.Keys(r.top().members)) }

// Key moves to a member's name, to read it as a map key. [JSONReader.Member] then moves to its value.
//
//go:noinline
func (r *JSONReader) Key(name string) { r.top().name, r.value = name, name }

// EndObject leaves an object. A member that was not read is an error.
func (r *JSONReader) EndObject() {
	if c := r.top(); len(c.members) > 0 {
		c.name = r.Keys()[0]
		r.Fail("unexpected member")
	}
	r.open = r.open[:len(r.open)-1]
}

// BeginList enters a list and returns its length. [JSONReader.EndList] leaves it.
func (r *JSONReader) BeginList() int {
	elements, ok := r.value.([]any)
	if !ok {
		r.want("a list")
	}
	r.open = append(r.open, jsonContainer{elements: elements})
	return len(elements)
}

// BeginArray enters a list that must have n elements.
func (r *JSONReader) BeginArray(n int) {
	if elements, ok := r.value.([]any); ok && len(elements) != n {
		r.Fail(fmt.Sprintf("want %d elements, got %d", n, len(elements)))
	}
	r.BeginList()
}

// Element moves to an element of the list.
//
//go:noinline
func (r *JSONReader) Element(i int) {
	c := r.top()
	c.index, r.value = i, nil
	if i < len(c.elements) {
		r.value = c.elements[i]
	}
}

// EndList leaves a list.
//
//go:noinline
func (r *JSONReader) EndList() { r.open = r.open[:len(r.open)-1] }
