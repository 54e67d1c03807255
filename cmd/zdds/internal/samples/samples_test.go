package samples

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/zdds-go/zdds/internal/typetest"
	"github.com/zdds-go/zdds/xtypes/dynamic"
)

const source = `
struct Time { int32 sec; uint32 nanosec; };
struct Duration { int32 sec; uint32 nanosec; };
struct Header { Time stamp; string frame_id; };
struct Stamped { Header header; };
enum Power { OFF, ON };
struct T {
	@optional long n; @optional double x; @optional string text; @optional boolean flag; @optional Power power;
	@optional octet level; @optional sequence<octet> raw; @optional sequence<double> list; @optional sequence<char> name;
	@optional Header header; @optional sequence<Stamped> poses; @optional Duration limit; @optional map<long, string> names;
	@optional sequence<sequence<sequence<sequence<string> > > > deep;
};`

func newType(t testing.TB) *dynamic.Type {
	typ, err := dynamic.NewType(typetest.Compile(t, source)["T"])
	if err != nil {
		t.Fatal(err)
	}
	return typ
}

// read returns the members that each sample has, stamped at 12.5 s.
func read(typ *dynamic.Type, input io.Reader) (string, error) {
	var all []string
	for sample, err := range Read(input, typ) {
		if err == nil {
			err = sample.Stamp(time.Unix(12, 5e8))
		}
		if err != nil {
			return strings.Join(all, " | "), err
		}
		var present []string
		for _, name := range strings.Fields("n x text flag power level raw list name header poses limit names") {
			if f, _ := sample.Value.Field(name); f.Present() {
				present = append(present, name+"="+f.String())
			}
		}
		all = append(all, strings.Join(present, " "))
	}
	return strings.Join(all, " | "), nil
}

func TestReadTakesWhatPeopleTypeAndSave(t *testing.T) {
	const stamped = `{"stamp":{"sec":12,"nanosec":500000000},"frame_id":""}`
	typ := newType(t)
	for _, c := range []struct{ input, want string }{
		{`{"n":1}{"n":2} {"text":"}\"{\\"}`, `n=1 | n=2 | text=}"{\`},
		{"\ufeff{\r\n\t\"n\": 7.0\r\n}\r\n\ufeff{\"x\": NaN, \"list\": [-Infinity]}", `n=7 | x="NaN" list=["-Infinity"]`},
		{"\xff\xfen\x00:\x00 \x001\x00", "n=1"},
		{`{"n": 1,}`, "n=1"},
		{"{n: 1}\n{n: 2, text: it's}\n{text: 'a''} \"b'}", `n=1 | n=2 text=it's | text=a'} "b`},
		{"{n: 1, # one }\n x: 2} # two\n", "n=1 x=2"},
		{`{'flag': True, 'x': nan, 'text': "é"}`, `x="NaN" text=é flag=true`},
		{"{header:{frame_id: a}}", `header={"stamp":{"sec":0,"nanosec":0},"frame_id":"a"}`},
		{"%YAML 1.1\n---\n# first\nn: 1\nlist:\n- .inf\n- -1.0e-05\n- .5\n---\n{}\n\n--- {n: 3}\n...\n", `n=1 list=["Infinity",-0.00001,0.5] |  | n=3`},
		{"  n: 1\r\n  x: 2\r\n---\r\nn: 2\r---\rn: 3", "n=1 x=2 | n=2 | n=3"},
		{"text: |\n  a\n  ---\n  b", "text=a\n---\nb"},
		{"{text: 1.10, flag: no, power: ON, name: 12}", `text=1.10 flag=false power=ON name=["1","2"]`},
		{"{text: no, flag: 1, power: 1}", "text=no flag=true power=ON"},
		{"{n: 0x1F} {n: +1_000} {n: -007} {n: 09} {n: 5e3} {x: .NaN} {x: 0}", `n=31 | n=1000 | n=-7 | n=9 | n=5000 | x="NaN" | x=0`},
		{"level: \"\\x02\"\nraw:\n- \"\\0\"\n- A\n- '1'\n- 1\n- ÿ", `level=2 raw="AEExAf8="`},
		{"raw: !!binary |\n  AAEC\n  Aw==", `raw="AAECAw=="`},
		{"{x: &same 2, list: [*same], names: {1: a}, n: ~}", `x=2 list=[2] names={"1":"a"}`},
		{`{"header": {"stamp": "now"}, "text": "now"}`, "text=now header=" + stamped},
		{"{header: auto, text: auto}", "text=auto header=" + stamped},
		{"poses: [{}, {header: auto}]", `poses=[{"header":{"stamp":{"sec":0,"nanosec":0},"frame_id":""}},{"header":` + stamped + "}]"},
		{`{"_info": {"received_time": "2000-01-01T00:00:00Z", "later": [1]}, "n": 1} {"_info": {"received_time": "2000-01-01T00:00:00Z"}}`, "n=1 | "},
		{"n: 1\n_info: {received_time: 2000-01-01T00:00:00Z}", "n=1"},
	} {
		for _, input := range []io.Reader{strings.NewReader(c.input), iotest.OneByteReader(strings.NewReader(c.input))} {
			if got, err := read(typ, input); err != nil || got != c.want {
				t.Errorf("%q\n got %s, error %v\nwant %s", c.input, got, err, c.want)
			}
		}
	}
}

func TestReadNamesTheCause(t *testing.T) {
	typ := newType(t)
	many := func(item string) string { return "[" + item + strings.Repeat(", *"+item[1:2], 200) + "]" }
	for input, want := range map[string]string{
		"{}\n\n{\n\"n\": 1,\n\"list\": [null]}": `sample 2, line 5: "list[0]": want a float`,
		"{\"n\": 1\n{\"n\": 2}\n":               "sample 1, line 2: the text ends early",
		"{\"n\": 1 // one\n}":                   "line 1: invalid character '/'",
		"n: 1\n---\nn: 1\nx: a: b\n":            "sample 2, line 4: not JSON or YAML",
		"```json\n{}\n```":                      "remove the lines of ```",
		"// first\n{\"n\": 1}":                  "a comment starts with #",
		"header:\n\tframe_id: a":                "not tabs",
		"header:\n\u00a0\u00a0frame_id: a":      "no-break space",
		"{\"text\":\u00a0\"a\"}":                "no-break space",
		"{text: “a”}":                           "curly quotes",
		"n: 1\nn: 2":                            `"n": the member is given twice`,
		"{n:1}":                                 `in "n:1", YAML needs a space after the colon`,
		"n:1":                                   "with a space after that colon",
		`[{"n": 1}]`:                            "this is a list",
		"{m: 1}":                                `"m": unexpected member`,
		"{n: 1.5}":                              `"n": want a signed integer`,
		"{n: 010}":                              "010 is 8 in YAML 1.1 and 10 in YAML 1.2",
		"{raw: 1234}":                           "want a list, got 1234",
		"header: {frame_id: }":                  `"header.frame_id": want a string, got null`,
		"{limit: now}":                          `"limit": want an object`,
		"{\n\"text\": \"caf\xe9\"}":             "line 2: the text is not UTF-8",
		`{"_info": {"received_time": 1}}`:       `"_info.received_time": want a string`,
		"text: " + strings.Repeat("a", 128) + "...":                                          "--full-length",
		"text: '<string length: <3>>'":                                                       "--no-str",
		"list:\n" + strings.Repeat("- 1\n", 128) + "- '...'":                                 "line 130: ros2 topic echo has left out",
		"deep: " + many("&a "+many("&b "+many("&c "+many("&d "+strings.Repeat("x", 1000))))): "alias",
		"deep: &a [*a]": "",
	} {
		_, err := read(typ, strings.NewReader(input))
		if fault, ok := errors.AsType[*Error](err); !ok || !strings.Contains(fault.Error(), want) {
			t.Errorf("%.60q: got %v, want %s", input, err, want)
		}
	}
}

func TestSampleComesBeforeMoreInputDoes(t *testing.T) {
	typ := newType(t)
	for _, input := range []string{`{"n": 1}`, "{n: 1}", "n: 1\n---\n"} {
		waited := errors.New("waited for more")
		if got, err := read(typ, io.MultiReader(strings.NewReader(input), iotest.ErrReader(waited))); got != "n=1" || !errors.Is(err, waited) {
			t.Errorf("%q: got %s, error %v", input, got, err)
		}
	}
}

type endless byte

func (c endless) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = byte(c)
	}
	return len(p), nil
}

func TestEndlessSampleIsRefused(t *testing.T) {
	if _, err := read(newType(t), endless('a')); !strings.Contains(fmt.Sprint(err), "a sample in YAML may have 16 MiB") {
		t.Errorf("got %v", err)
	}
	s := newSplitter(io.MultiReader(strings.NewReader(`{"text": "`), endless('a')))
	if err := s.readUntil(new(flowEnd).find, 1<<20); !strings.Contains(fmt.Sprint(err), "a sample in JSON may have 1 MiB") {
		t.Errorf("got %v", err)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(`{"n": 1, "header": "auto", "_info": {"received_time": "2000-01-01T00:00:00Z"}}`)
	f.Add("poses:\n- header: {stamp: now}\n---\n{list: [&a 1, *a], text: 'a'}")
	typ := newType(f)
	f.Fuzz(func(t *testing.T, input string) {
		if _, err := read(typ, strings.NewReader(input)); err != nil && !errors.As(err, new(*Error)) {
			t.Errorf("the error %v has no line", err)
		}
	})
}
