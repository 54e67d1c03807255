package xmltypes

import (
	"strings"

	"github.com/zdds-go/zdds/internal/xmltree"
)

// primitives are the IDL types by their folded names in XML, of which all but XTypes' own are older.
var primitives = map[string]string{
	"boolean": "boolean", "bool": "boolean", "byte": "octet", "octet": "octet",
	"char8": "char", "char": "char", "char16": "wchar", "wchar": "wchar", "string": "string", "wstring": "wstring",
	"int8": "int8", "int16": "int16", "int32": "int32", "int64": "int64", "short": "int16", "long": "int32", "longlong": "int64",
	"uint8": "uint8", "uint16": "uint16", "uint32": "uint32", "uint64": "uint64",
	"ushort": "uint16", "ulong": "uint32", "ulonglong": "uint64",
	"unsignedshort": "uint16", "unsignedlong": "uint32", "unsignedlonglong": "uint64",
	"float32": "float", "float": "float", "float64": "double", "double": "double",
	"float128": "long double", "longdouble": "long double",
}

// primitiveOf returns the primitive that e's type attribute names, or "".
func primitiveOf(e *xmltree.Element) string {
	if a := e.Attr("type"); a != nil {
		return primitives[xmltree.Fold(a.Value)]
	}
	return ""
}

// typeAttrs name the attributes that together give a type that is no collection.
type typeAttrs struct{ kind, name, stringBound string }

var (
	valueType      = typeAttrs{"type", "nonBasicTypeName", "stringMaxLength"}
	keyType        = typeAttrs{"mapKeyType", "mapKeyNonBasicTypeName", "mapKeyStringMaxLength"}
	fastDDSKeyType = typeAttrs{"key_type", "mapKeyNonBasicTypeName", "mapKeyStringMaxLength"}
)

func (t *translator) elementType(e *xmltree.Element, attrs typeAttrs) {
	kind := t.need(e, attrs.kind)
	if kind == nil {
		return
	}
	switch primitive := primitives[xmltree.Fold(kind.Value)]; {
	case strings.EqualFold(kind.Value, "nonBasic"):
		t.scopedName(t.need(e, attrs.name))
	case primitive == "":
		t.scopedName(kind)
	case primitive == "string" || primitive == "wstring":
		t.write(kind.ValueOffset, primitive)
		if bound := t.take(e, attrs.stringBound); isBounded(bound) {
			t.write(bound.Offset, "<")
			t.expression(bound)
			t.write(bound.Offset, ">")
		}
	default:
		t.write(kind.ValueOffset, primitive)
	}
}

func isBounded(bound *xmltree.Attr) bool {
	return bound != nil && bound.Value != "-1" && bound.Value != "(-1)"
}

// declarator writes the type and the name of a member, typedef or constant.
// A sequence binds tightest, then an array, then a map; but for Fast DDS an array binds last.
func (t *translator) declarator(e *xmltree.Element) {
	t.children(e)
	key, dimensions := keyType, t.take(e, "arrayDimensions")
	if e.Attr(fastDDSKeyType.kind) != nil {
		key = fastDDSKeyType
	}
	if e.Attr(key.kind) == nil && e.Attr("mapMaxLength") == nil {
		t.sequence(e)
	} else {
		if dimensions != nil && key == keyType {
			t.errorf(dimensions.Offset, "the values of a map cannot be arrays with no name; give the array a <typedef>")
		}
		t.write(e.Offset, "map <")
		t.elementType(e, key)
		t.write(e.Offset, ",")
		t.sequence(e)
		t.endCollection(e, t.take(e, "mapMaxLength"))
	}
	t.name(e)
	if dimensions == nil {
		return
	}
	dimension := *dimensions
	for dimension.Value = range strings.SplitSeq(dimensions.Value, ",") {
		t.write(dimension.ValueOffset, "[")
		t.expression(&dimension)
		t.write(dimension.ValueOffset, "]")
	}
}

// sequence writes e's type, as a sequence if it has a length.
func (t *translator) sequence(e *xmltree.Element) {
	bound := t.take(e, "sequenceMaxLength")
	if bound == nil {
		t.elementType(e, valueType)
		return
	}
	t.write(bound.Offset, "sequence <")
	t.elementType(e, valueType)
	t.endCollection(e, bound)
}

func (t *translator) endCollection(e *xmltree.Element, bound *xmltree.Attr) {
	if isBounded(bound) {
		t.write(bound.Offset, ",")
		t.expression(bound)
	}
	t.write(e.Offset, ">")
}
