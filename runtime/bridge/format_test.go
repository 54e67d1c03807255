package bridge_test

import (
	"encoding/json"
	"flag"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/zdds-go/zdds/runtime/bridge"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/internal/testkit"
	"github.com/zdds-go/zdds/runtime/qos"
)

var capture = flag.String("capture", "", "write the messages of the present format to this new file")

type storedMessage struct {
	Subject string
	Data    []byte
}

// TestCaptureFormat makes a file such as testdata/format1.json. Such a file never changes.
func TestCaptureFormat(t *testing.T) {
	if *capture == "" {
		t.Skip("it runs only with -capture")
	}
	inVirtualTime(t, func(f *fleet) {
		robot, cloud, w, r := f.pair(exporting("State"), none, qos.Writer{}, qos.Reader{})
		robot.write(w, 1, 0, 10)
		cloud.want(r, 1, 0, 10)
		testkit.Check(f, cloud.bridge.Close())
		robot.write(w, 1, 1, 2500)
		robot.write(w, 2, 2, 10)
		testkit.Check(f, w.Dispose(robot.ctx(), &testkit.Reading{Sensor: 2}))
		robot.write(robot.writer("State", qos.Writer{Durability: qos.TransientLocal, OmitTypeInformation: true}), 3, 3, 10)
		time.Sleep(time.Second)
		var all []storedMessage
		js := testkit.Must(jetstream.New(f.client()))
		for _, name := range []string{"ZDDS_STATE", "ZDDS_RELIABLE", "ZDDS_DURABLE"} {
			stream := testkit.Must(js.Stream(robot.ctx(), name))
			for seq := range stream.CachedInfo().State.LastSeq {
				if m, err := stream.GetMsg(robot.ctx(), seq+1); err == nil {
					all = append(all, storedMessage{m.Subject, m.Data})
				}
			}
		}
		testkit.Check(f, os.WriteFile(*capture, append(testkit.Must(json.MarshalIndent(all, "", " ")), '\n'), 0o644))
	}, func(o *server.Options) { o.MaxPayload = 3000 })
}

// restore stores the messages of the first format, after a bridge has made the streams.
func (f *fleet) restore() (js jetstream.JetStream, messages []storedMessage) {
	testkit.Check(f, json.Unmarshal(testkit.Must(os.ReadFile("testdata/format1.json")), &messages))
	other := f.site("other", exporting("Nothing"))
	other.awaitLog("the link is up")
	js = testkit.Must(jetstream.New(f.client()))
	time.Sleep(time.Second) // they were first stored by now, in virtual time
	for _, m := range messages {
		testkit.Must(js.Publish(other.ctx(), m.Subject, m.Data))
	}
	return js, messages
}

func TestFirstFormatIsRead(t *testing.T) {
	inVirtualTime(t, func(f *fleet) {
		f.restore()
		cloud := f.site("cloud", importing("T", "State"))
		r, state := cloud.reader("T", qos.Reader{}), cloud.reader("State", qos.Reader{Durability: qos.TransientLocal})
		cloud.want(r, 1, 1, 2500) // the stored position is past the first sample
		cloud.want(r, 2, 2, 10)
		cloud.wantEnd(r, 2, dds.Disposed)
		cloud.want(state, 3, 3, 10)
		if n := cloud.dropped(bridge.Lost, bridge.Invalid); n != 0 {
			f.Errorf("%d samples were dropped", n)
		}
	})
}

func TestDamagedMessagesCostNoOtherSite(t *testing.T) {
	inVirtualTime(t, func(f *fleet) {
		js, messages := f.restore()
		cloud, good := f.site("cloud", importing("*")), f.site("good", exporting("T"))
		random := rand.New(rand.NewPCG(1, 2))
		for range 1000 {
			m := messages[random.IntN(len(messages))]
			data := slices.Clone(m.Data)
			if len(data) == 0 || !strings.HasPrefix(m.Subject, "zdds.robot.") {
				continue
			}
			if len(data) > 65 && data[0] == 1 {
				data[24], data[25] = 0x7f, byte(random.IntN(256)) // so that it is not taken for a repeat
			}
			for range random.IntN(3) {
				data[random.IntN(min(len(data), 200))] = byte(random.IntN(256))
			}
			if random.IntN(5) == 0 {
				data = data[:random.IntN(len(data))]
			}
			testkit.Must(js.Publish(cloud.ctx(), m.Subject, data))
		}
		time.Sleep(time.Minute)
		later := messages[slices.IndexFunc(messages, func(m storedMessage) bool { return strings.Contains(m.Subject, ".robot.reliable.") })]
		testkit.Must(js.Publish(cloud.ctx(), later.Subject, []byte{2}))
		cloud.awaitLog("a message has format 2")

		r := cloud.reader("T", qos.Reader{})
		good.write(good.writer("T", qos.Writer{}), 1, 77, 10)
		cloud.want(r, 1, 77, 10)
	})
}

func TestJSONReachesAPlainClient(t *testing.T) {
	for class, offer := range classes {
		t.Run(class, func(t *testing.T) {
			inVirtualTime(t, func(f *fleet) {
				robot := f.site("robot", bridge.Config{Exports: []bridge.Export{{Pattern: "/odom", JSON: true}}})
				subscription := f.subscribe("zdds.*.json." + class + ".rt.odom.*")
				w := robot.writer("rt/odom", offer)
				time.Sleep(time.Second)
				robot.write(w, 1, 2, 0)
				testkit.Check(f, w.Dispose(robot.ctx(), &testkit.Reading{Sensor: 1}))
				for _, want := range [][2]string{{"write", `{"sensor":1,"seq":2,"data":""}`}, {"dispose", `{"sensor":1}`}} {
					m := testkit.Must(subscription.NextMsg(time.Second))
					if h := m.Header; string(m.Data) != want[1] || h.Get("Zdds-Change") != want[0] || h.Get("Zdds-Type") != "Reading" || h.Get("Zdds-Version") != "1" {
						f.Errorf("got %v %s, want %v", h, m.Data, want)
					}
				}
				robot.write(w, 1, 3, 1<<20)
				first, second := testkit.Must(subscription.NextMsg(time.Second)), testkit.Must(subscription.NextMsg(time.Second))
				var v testkit.Reading
				if err := json.Unmarshal(slices.Concat(first.Data, second.Data), &v); err != nil || len(v.Data) != 1<<20 || second.Header.Get("Zdds-Part") != "2/2" {
					f.Errorf("the parts give %d bytes: %v", len(v.Data), err)
				}
			})
		})
	}
}

func TestMetricsCountSamples(t *testing.T) {
	inVirtualTime(t, func(f *fleet) {
		robot, cloud, w, r := f.pair(none, none, qos.Writer{}, qos.Reader{})
		robot.write(w, 1, 1, 10)
		cloud.want(r, 1, 1, 10)
		time.Sleep(time.Second)
		for _, s := range []*site{robot, cloud} {
			registry, got := prometheus.NewPedanticRegistry(), map[string]float64{}
			registry.MustRegister(s.bridge)
			for _, family := range testkit.Must(registry.Gather()) {
				got[family.GetName()] = family.Metric[0].GetCounter().GetValue() + family.Metric[0].GetGauge().GetValue()
			}
			if got["zdds_bridge_up"] != 1 || got["zdds_bridge_samples_total"] != 1 {
				f.Errorf("the %s has %v", s.config.Site, got)
			}
		}
	})
}

func TestSamplesWithNoTypeForJSONAreCounted(t *testing.T) {
	inVirtualTime(t, func(f *fleet) {
		robot := f.site("robot", bridge.Config{Exports: []bridge.Export{{Pattern: "T", JSON: true}}})
		w := testkit.Must(dds.NewRawWriter(robot.Participant, "T", dds.RawType{Name: "Unknown"}, qos.Writer{}))
		testkit.Check(f, w.WaitMatched(robot.ctx(), 1))
		for range 3 {
			testkit.Check(f, w.Write(robot.ctx(), &dds.Raw{Payload: []byte{0, 1, 0, 0, 7, 0, 0, 0}}))
		}
		robot.awaitLog("JSON needs the writer's type")
		if invalid, missed := robot.dropped(bridge.Invalid), robot.dropped(bridge.Missed); invalid != 3 || missed != 0 {
			f.Errorf("of 3 samples, %d are counted as invalid and %d as missed", invalid, missed)
		}
	})
}
