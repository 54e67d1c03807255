//go:build interop

package interop

import (
	"context"
	"fmt"
	"os"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/zdds-go/zdds/internal/typetest"
	"github.com/zdds-go/zdds/interop/harness"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/xtypes/cdr"
	"github.com/zdds-go/zdds/xtypes/dynamic"
)

const filteredTypes = "testdata/filtered.idl"

var filteringFastDDS = harness.FastDDS.WithIDL(filteredTypes)

// vehicles are numbered from 1. The last passes every filter, and so marks the end.
var vehicles = []string{
	`{"seq":1, "name":"alpha", "speed":-5, "armed":true, "grade":"A", "gear":"REVERSE", "spot":{"x":0.1,"y":0.1}, "doors":[1,2]}`,
	`{"seq":2, "name":"beta", "speed":20, "grade":"B", "gear":"FORWARD", "spot":{"x":2.5,"y":2.5}, "doors":[2,2]}`,
	`{"seq":3, "name":"al.ha", "speed":21, "armed":true, "grade":"C", "gear":"FORWARD", "spot":{"x":-1000,"y":8}, "doors":[3,1]}`,
	`{"seq":4, "name":"", "speed":8, "grade":"A"}`,
	`{"seq":5, "name":"end", "grade":"Z"}`,
}

// sharedFilters mean the same to both vendors, and either's writer applies the other's.
var sharedFilters = map[string][]uint64{
	"speed > 20":                     {3},
	"speed <= -0x5":                  {1},
	"8 <> speed":                     {1, 2, 3},
	"speed BETWEEN 8 AND 20":         {2, 4},
	"speed not between 8 and 20":     {1, 3},
	"name = 'beta'":                  {2},
	"name < 'alpha'":                 {3, 4},
	"armed = TRUE AND speed > 0":     {3},
	"NOT (armed = TRUE OR seq = 2)":  {4},
	"grade = 'A'":                    {1, 4},
	"gear = 'FORWARD'":               {2, 3},
	"spot.x = 0.1 OR spot.x < -1e2":  {1, 3},
	"spot.y >= 2.5":                  {2, 3},
	"doors[0] = doors[1]":            {2, 4},
	"(seq = 1 OR seq = 2) AND seq>1": {2},
}

// dialectFilters have what each vendor's reader takes, which the other's writer must not change.
var dialectFilters = map[string]struct{ zdds, fastDDS []uint64 }{
	"seq = 1 OR seq = 2 AND speed = 20": {[]uint64{1, 2}, []uint64{2}},
	"NOT seq = 1 AND armed = TRUE":      {[]uint64{3}, []uint64{3}},
	"speed = 010":                       {nil, []uint64{4}},
	"NOT name LIKE 'al.ha'":             {[]uint64{1, 2, 4}, []uint64{2, 4}},
	"name LIKE 'al_h%'":                 {[]uint64{1, 3}, []uint64{1, 3}},
	"spot.y = 0.1":                      {[]uint64{1}, []uint64{1}},
}

// withEnd lets the last vehicle through as well.
func withEnd(expression string) string { return "(" + expression + ") OR seq = 5" }

func withVehicles(t *testing.T, body func(tt typeTest, values []*dynamic.Value)) {
	withTypes(t, func(tt typeTest) {
		source, err := os.ReadFile(filteredTypes)
		tt.check(err)
		tt.types = typetest.Compile(t, string(source))
		filteringFastDDS.Build(t, harness.PeerProgram)
		var cancel context.CancelFunc
		tt.ctx, cancel = context.WithTimeout(t.Context(), 4*harness.Patience)
		defer cancel()
		var values []*dynamic.Value
		for _, text := range vehicles {
			values = append(values, tt.value("Vehicle", text))
		}
		body(tt, values)
	})
}

func (t typeTest) wantSeqs(expression string, want []uint64, next func() *dynamic.Value) {
	var got []uint64
	for range vehicles {
		seq, err := next().Field("seq")
		t.check(err)
		if seq.Uint() == uint64(len(vehicles)) {
			break
		}
		got = append(got, seq.Uint())
	}
	if !slices.Equal(got, want) {
		t.Errorf("%s: got %v, want %v", expression, got, want)
	}
}

func TestFastDDSAppliesOurFilters(t *testing.T) {
	withVehicles(t, func(tt typeTest, values []*dynamic.Value) {
		pub := tt.host.Pub(filteringFastDDS, harness.Options{Type: "Vehicle"})
		wanted, readers := map[string][]uint64{}, map[string]*dds.Reader[dynamic.Value]{}
		for expression, want := range sharedFilters {
			wanted[expression] = want
		}
		for expression, want := range dialectFilters {
			wanted[expression] = want.zdds
		}
		for expression := range wanted {
			// Fast DDS sends a participant what any of its readers wants.
			p, err := dds.NewParticipant(dds.Config{})
			tt.check(err)
			defer p.Close()
			readers[expression], err = dds.NewDynamicReader(p, "Probe", values[0].Type(), qos.Reader{Filter: qos.Where(withEnd(expression))})
			tt.check(err)
			tt.check(readers[expression].WaitMatched(tt.ctx, 1))
		}
		pub.Await(fmt.Sprint("matched count=", len(readers)))
		for _, v := range values {
			payload, err := cdr.Marshal(v, cdr.XCDR1)
			tt.check(err)
			pub.WritePayload(payload)
		}
		for expression, r := range readers {
			tt.wantSeqs(expression, wanted[expression], func() *dynamic.Value {
				v := new(dynamic.Value)
				_, err := r.Take(tt.ctx, v)
				tt.check(err)
				return v
			})
			_, shared := sharedFilters[expression]
			if surplus, lost := r.Stats().Drops["filtered"], r.Status().SamplesLost; shared && surplus != 0 || lost != 0 {
				t.Errorf("%s: %d samples came unwanted, and %d count as lost", expression, surplus, lost)
			}
		}
	})
}

// Fast DDS tells a best-effort reader nothing of what it withholds, and those holes are no loss.
func TestFastDDSFiltersForOurBestEffortReader(t *testing.T) {
	withVehicles(t, func(tt typeTest, values []*dynamic.Value) {
		const expression = "seq = 1 OR seq = 3"
		pub := tt.host.Pub(filteringFastDDS, harness.Options{Type: "Vehicle"})
		r, err := dds.NewDynamicReader(tt.p, "Probe", values[0].Type(), qos.Reader{Reliability: qos.BestEffort, Filter: qos.Where(withEnd(expression))})
		tt.check(err)
		tt.check(r.WaitMatched(tt.ctx, 1))
		pub.Await("matched count=1")
		for _, v := range values {
			payload, err := cdr.Marshal(v, cdr.XCDR1)
			tt.check(err)
			pub.WritePayload(payload)
		}
		tt.wantSeqs(expression, []uint64{1, 3}, func() *dynamic.Value {
			v := new(dynamic.Value)
			_, err := r.Take(tt.ctx, v)
			tt.check(err)
			return v
		})
		if surplus, lost := r.Stats().Drops["filtered"], r.Status().SamplesLost; surplus != 0 || lost != 0 {
			t.Errorf("%d samples came unwanted, and %d count as lost", surplus, lost)
		}
	})
}

func TestWeApplyFastDDSFilters(t *testing.T) {
	withVehicles(t, func(tt typeTest, values []*dynamic.Value) {
		w, err := dds.NewDynamicWriter(tt.p, "Probe", values[0].Type(), qos.Writer{})
		tt.check(err)
		subs, wanted := map[string]*harness.Process{}, map[string][]uint64{}
		for expression, want := range sharedFilters {
			wanted[expression] = want
		}
		for expression, want := range dialectFilters {
			wanted[expression] = want.fastDDS
		}
		for expression := range wanted {
			subs[expression] = tt.host.Launch(filteringFastDDS, harness.PeerProgram, "sub", harness.Options{Type: "Vehicle"}, "filter="+withEnd(expression))
		}
		tt.check(w.WaitMatched(tt.ctx, len(subs)))
		for _, v := range values {
			tt.check(w.Write(tt.ctx, v))
		}
		tt.check(w.WaitAcked(tt.ctx))
		for expression, sub := range subs {
			tt.wantSeqs(expression, wanted[expression], func() *dynamic.Value {
				v := values[0].Type().New()
				tt.check(cdr.Unmarshal(sub.Await("sample").Payload(), v))
				return v
			})
		}
	})
}

// A reader that is stopped acknowledges nothing, so only what is withheld from it is done with.
func TestWriterWithholdsFromFastDDS(t *testing.T) {
	withVehicles(t, func(tt typeTest, values []*dynamic.Value) {
		w, err := dds.NewDynamicWriter(tt.p, "Probe", values[0].Type(), qos.Writer{})
		tt.check(err)
		sub := tt.host.Launch(filteringFastDDS, harness.PeerProgram, "sub", harness.Options{Type: "Vehicle"}, "filter=seq = %0", "parameter=5")
		tt.check(w.WaitMatched(tt.ctx, 1))
		if got := tt.p.Subscriptions()[0].QoS.Filter; got.Expression != "seq = %0" || !slices.Equal(got.Parameters, []string{"5"}) {
			t.Errorf("the reader shows the filter %v", got)
		}
		sub.Signal(syscall.SIGSTOP)
		for _, v := range values[:4] {
			tt.check(w.Write(tt.ctx, v))
		}
		tt.check(w.WaitAcked(tt.ctx))
		sub.Signal(syscall.SIGCONT)
		tt.check(w.Write(tt.ctx, values[4]))
		sub.Await("sample")
		sub.Never(100*time.Millisecond, "sample-lost")
	})
}

// BenchmarkFilters floods 100 keys at 100 readers in ten processes, each of which wants one key.
// The samples are of the least size, since Fast DDS decodes all of one for each filter. Run it with -benchtime 1x.
func BenchmarkFilters(b *testing.B) {
	const processes, each, length = 10, 10, 2 * time.Second
	for _, c := range []struct {
		name, typeName string
		impl           harness.Implementation
	}{
		{"zdds", "KeyedSeq", harness.ZDDS},
		{"zdds-udp", "KeyedSeq", harness.ZDDS.Tuned("udp")},
		{"fastdds", "FilteredSeq", filteringFastDDS},
		{"fastdds-tuned", "FilteredSeq", filteringFastDDS.Tuned("udp", "buffers", "timers", "filters")},
	} {
		b.Run(c.name, func(b *testing.B) {
			host := harness.Loopback(b, harness.Link{})
			launch := func(role string, args ...string) *harness.Process {
				return host.Launch(c.impl, harness.BenchProgram, role, harness.Options{Type: c.typeName}, append(args, "size=12", "keys=100", "instances=100")...)
			}
			var sinks []*harness.Process
			for i := range processes {
				sinks = append(sinks, launch("sink", "filter=keyval = %0", fmt.Sprint("parameter=", i*each), fmt.Sprint("readers=", each)))
			}
			flood := launch("flood", fmt.Sprint("peers=", processes*each))
			for _, p := range append(sinks, flood) {
				p.Await("matched")
			}
			flood.Send("start")
			mark := func() (samples, gaps int64) {
				for _, sink := range sinks {
					sink.Send("mark")
				}
				for _, sink := range sinks {
					e := sink.Await("mark")
					samples, gaps = samples+e.Int("samples"), gaps+e.Int("gaps")
				}
				return samples, gaps
			}
			time.Sleep(length / 4)
			before, _ := mark()
			began := time.Now()
			time.Sleep(length)
			after, gaps := mark()
			b.ReportMetric(float64(after-before)/time.Since(began).Seconds(), "delivered/s")
			b.ReportMetric(float64(gaps), "gaps")
		})
	}
}
