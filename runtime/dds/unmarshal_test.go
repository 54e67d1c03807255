package dds_test

import (
	"encoding/json"
	"reflect"
	"testing"

	"github.com/zdds-go/zdds/runtime/dds"
)

func TestWhatMarshalsAlsoUnmarshals(t *testing.T) {
	guid := dds.GUID{Prefix: dds.GUIDPrefix{1, 2, 11: 0xfe}, Entity: 0x102}
	for _, want := range []any{
		guid, guid.Prefix, dds.Instance{15: 7}, dds.ProtocolVersion{Major: 2, Minor: 5},
		dds.Capabilities(0), dds.Capabilities(0xc00000ff),
		dds.Locator{Kind: 1, Port: 7400, Address: [16]byte{12: 10, 15: 7}},
		dds.Locator{Kind: 2, Port: 7400, Address: [16]byte{0xfd, 15: 7}},
		dds.Locator{Kind: -1, Port: 1 << 20, Address: [16]byte{0xab}},
		dds.SampleInfo{State: dds.NoWriters, Writer: guid}, dds.Disposed,
		dds.Event{Kind: dds.SampleRejected}, dds.TooManyBytes, dds.Rejection(0),
		dds.Diagnosis{Self: dds.ParticipantInfo{GUID: guid}, Problems: []dds.Problem{{Other: guid}}},
		dds.Publication{}, dds.Subscription{},
	} {
		text, err := json.Marshal(want)
		if err != nil {
			t.Fatal(err)
		}
		got := reflect.New(reflect.TypeOf(want))
		err = json.Unmarshal(text, got.Interface())
		if err != nil || !reflect.DeepEqual(got.Elem().Interface(), want) {
			t.Errorf("%s gives %+v, %v", text, got.Elem(), err)
		}
		if json.Unmarshal([]byte(`"0102.x"`), got.Interface()) == nil {
			t.Errorf("a %T takes nonsense", want)
		}
	}
}
