package idl_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/zdds-go/zdds/idl"
)

// sameTypes pairs XML with the IDL that it stands for.
var sameTypes = map[string]struct{ xml, idl string }{
	"members": {`
		<module name="m">
		  <const name="N" type="int32" value="2 + 1"/>
		  <!-- A pulse. -->
		  <struct name="Base" extensibility="mutable" nested="true" autoid="hash">
		    <member name="name" type="string" stringMaxLength="(m::N)" key="true" id="7"/> <!-- not the next one's -->
		    <member name="struct" type="wstring" stringMaxLength="-1" optional="true" key="false" hashid="x"/>
		  </struct>
		  <struct name="S" baseType="::m::Base" extensibility="mutable">
		    <member name="grid" type="float64" sequenceMaxLength="N" arrayDimensions="2, N" mustUnderstand="true"/>
		    <member name="all" type="nonBasic" nonBasicTypeName="Base" sequenceMaxLength="-1" tryConstruct="trim"/>
		    <member name="speed" type="float32" min="-1" max="1e3" default="2.5" unit="m/s"/>
		    <member name="on" type="boolean" default="true"><annotate name="id"><member name="value" value="99"/></annotate></member>
		    <member name="table" type="byte" sequenceMaxLength="4" mapKeyType="string" mapKeyStringMaxLength="8" mapMaxLength="-1"/>
		  </struct>
		</module>`, `
		module m {
		  const long N = 3;
		  // A pulse.
		  @mutable @nested @autoid(HASH) struct Base { @key @id(7) string<3> name; @optional @hashid("x") wstring _struct; };
		  @mutable struct S : Base {
		    @must_understand sequence<double, 3> grid[2][3];
		    @try_construct(TRIM) sequence<Base> all;
		    @min(-1) @max(1e3) @default(2.5) @unit("m/s") float speed;
		    @default(TRUE) @id(99) boolean on;
		    map<string<8>, sequence<octet, 4> > table;
		  };
		};`},
	"unions and enums": {`
		<enum name="E" bitBound="8"><enumerator name="A" value="3"/><enumerator name="B" defaultLiteral="true"/></enum>
		<bitmask name="F" bitBound="16"><flag name="X" position="4"/><flag name="Y"/></bitmask>
		<forward_dcl name="U" kind="union"/>
		<union name="U" extensibility="appendable">
		  <discriminator type="nonBasic" nonBasicTypeName="E"/>
		  <case><caseDiscriminator value="(A)"/><member name="next" type="nonBasic" nonBasicTypeName="U" external="true"/></case>
		  <case><caseDiscriminator value="default"/><member name="c" type="char8"/></case>
		</union>
		<union name="C"><discriminator type="char8"/>
		  <case><caseDiscriminator value="a"/><caseDiscriminator value="'b'"/><member name="x" type="int8"/></case>
		</union>`, `
		@bit_bound(8) enum E { @value(3) A, @default_literal B };
		@bit_bound(16) bitmask F { @position(4) X, Y };
		union U;
		@appendable union U switch (E) { case A: @external U next; default: char c; };
		union C switch (char) { case 'a': case 'b': int8 x; };`},
	"a character that is not ASCII": {`<const name="C" type="char16" value="é"/>`, `const wchar C = L'é';`},
	"Connext": {`
		<directive kind="copy">text</directive>
		<const name="QUOTED" type="string" value="&quot;a b&quot;"/><const name="BARE" type="string" value="a; &quot;b\"/>
		<valuetype name="V" typeModifier="none" topLevel="false"><member name="n" type="unsignedLongLong" visibility="public"/></valuetype>
		<annotation name="note"><member name="level" type="long" default="1"/></annotation>
		<struct name="S" data_representation="xcdr|xcdr2"><annotate name="note"/><member name="d" type="longDouble"/></struct>`, `
		const string QUOTED = "a b"; const string BARE = "a; \"b\\";
		@nested struct V { unsigned long long n; };
		@annotation note { long level default 1; };
		@note @data_representation(XCDR1 | XCDR2) struct S { long double d; };`},
	"Fast DDS": {`
		<type><typedef name="T" type="int32" key_type="int16" mapMaxLength="2" arrayDimensions="5"/></type>
		<type>
		  <bitset name="B"><bitfield name="a" bit_bound="3"/><bitfield bit_bound="4"/><bitfield name="d" bit_bound="12" type="int16"/></bitset>
		  <bitmask name="F" bit_bound="8"><bit_value name="X" position="2"/></bitmask>
		  <struct name="S"><member name="b" type="B"/></struct>
		</type>`, `
		typedef map<short, long, 2> T[5];
		bitset B { bitfield<3> a; bitfield<4>; bitfield<12, short> d; };
		@bit_bound(8) bitmask F { @position(2) X };
		struct S { B b; };`},
}

func loadXML(text string) (*idl.Program, error) {
	return tree{"main.xml": text}.load(idl.Options{}, "main.xml")
}

func wantSameModel(t *testing.T, xmlText, idlText string) {
	t.Helper()
	model := func(path, text string) string {
		return regexp.MustCompile(`main\.\w+`).ReplaceAllString(dump(tree{path: text}.mustLoad(t, idl.Options{}, path)), "")
	}
	if diff := cmp.Diff(model("main.idl", idlText), model("main.XML", xmlText)); diff != "" {
		t.Errorf("(-IDL +XML):\n%s", diff)
	}
}

func TestXMLGivesTheModelOfIDL(t *testing.T) {
	for name, pair := range sameTypes {
		t.Run(name, func(t *testing.T) {
			text := `<dds xmlns="http://www.omg.org/dds"><types>` + pair.xml + `</types><qos_library/></dds>`
			wantSameModel(t, text, pair.idl)
			if prog, _ := loadXML(text); len(prog.Diagnostics) > 0 {
				t.Error(prog.Diagnostics)
			}
		})
	}
}

func TestXMLAsPeopleSaveIt(t *testing.T) {
	const text = "<?xml version='1.0' encoding='ISO-8859-1'?>\r\n<types>\r\n<const name = 'C' type='string' value='é'/></types>"
	latin1, _ := charmap.ISO8859_1.NewEncoder().String(text)
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	for _, saved := range []string{latin1, utf16, "\ufeff" + text, strings.Replace(text, "ISO-8859-1'?>", "UTF-8'?><!-- \xa9 -->", 1)} {
		wantSameModel(t, saved, `const string C = "é";`)
	}
}

func TestXMLAndIDLIncludeEachOther(t *testing.T) {
	prog := tree{
		"a.idl":     "#include \"b.xml\"\nstruct A { B b; };",
		"b.xml":     `<types><include file="c.xml"/><struct name="B"><member name="c" type="nonBasic" nonBasicTypeName="C"/></struct></types>`,
		"inc/c.xml": `<types><include file="../b.xml"/><include file="d.idl"/><typedef name="C" type="D"/></types>`,
		"inc/d.idl": "typedef long D;",
	}.mustLoad(t, idl.Options{IncludeDirs: []string{"inc"}}, "a.idl", "b.xml")
	var names []string
	for _, file := range prog.Files {
		names = append(names, file.Decls[0].Name())
	}
	if got := strings.Join(names, " "); got != "D C B A" {
		t.Errorf("the files declare %s", got)
	}
}

func TestXMLFaultsHaveTheirPlace(t *testing.T) {
	member := func(attributes string) string { return "<struct name='S'>\n<member " + attributes + "/></struct>" }
	for text, want := range map[string]string{
		member(`name="a" type="nonBasic" nonBasicTypeName="Nope"`):  "2:52: unknown type Nope",
		member(`name="a" type="nonBasic"`):                          "2:1: <member> needs the attribute nonBasicTypeName",
		member(`name="a; long b" type="int32"`):                     `2:15: "a; long b" is not a name`,
		member(`name="a" type="int32" key="yes"`):                   `2:36: key is "yes", not true or false`,
		member(`name="a" type="int32" kye="true"`):                  "2:31: warning: the attribute kye means nothing",
		member(`name="a" type="int32" arrayDimensions="1)]; x[(1"`): "2:48: arrayDimensions is",
		member(`name="a" type="int32" sequenceMaxLength=""`):        `2:50: sequenceMaxLength is ""`,
		member(`name="a" type="int32" name="b"`):                    "2:31: malformed XML",
		"\n<struct name='S'><membr/></struct>":                      "2:18: <membr> cannot stand in this <struct>",
		"\n<strct/>":                                                "2:1: <strct> is not an XML type",
		"\n<union name='U'/>":                                       "2:1: <union> must start with a <discriminator>",
		"\n<include file='no.xml'/>":                                "2:16: cannot find no.xml",
		"\n<struct>":                                                "2:16: malformed XML",
	} {
		prog, _ := loadXML("<types>" + text + "</types>")
		if got := prog.Diagnostics.Error(); !strings.HasPrefix(got, "main.xml:"+want) {
			t.Errorf("want %s, got %s", want, got)
		}
	}
	_, err := loadXML("<dds><qos_library/></dds>")
	wantError(t, err, "this XML file declares no types")
}

func FuzzXML(f *testing.F) {
	for _, pair := range sameTypes {
		f.Add("<types>" + pair.xml + "</types>")
	}
	f.Fuzz(func(t *testing.T, text string) {
		prog, _ := loadXML(text)
		checkProgram(t, prog)
	})
}
