package qos_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/zdds-go/zdds/runtime/qos"
)

// requestOffer checks a table whose rows are offers and whose columns are requests.
func requestOffer[T any](t *testing.T, policy qos.Policy, values []T, set func(w *qos.Writer, r *qos.Reader, offer, request T), rows ...string) {
	t.Helper()
	for i, offer := range values {
		for j, request := range values {
			var w qos.Writer
			var r qos.Reader
			set(&w, &r, offer, request)
			var got, want []qos.Policy
			for _, m := range qos.Mismatches(w, r) {
				got = append(got, m.Policy)
			}
			if rows[i][j] == '-' {
				want = []qos.Policy{policy}
			}
			if !slices.Equal(got, want) {
				t.Errorf("%v: offering %v to %v fails in %v, want %v", policy, offer, request, got, want)
			}
		}
	}
}

func TestRequestOffer(t *testing.T) {
	durations := []time.Duration{0, time.Second, time.Second + 1}
	requestOffer(t, qos.PolicyReliability, []qos.Reliability{qos.BestEffort, qos.Reliable},
		func(w *qos.Writer, r *qos.Reader, o, q qos.Reliability) { w.Reliability, r.Reliability = o, q },
		"y-", "yy")
	requestOffer(t, qos.PolicyDurability, []qos.Durability{qos.Volatile, qos.TransientLocal, qos.Transient, qos.Persistent},
		func(w *qos.Writer, r *qos.Reader, o, q qos.Durability) { w.Durability, r.Durability = o, q },
		"y---", "yy--", "yyy-", "yyyy")
	requestOffer(t, qos.PolicyDeadline, durations,
		func(w *qos.Writer, r *qos.Reader, o, q time.Duration) { w.Deadline, r.Deadline = o, q },
		"y--", "yyy", "y-y")
	requestOffer(t, qos.PolicyLiveliness, durations,
		func(w *qos.Writer, r *qos.Reader, o, q time.Duration) { w.Lease, r.Lease = o, q },
		"y--", "yyy", "y-y")
	requestOffer(t, qos.PolicyLatencyBudget, durations,
		func(w *qos.Writer, r *qos.Reader, o, q time.Duration) { w.LatencyBudget, r.LatencyBudget = o, q },
		"yyy", "-yy", "--y")
	requestOffer(t, qos.PolicyLiveliness, []qos.Liveliness{qos.Automatic, qos.ManualByParticipant, qos.ManualByTopic},
		func(w *qos.Writer, r *qos.Reader, o, q qos.Liveliness) { w.Liveliness, r.Liveliness = o, q },
		"y--", "yy-", "yyy")
	requestOffer(t, qos.PolicyOwnership, []qos.Ownership{qos.Shared, qos.Exclusive},
		func(w *qos.Writer, r *qos.Reader, o, q qos.Ownership) { w.Ownership, r.Ownership = o, q },
		"y-", "-y")
	requestOffer(t, qos.PolicyDestinationOrder, []qos.DestinationOrder{qos.ByReception, qos.BySource},
		func(w *qos.Writer, r *qos.Reader, o, q qos.DestinationOrder) {
			w.DestinationOrder, r.DestinationOrder = o, q
		},
		"y-", "yy")
	requestOffer(t, qos.PolicyPresentation, []qos.Presentation{{}, {Scope: qos.TopicScope}, {Scope: qos.GroupScope}, {Coherent: true}, {Ordered: true}},
		func(w *qos.Writer, r *qos.Reader, o, q qos.Presentation) { w.Presentation, r.Presentation = o, q },
		"y----", "yy---", "yyy--", "y--y-", "y---y")
	requestOffer(t, qos.PolicyDataRepresentation, []qos.Representation{0, qos.XCDR1, qos.XCDR2, qos.XCDR1 | qos.XCDR2},
		func(w *qos.Writer, r *qos.Reader, o, q qos.Representation) { w.Representation, r.Representation = o, q },
		"yyyy", "yy-y", "y-yy", "yyyy")
}

func TestSharePartition(t *testing.T) {
	for _, c := range []struct {
		a, b []string
		want bool
	}{
		{nil, nil, true},
		{nil, []string{""}, true},
		{nil, []string{"*"}, true},
		{nil, []string{"a"}, false},
		{[]string{"a", "b"}, []string{"c", "b"}, true},
		{[]string{"a"}, []string{"A"}, false},
		{[]string{"lab/arm/1"}, []string{"lab*"}, true},
		{[]string{"a/b"}, []string{"a?b"}, true},
		{[]string{"a/b"}, []string{"a/b"}, true},
		{[]string{"é"}, []string{"?"}, true},
		{[]string{"ab"}, []string{"?"}, false},
		{[]string{"a*"}, []string{"a*"}, false},
		{[]string{"a*"}, []string{"*"}, false},
		{[]string{"a2"}, []string{"a[1-3]"}, true},
		{[]string{"a2"}, []string{"a[!1-3]"}, false},
		{[]string{"a4"}, []string{"a[!1-3]"}, true},
		{[]string{"a[1]"}, []string{"a[1]"}, true},
		{[]string{"a["}, []string{"a["}, true},
		{[]string{`a\b`}, []string{`a\b`}, true},
	} {
		if qos.SharePartition(c.a, c.b) != c.want || qos.SharePartition(c.b, c.a) != c.want {
			t.Errorf("SharePartition(%q, %q) is not %v both ways", c.a, c.b, c.want)
		}
	}
}

func ExampleMismatches() {
	for _, m := range qos.Mismatches(qos.SensorDataWriter(), qos.Reader{Reliability: qos.Reliable, Deadline: time.Second}) {
		fmt.Println(m)
	}
	// Output:
	// Deadline: the writer offers none and the reader requests 1s; set the writer's Deadline to 1s, or the reader's to none
	// Reliability: the writer offers BestEffort and the reader requests Reliable; set the writer's Reliability to Reliable, or the reader's to BestEffort
}
