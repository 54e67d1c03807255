package codegen

import (
	"fmt"
	"go/token"
	"go/types"
	"hash/crc32"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/zdds-go/zdds/idl"
	"github.com/zdds-go/zdds/xtypes"
)

// A scope is a set of Go names. It holds the one rule for clashes: the name that
// comes later gets underscores at its end until it is free.
type scope map[string]bool

func newScope(reserved ...string) scope {
	s := scope{}
	for _, name := range reserved {
		s[name] = true
	}
	return s
}

func (s scope) take(name string) string {
	for s[name] || token.IsKeyword(name) {
		name += "_"
	}
	s[name] = true
	return name
}

// messageMethods are the exported methods of structs and unions. No field may
// have such a name, and nor may a type, since a base is a field.
var messageMethods = []string{
	"CDRType", "SizeCDR", "MarshalCDR", "UnmarshalCDR", "EncodeCDR", "DecodeCDR", "EncodeKeyCDR", "DecodeKeyCDR",
	"Equal", "Clone", "EncodeJSON", "DecodeJSON", "MarshalJSON", "UnmarshalJSON",
}

// standardMethods are those whose signatures go vet or package fmt prescribes.
var standardMethods = []string{
	"String", "Error", "GoString", "GobDecode", "GobEncode", "MarshalXML", "UnmarshalXML",
	"ReadByte", "ReadRune", "UnreadByte", "UnreadRune", "WriteByte",
}

// localNames matches the variables and imports of generated code.
var localNames = regexp.MustCompile(`^([a-z]|ok|key|elem|name|body|list|member|members|seen|attempt|disc|same|` +
	`dst|payload|data|topic|bytes|cdr|dds|fmt|maps|math|qos|rosidl|slices)[0-9]*$`)

// isLocalName reports whether an import by this name would be hidden, or hide something.
func isLocalName(name string) bool {
	return localNames.MatchString(name) || types.Universe.Lookup(name) != nil || token.IsExported(name)
}

// camel returns the exported form of an IDL name: frame_id gives FrameId. A name
// of several words all in capitals is lowered first, and one like UUID is not.
func camel(name string) string {
	if strings.Contains(strings.Trim(name, "_"), "_") {
		return camelValue(name)
	}
	return joinWords(name)
}

// camelValue is camel for constants, literals and flags, where capitals are only custom.
func camelValue(name string) string {
	if name == strings.ToUpper(name) {
		name = strings.ToLower(name)
	}
	return joinWords(name)
}

func joinWords(name string) string {
	var b strings.Builder
	for word := range strings.FieldsFuncSeq(name, func(r rune) bool { return !isAlphanumeric(r) }) {
		b.WriteString(strings.ToUpper(word[:1]) + word[1:])
	}
	return b.String()
}

func isAlphanumeric(r rune) bool {
	return r < unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r))
}

// exported makes a name of what camel leaves of _1 or __.
func exported(name string) string {
	if !token.IsExported(name) {
		return "X" + name
	}
	return name
}

func unexported(name string) string { return strings.ToLower(name[:1]) + name[1:] }

// sharedModules returns how many of the modules, from the outermost, the package's folder names already.
func (p *Package) sharedModules(modules []string) int {
	own, n := xtypes.SplitName(p.module), 0
	for p.module != "" && n < min(len(own), len(modules)) && own[n] == modules[n] {
		n++
	}
	return n
}

// declName returns the Go name that a declaration asks for.
func declName(d *idl.Decl, ros bool, pkg *Package) string {
	if d.Const != nil {
		return scopedGoName(d.Name(), camelValue, ros, pkg)
	}
	return scopedGoName(d.Name(), camel, ros, pkg)
}

// scopedGoName returns the Go name for a scoped one, whose last part is spelled by spell.
func scopedGoName(scoped string, spell func(string) string, ros bool, pkg *Package) string {
	parts := xtypes.SplitName(scoped)
	modules, name := parts[:len(parts)-1], spell(parts[len(parts)-1])
	var b strings.Builder
	shared := pkg.sharedModules(modules)
	for i, module := range modules {
		switch {
		case i < shared:
		case i == 0 && pkg.module == "" && strings.EqualFold(joinWords(module), joinWords(pkg.Name)):
		case ros && i == 1 && module == "msg":
		case ros && i == 2:
			b.WriteString(camel(strings.TrimSuffix(module, "_Constants")))
		default:
			b.WriteString(camel(module))
		}
	}
	return exported(b.String() + name)
}

// valueName returns the Go name that a literal or flag of t asks for: the type's
// and its own, without saying the type twice.
func valueName(t xtypes.Named, goName, value string) string {
	value = camelValue(value)
	rest, ok := strings.CutPrefix(value, camel(xtypes.LocalName(t.Declaration().Name)))
	if ok && token.IsExported(rest) {
		value = rest
	}
	return goName + value
}

const fileSuffix = "_zdds.go"

// fileStem returns the name of the Go file for a source that starts in the given modules, less its suffix.
func fileStem(modules []string, source string) string {
	base := filepath.Base(source)
	parts := append(slices.Clone(modules), strings.TrimSuffix(base, filepath.Ext(base)))
	for i, part := range parts {
		parts[i] = snake(part)
	}
	parts = slices.DeleteFunc(slices.Compact(parts), func(part string) bool { return part == "" })
	if len(parts) == 0 {
		return "types"
	}
	return strings.Join(parts, "_")
}

// shorten puts a hash in place of the end of a name or path that is longer than limit.
func shorten(name string, limit int) string {
	if len(name) <= limit {
		return name
	}
	hash := fmt.Sprintf("_%08x", crc32.ChecksumIEEE([]byte(name)))
	return strings.TrimRight(name[:limit-len(hash)], "/") + hash
}

var wordStart = regexp.MustCompile(`([a-z0-9])([A-Z][a-z])|([a-z])([A-Z])`)

// snake returns name in lower case with underscores between its words.
func snake(name string) string {
	name = strings.ToLower(wordStart.ReplaceAllString(name, "${1}${3}_${2}${4}"))
	return strings.Join(strings.FieldsFunc(name, func(r rune) bool { return !isAlphanumeric(r) }), "_")
}

// packageName returns a package name for a folder that holds no Go yet.
func packageName(dir string) string {
	name := strings.Map(func(r rune) rune {
		if r == '_' || isAlphanumeric(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, filepath.Base(dir))
	if !token.IsIdentifier(name) || name == "_" {
		return "types" + name
	}
	return name
}
