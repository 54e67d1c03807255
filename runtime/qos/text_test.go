package qos_test

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/zdds-go/zdds/runtime/qos"
)

func roundTrip[T any](t *testing.T, values ...T) {
	t.Helper()
	for _, want := range values {
		text, err := json.Marshal(want)
		if err != nil {
			t.Fatal(err)
		}
		var got T
		err = json.Unmarshal(text, &got)
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s gives %+v, %v", text, got, err)
		}
	}
}

func TestJSONRoundTrip(t *testing.T) {
	roundTrip(t, qos.Writer{}, qos.SpecWriter(), qos.LatestStateWriter(), qos.Writer{
		Reliability: qos.BestEffort, Durability: qos.Persistent, History: qos.KeepAll,
		Limits:   qos.Limits{Samples: qos.Unlimited, Bytes: 1, Instances: 2, SamplesPerInstance: 3},
		Deadline: time.Nanosecond, Liveliness: qos.ManualByTopic, Ownership: qos.Exclusive, Strength: -4,
		DestinationOrder: qos.BySource, Presentation: qos.Presentation{Scope: qos.GroupScope, Ordered: true},
		Partitions: []string{"", "é*"}, UserData: []byte{0, 0xff}, Representation: qos.XCDR2, Layout: qos.FastDDS3Layout,
	})
	roundTrip(t, qos.Reader{}, qos.SensorDataReader(), qos.Reader{
		Reliability: qos.Reliable, Role: qos.CountedWatcher, Durability: 9, Filter: qos.Where("x > %0", 1),
		Representation:  qos.XCDR1 | qos.XML | qos.XCDR2 | qos.UnknownRepresentation,
		TypeConsistency: qos.TypeConsistency{PreventWidening: true},
	})
	roundTrip(t, qos.PolicyDeadline, qos.Policy(99))
	roundTrip(t, qos.KeepLast(0), qos.KeepLast(1<<30))
}

func TestUnlimitedOfA64BitMachine(t *testing.T) {
	var got qos.Limits
	err := json.Unmarshal([]byte(`{"Bytes": 9223372036854775807}`), &got)
	if err != nil || got != (qos.Limits{Bytes: qos.Unlimited}) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestBadJSONIsNamed(t *testing.T) {
	for field, value := range map[string]string{
		"History": "KeepLast(-1)", "Durability": "Forever", "Representation": "XCDR3", "Reliability": "",
	} {
		err := json.Unmarshal([]byte(`{"`+field+`": "`+value+`"}`), new(qos.Writer))
		if err == nil || !strings.Contains(err.Error(), `"`+value+`" is not a qos.`+field) {
			t.Errorf("%s: %v", field, err)
		}
	}
}
