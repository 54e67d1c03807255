package idl

import (
	"maps"
	"slices"

	"github.com/zdds-go/zdds/idl/internal/source"
)

// corbaSequences are the element types of CORBA's standard sequences: LongSeq and so on.
var corbaSequences = map[string]string{
	"Boolean": "boolean", "Char": "char", "WChar": "wchar", "Octet": "octet", "Int8": "int8", "UInt8": "uint8",
	"Short": "short", "UShort": "unsigned short", "Long": "long", "ULong": "unsigned long",
	"LongLong": "long long", "ULongLong": "unsigned long long",
	"Float": "float", "Double": "double", "LongDouble": "long double", "String": "string", "WString": "wstring",
}

// taoInclude stands in for an include such as <tao/LongSeq.pidl>, which OpenDDS
// files use and few Go programmers have installed. It is nil for any other name.
func (l *loader) taoInclude(include string, at source.Pos) *source.File {
	if f := l.tao[include]; f != nil {
		return f
	}
	text := ""
	for _, name := range slices.Sorted(maps.Keys(corbaSequences)) {
		switch header := "tao/" + name + "Seq.pidl"; include {
		case header:
			text = "module CORBA { typedef sequence<" + corbaSequences[name] + "> " + name + "Seq; };"
		case "tao/orb.idl", "orb.idl":
			text += "#include <" + header + ">\n"
		}
	}
	if text != "" {
		l.tao[include] = &source.File{Path: include, Text: text, IncludedAt: at}
	}
	return l.tao[include]
}
