package cdr

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode/utf16"
)

// UnmarshalJSON sets m from its JSON form; see [JSONMessage]. As in package json, a text
// that is only null leaves m as it is. Bounds are checked when m is encoded.
// An error is a [*JSONError].
func UnmarshalJSON(data []byte, m JSONMessage) error {
	r := jsonReaders.Get().(*JSONReader)
	defer r.release()
	var err error
	r.tokens, err = scanJSON(r.tokens, data)
	if err != nil {
		return err
	}
	r.text = data
	r.taken = append(r.taken[:0], make([]bool, len(r.tokens))...)
	r.moveTo(0)
	if !r.Null() {
		m.DecodeJSON(r)
	}
	return r.err
}

// A JSONReader is a cursor over a scanned JSON text, for generated code. It keeps
// the first error, with the path to the value at fault, and gives zeros from then on.
type JSONReader struct {
	text   []byte
	tokens []jsonToken
	taken  []bool // for the name of each member, whether it has been read
	value  jsonToken
	at     int32    // the index of value among the tokens
	chars  []uint16 // of the string that stands for a list
	open   []jsonContainer
	err    error
}

var jsonReaders = sync.Pool{New: func() any { return new(JSONReader) }}

func (r *JSONReader) release() {
	// A reader that has held a huge text is not reused, or small texts would keep its memory alive.
	const maxKept = 1 << 20
	if cap(r.tokens) <= maxKept {
		clear(r.open[:cap(r.open)])
		*r = JSONReader{tokens: r.tokens, taken: r.taken, open: r.open[:0]}
		jsonReaders.Put(r)
	}
}

// jsonContainer is an object or list that the cursor is in.
type jsonContainer struct {
	kind       jsonKind
	first, end int32 // its tokens
	next       int32 // the element or member after the latest
	length     int
	index      int              // of a list's latest element
	name       string           // of an object's latest member
	taken      int              // members that have been read
	present    int              // those of them that have a value
	byName     map[string]int32 // for a large object that is out of order
}

func (r *JSONReader) moveTo(token int32) { r.at, r.value = token, r.tokens[token] }

func (r *JSONReader) top() *jsonContainer { return &r.open[len(r.open)-1] }

// Fail records a fault in the value under the cursor.
func (r *JSONReader) Fail(problem string) {
	if r.err != nil {
		return
	}
	var path strings.Builder
	for _, c := range r.open {
		if c.kind != jsonObject {
			fmt.Fprintf(&path, "[%d]", c.index)
		} else if c.name != "" {
			path.WriteString("." + c.name)
		}
	}
	r.err = &JSONError{Path: strings.TrimPrefix(path.String(), "."), Problem: problem, Offset: int(r.value.start)}
}

// want fails because the value is not what the format describes.
func (r *JSONReader) want(format string, args ...any) {
	if r.err == nil {
		r.Fail(fmt.Sprintf("want %s, got %.40s", fmt.Sprintf(format, args...), r.value.source(r.text)))
	}
}

// Null reports whether the value is null.
func (r *JSONReader) Null() bool { return r.value.kind == jsonNull }

// Span returns where the value starts and ends in the text.
func (r *JSONReader) Span() (start, end int) { return int(r.value.start), int(r.value.end) }

// enter opens the value, or an empty container if the reading has failed.
func (r *JSONReader) enter() {
	c := jsonContainer{kind: r.value.kind}
	if r.err == nil {
		c.first, c.next, c.end, c.length = r.at+1, r.at+1, r.value.next, int(r.value.length)
	}
	r.open = append(r.open, c)
}

// BeginObject enters an object. [JSONReader.EndObject] leaves it.
func (r *JSONReader) BeginObject() {
	if r.value.kind != jsonObject {
		r.want("an object")
	}
	r.enter()
}

// NonNull moves to the named member, and reports whether it is there. It is for
// a type that has no null, and so fails on reading one.
//
//go:noinline
func (r *JSONReader) NonNull(name string) bool {
	c := r.top()
	c.name, r.value = name, jsonToken{}
	if c.taken == c.length || r.err != nil {
		return false
	}
	i := r.find(c, name)
	if i == 0 || r.taken[i] {
		return false
	}
	r.taken[i] = true
	r.moveTo(i + 1)
	c.next = r.value.next
	c.taken++
	c.present++
	return true
}

// Member moves to the named member, and reports whether it is there and not null.
//
//go:noinline
func (r *JSONReader) Member(name string) bool {
	found := r.NonNull(name)
	if found && r.Null() {
		r.top().present--
		return false
	}
	return found
}

// find returns the token of a member's name, or 0. Members mostly come in the order of the type.
func (r *JSONReader) find(c *jsonContainer, name string) int32 {
	const maxSearched = 32
	if c.next < c.end && string(r.content(c.next)) == name {
		return c.next
	}
	if c.length <= maxSearched {
		for i := c.first; i < c.end; i = r.tokens[i+1].next {
			if string(r.content(i)) == name {
				return i
			}
		}
		return 0
	}
	if c.byName == nil {
		c.byName = make(map[string]int32, c.length)
		for i := c.first; i < c.end; i = r.tokens[i+1].next {
			c.byName[string(r.content(i))] = i
		}
	}
	return c.byName[name]
}

func (r *JSONReader) content(token int32) []byte { return r.tokens[token].content(r.text) }

// Selects says whether the union discriminator just read selects the branch read
// before it. If not, and there was such a branch, the reading fails.
//
//go:noinline
func (r *JSONReader) Selects(same bool) {
	if !same && r.top().present > 1 {
		r.Fail("it does not select the branch that is given")
	}
}

// Keys returns the names of the object's members, for reading a map.
func (r *JSONReader) Keys() []string {
	c := r.top()
	names := make([]string, 0, c.length)
	for i := c.first; i < c.end; i = r.tokens[i+1].next {
		names = append(names, string(r.content(i)))
	}
	return names
}

// Key moves to a member's name, to read it as a map key. [JSONReader.Member] then moves to its value.
//
//go:noinline
func (r *JSONReader) Key(name string) {
	c := r.top()
	c.name = name
	r.moveTo(r.find(c, name))
}

// EndObject leaves an object. A member that was not read is an error.
func (r *JSONReader) EndObject() {
	if c := r.top(); c.taken < c.length && r.err == nil {
		r.failOnUnread(c)
	}
	r.open = r.open[:len(r.open)-1]
}

func (r *JSONReader) failOnUnread(c *jsonContainer) {
	unread := c.first
	for r.taken[unread] {
		unread = r.tokens[unread+1].next
	}
	r.moveTo(unread)
	c.name = string(r.content(unread))
	if names := r.Keys(); slices.Contains(names[slices.Index(names, c.name)+1:], c.name) {
		r.Fail("the member is given twice")
	} else {
		r.Fail("unexpected member")
	}
}

// Chars lets a string stand for a list of characters. It comes before
// [JSONReader.BeginList], or before [JSONReader.BeginArray], which pads the string with NULs.
func (r *JSONReader) Chars() {
	if r.value.kind != jsonString {
		return
	}
	r.chars = r.chars[:0]
	for _, c := range string(r.value.content(r.text)) {
		r.chars = utf16.AppendRune(r.chars, c)
	}
	r.value.kind, r.value.length = charList, int32(len(r.chars))
}

// BeginList enters a list and returns its length. [JSONReader.EndList] leaves it.
func (r *JSONReader) BeginList() int {
	if r.value.kind != jsonList && r.value.kind != charList {
		r.want("a list")
	}
	r.enter()
	return r.top().length
}

// BeginArray enters a list that must have n elements.
func (r *JSONReader) BeginArray(n int) {
	switch got := int(r.value.length); {
	case r.value.kind == jsonList && got != n:
		r.Fail(fmt.Sprintf("want %d elements, got %d", n, got))
	case r.value.kind == charList && got > n:
		r.Fail(fmt.Sprintf("want up to %d characters, got %d", n, got))
	}
	r.BeginList()
}

// Element moves to an element of the list.
//
//go:noinline
func (r *JSONReader) Element(i int) {
	c := r.top()
	switch {
	case c.kind == charList:
		r.value.kind = charElement
	case i >= c.length:
		r.value = jsonToken{}
	case i == c.index+1 && c.next != c.first:
		r.moveTo(c.next)
	default:
		r.moveTo(c.first)
		for range i {
			r.moveTo(r.value.next)
		}
	}
	c.index, c.next = i, r.value.next
}

// EndList leaves a list.
//
//go:noinline
func (r *JSONReader) EndList() { r.open = r.open[:len(r.open)-1] }
