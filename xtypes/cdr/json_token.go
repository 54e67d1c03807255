package cdr

import "encoding/json"

type jsonKind uint8

const (
	jsonNull jsonKind = iota
	jsonBool
	jsonNumber
	jsonString
	jsonList
	jsonObject
	// These two are what [JSONReader.Chars] makes of a string.
	charList
	charElement
)

// A jsonToken is a value, or the name of a member. The tokens of a list's elements,
// or of an object's names and values in turn, follow its own.
type jsonToken struct {
	kind       jsonKind
	encoded    bool  // a string that has escapes or is not UTF-8
	start, end int32 // in the text, with any quotes or brackets
	length     int32 // in elements or members
	next       int32 // the first token that is no part of this one
}

func (t jsonToken) source(text []byte) []byte { return text[t.start:t.end] }

// content returns the characters of a string, and the source of anything else.
// The result may be part of text.
func (t jsonToken) content(text []byte) []byte {
	switch {
	case t.kind != jsonString:
		return t.source(text)
	case t.encoded:
		return unquote(t.source(text))
	}
	return text[t.start+1 : t.end-1]
}

func unquote(quoted []byte) []byte {
	var s string
	_ = json.Unmarshal(quoted, &s) // the scanner has checked it
	return []byte(s)
}
