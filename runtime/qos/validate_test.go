package qos_test

import (
	"encoding/json"
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/zdds-go/zdds/runtime/qos"
)

type validator interface{ Validate() error }

func TestValid(t *testing.T) {
	for _, q := range []validator{
		qos.Writer{}, qos.SensorDataWriter(), qos.LatestStateWriter(), qos.SpecWriter(),
		qos.Reader{}, qos.SensorDataReader(), qos.LatestStateReader(), qos.SpecReader(),
		qos.Reader{Durability: qos.Persistent, Representation: qos.XCDR1 | qos.XCDR2},
		qos.Reader{Deadline: time.Second, MinSeparation: time.Second},
		qos.Writer{History: qos.KeepLast(5), Limits: qos.Limits{Samples: 5, SamplesPerInstance: qos.Unlimited}},
	} {
		if err := q.Validate(); err != nil {
			t.Errorf("%+v: %v", q, err)
		}
	}
}

func TestRefusedByName(t *testing.T) {
	for _, c := range []struct {
		q      validator
		reason error
		text   string
	}{
		{qos.Writer{Presentation: qos.Presentation{Coherent: true}}, qos.ErrUnsupported, "Presentation.Coherent"},
		{qos.Reader{Presentation: qos.Presentation{Ordered: true}}, qos.ErrUnsupported, "Presentation.Ordered"},
		{qos.Reader{Representation: qos.XML | qos.XCDR2}, qos.ErrUnsupported, "Representation XML|XCDR2"},
		{qos.Writer{Representation: qos.XCDR1 | qos.XCDR2}, qos.ErrInconsistent, "one encoding"},
		{qos.Writer{History: qos.KeepLast(0)}, qos.ErrInconsistent, "History"},
		{qos.Writer{History: qos.KeepLast(-1)}, qos.ErrInconsistent, "History"},
		{qos.Reader{History: qos.KeepLast(3), Limits: qos.Limits{SamplesPerInstance: 2}}, qos.ErrInconsistent, "KeepLast(3) exceeds Limits.SamplesPerInstance 2"},
		{qos.Reader{History: qos.KeepLast(3), Limits: qos.Limits{Samples: 2}}, qos.ErrInconsistent, "KeepLast(3) exceeds Limits.Samples 2"},
		{qos.Writer{Limits: qos.Limits{Samples: 2, SamplesPerInstance: 3}}, qos.ErrInconsistent, "Limits.SamplesPerInstance 3"},
		{qos.Writer{Limits: qos.Limits{Instances: -1}}, qos.ErrInconsistent, "qos.Unlimited"},
		{qos.Reader{Deadline: 1, MinSeparation: 2}, qos.ErrInconsistent, "MinSeparation"},
		{qos.Writer{Lifespan: -1}, qos.ErrInconsistent, "Lifespan"},
		{qos.Reader{Liveliness: 3}, qos.ErrInconsistent, "Liveliness has no kind 3"},
		{qos.Writer{Partitions: []string{"a\x00b"}}, qos.ErrInconsistent, "Partitions"},
	} {
		if err := c.q.Validate(); !errors.Is(err, c.reason) || !strings.Contains(err.Error(), c.text) {
			t.Errorf("got %v, want %q with %q", err, c.reason, c.text)
		}
	}
}

// change gives v a valid value other than zero.
func change(v reflect.Value) {
	switch {
	case v.CanInt():
		v.SetInt(1)
	case v.CanUint():
		v.SetUint(1)
	case v.Kind() == reflect.Bool:
		v.SetBool(true)
	case v.Kind() == reflect.String:
		v.SetString("x")
	case v.Kind() == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
	default:
		change(v.Field(0))
	}
}

// checkChanges tries every field, so that a new one cannot become mutable by oversight.
func checkChanges[Q interface{ ValidateChange(Q) error }](t *testing.T, live ...string) {
	for i := range reflect.TypeFor[Q]().NumField() {
		var before, after Q
		change(reflect.ValueOf(&after).Elem().Field(i))
		name, err := reflect.TypeFor[Q]().Field(i).Name, before.ValidateChange(after)
		if slices.Contains(live, name) {
			if err != nil {
				t.Errorf("%T.%s: %v", before, name, err)
			}
		} else if !errors.Is(err, qos.ErrImmutable) || !strings.Contains(err.Error(), name) {
			t.Errorf("%T.%s: got %v, want it refused by name", before, name, err)
		}
	}
}

func TestOnlyLiveFieldsChange(t *testing.T) {
	both := []string{"Deadline", "LatencyBudget", "Partitions", "UserData", "TopicData", "GroupData"}
	checkChanges[qos.Writer](t, append(both, "Lifespan", "Strength", "NoAutoDispose", "BatchDelay")...)
	checkChanges[qos.Reader](t, append(both, "Filter", "MinSeparation", "PurgeDisposedAfter", "PurgeNoWritersAfter")...)
	if err := (qos.Writer{}).ValidateChange(qos.Writer{Deadline: -1}); !errors.Is(err, qos.ErrInconsistent) {
		t.Errorf("an invalid change gave %v", err)
	}
}

func TestEffectiveLimits(t *testing.T) {
	want := qos.Limits{Samples: qos.DefaultWriterSamples, Bytes: qos.DefaultWriterBytes, Instances: qos.Unlimited, SamplesPerInstance: qos.Unlimited}
	if got := (qos.Writer{}).EffectiveLimits(); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
	want = qos.Limits{Samples: 1e6, Bytes: qos.DefaultReaderBytes, Instances: 3, SamplesPerInstance: qos.Unlimited}
	if got := (qos.Reader{History: qos.KeepLast(1e6), Limits: qos.Limits{Instances: 3}}).EffectiveLimits(); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestCloneSharesNothing(t *testing.T) {
	names, data := []string{"a"}, []byte{1}
	w := qos.Writer{Partitions: names, UserData: data, TopicData: data, GroupData: data}.Clone()
	r := qos.Reader{Partitions: names, UserData: data, TopicData: data, GroupData: data}.Clone()
	names[0], data[0] = "b", 2
	all := slices.Concat(w.UserData, w.TopicData, w.GroupData, r.UserData, r.TopicData, r.GroupData)
	if slices.Contains(all, 2) || w.Partitions[0] != "a" || r.Partitions[0] != "a" {
		t.Errorf("clones changed: %+v %+v", w, r)
	}
}

func TestJSONNamesKinds(t *testing.T) {
	text, err := json.Marshal(qos.LatestStateWriter())
	for _, want := range []string{"BestAvailable", "TransientLocal", "KeepLast(1)", "Automatic", "Shared", "ByReception", "InstanceScope", "default", "StandardLayout"} {
		if !strings.Contains(string(text), `"`+want+`"`) {
			t.Errorf("no %q in %s (%v)", want, text, err)
		}
	}
}
