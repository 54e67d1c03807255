package golden

import (
	"encoding/hex"
	"slices"
	"strconv"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/zdds-go/zdds/golden/internal/roundtrip"
	"github.com/zdds-go/zdds/xtypes"
	"github.com/zdds-go/zdds/xtypes/cdr"
	"github.com/zdds-go/zdds/xtypes/dynamic"
	"github.com/zdds-go/zdds/xtypes/typeobject"
)

func newDynamic(t testing.TB, model xtypes.Type) *dynamic.Value {
	t.Helper()
	typ, err := dynamic.NewType(model)
	if err != nil {
		t.Fatal(err)
	}
	return typ.New()
}

// transcript lists all that m writes for a value, and what it makes of each payload again.
func transcript(m cdr.Message, doc []byte) (lines []string) {
	note := func(data []byte, err error) []byte {
		lines = append(lines, string(data), strconv.FormatBool(err != nil))
		return data
	}
	for _, f := range roundtrip.Formats() {
		note(nil, cdr.UnmarshalJSON(doc, m.(cdr.JSONMessage)))
		note(cdr.AppendJSON(nil, m.(cdr.JSONMessage)))
		note(nil, f.Dialect.Unmarshal(note(f.Append(nil, m)), m))
		note(cdr.AppendJSON(nil, m.(cdr.JSONMessage)))
		hash, err := cdr.KeyHash(m)
		note(hash[:], err)
		for _, layout := range []cdr.KeyLayout{cdr.DeclaredKeys, cdr.BareKeys} {
			note(nil, f.Dialect.UnmarshalKeyPayload(note(f.AppendKeyPayload(nil, m, layout)), m, layout))
			note(nil, cdr.UnmarshalKey(note(cdr.AppendKey(nil, m)), m))
		}
	}
	return lines
}

func TestDynamicAgreesWithGenerated(t *testing.T) {
	for _, m := range messages {
		name := m.CDRType().Name
		generated, fromIDL := roundtrip.New(m), newDynamic(t, model(t, name))
		var fetched *dynamic.Value
		if d, err := typeobject.Load(m.CDRType()); err == nil {
			fetched = newDynamic(t, d.Model)
		}
		for seed := range uint64(3) {
			doc := []byte("{}") // the defaults, which a TypeObject lacks
			if seed > 0 {
				doc = roundtrip.RandomJSON(model(t, name), seed)
			}
			want := transcript(generated, doc)
			if diff := cmp.Diff(want, transcript(fromIDL, doc)); diff != "" {
				t.Errorf("%s %.500s: %.2000s", name, doc, diff)
			}
			if seed > 0 && fetched != nil && !slices.Equal(want, transcript(fetched, doc)) {
				t.Errorf("%s %.500s: the type from its TypeObjects differs", name, doc)
			}
		}
	}
}

// FuzzDynamicDecode checks that both kinds of code take the same payloads, as the same values.
func FuzzDynamicDecode(f *testing.F) {
	var values []*dynamic.Value
	for i, m := range messages {
		t := model(f, m.CDRType().Name)
		values = append(values, newDynamic(f, t))
		for _, e := range []cdr.Encoding{cdr.XCDR1, cdr.XCDR2} {
			if payload, _ := cdr.Marshal(fromJSON(f, t.String(), roundtrip.RandomJSON(t, 0)), e); len(payload) < 4096 {
				f.Add(uint16(i), payload)
			}
		}
	}
	f.Fuzz(func(t *testing.T, which uint16, payload []byte) {
		i := int(which) % len(messages)
		outcome := func(m cdr.Message) string {
			if cdr.Unmarshal(payload, m) != nil {
				return "an error"
			}
			again, _ := cdr.Marshal(m, cdr.XCDR2)
			return hex.EncodeToString(again)
		}
		if got, want := outcome(values[i]), outcome(roundtrip.New(messages[i])); got != want {
			t.Errorf("%s: got %.500s, want %.500s", messages[i].CDRType().Name, got, want)
		}
	})
}
