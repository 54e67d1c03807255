package samples

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/zdds-go/zdds/xtypes"
	"github.com/zdds-go/zdds/xtypes/cdr"
)

// The words that stand for the present time, as in ros2 topic pub.
const (
	nowWord  = `"now"`
	autoWord = `"auto"`
)

// takeExtras moves into s what a sample's text may hold besides its type's JSON form:
// [infoMember], now and auto. It writes over them in the text, where all else keeps its place.
func takeExtras(text []byte, s *Sample, m members) error {
	x := extras{text: text, sample: s, members: m}
	x.stamped = bytes.Contains(text, []byte(nowWord)) || bytes.Contains(text, []byte(autoWord))
	if !x.stamped && !bytes.Contains(text, []byte(`"`+infoMember+`"`)) {
		return nil
	}
	return cdr.UnmarshalJSON(text, &x)
}

// extras is a [cdr.JSONMessage] that is only ever read.
type extras struct {
	text    []byte
	sample  *Sample
	members members
	stamped bool
	path    []string
}

func (*extras) EncodeJSON(*cdr.JSONWriter) {}

func (x *extras) DecodeJSON(r *cdr.JSONReader) { x.object(r, x.sample.Value.Type().Model()) }

func (x *extras) object(r *cdr.JSONReader, t xtypes.Type) {
	r.BeginObject()
	for _, name := range r.Keys() {
		r.Key(name)
		start, _ := r.Span()
		r.NonNull(name)
		if name == infoMember && len(x.path) == 0 {
			x.takeInfo(r, start)
		} else if x.stamped {
			x.findStamps(r, name, x.members.typeOf(t, name))
		}
	}
	r.EndObject()
}

// takeInfo reads the member whose name is at start, and blanks it and the comma that joins it.
func (x *extras) takeInfo(r *cdr.JSONReader, start int) {
	_, end := r.Span()
	x.sample.Info = readInfo(r)
	if before := bytes.TrimSpace(x.text[:start]); bytes.HasSuffix(before, []byte(",")) {
		start = len(before) - 1
	} else if after := bytes.TrimSpace(x.text[end:]); bytes.HasPrefix(after, []byte(",")) {
		end += bytes.IndexByte(x.text[end:], ',') + 1
	}
	blank(x.text[start:end])
}

func blank(text []byte) {
	for i, c := range text {
		if c != '\n' {
			text[i] = ' '
		}
	}
}

// findStamps looks through the value under the cursor, which is one step down the path.
func (x *extras) findStamps(r *cdr.JSONReader, step string, t xtypes.Type) {
	start, end := r.Span()
	if t == nil || start == end || t.Kind().IsPrimitive() {
		return
	}
	x.path = append(x.path, step)
	switch value := x.text[start:end]; {
	case string(value) == nowWord && x.members.isTime(t):
		x.takeStamp(value, "")
	case string(value) == autoWord && x.members.isHeader(t):
		x.takeStamp(value, ".stamp")
	case value[0] == '{' && t.Kind() != xtypes.KindMap:
		x.object(r, t)
	case value[0] == '[':
		x.list(r, elementOf(t))
	}
	x.path = x.path[:len(x.path)-1]
}

func (x *extras) list(r *cdr.JSONReader, element xtypes.Type) {
	// A path has one index for all the dimensions of an array.
	if element == nil || element.Kind().IsPrimitive() || element.Kind() == xtypes.KindArray {
		return
	}
	for i := range r.BeginList() {
		r.Element(i)
		x.findStamps(r, strconv.Itoa(i), element)
	}
	r.EndList()
}

// takeStamp notes a time, and leaves the default in the place of the word.
func (x *extras) takeStamp(word []byte, within string) {
	x.sample.stamps = append(x.sample.stamps, strings.Join(x.path, ".")+within)
	blank(word)
	copy(word, "{}")
}
