package main

import (
	"encoding/json"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/zdds-go/zdds/cmd/zdds/internal/exit"
	"github.com/zdds-go/zdds/cmd/zdds/internal/perf"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/ddstest"
	"github.com/zdds-go/zdds/runtime/qos"
)

// total returns the last line of a run with --json.
func (c *call) total() (r perf.Report) {
	c.Helper()
	lines := strings.Fields(c.ends(0, `"total":true`))
	c.check(json.Unmarshal([]byte(lines[len(lines)-1]), &r))
	return r
}

func TestPingMeasuresWholeRoundTrips(t *testing.T) {
	inLab(t, ddstest.Config{Link: ddstest.Link{Delay: 5 * time.Millisecond}}, func(l lab) {
		pong := l.start("perf", "pong")
		chained, paced := l.start("perf", "ping", "-t", "2.005s", "--json"), l.start("perf", "ping", "-t", "2s", "-r", "25", "-s", "1k", "--json")
		for c, samples := range map[*call]uint64{chained: 200, paced: 50} {
			if r := c.total(); r.Samples != samples || r.Lost != 0 || r.RoundTrip.P50 != 10_000 || r.RoundTrip.Max != 10_000 {
				l.Errorf("got %+v, %+v", r, r.RoundTrip)
			}
		}
		pong.interrupt()
		pong.ends(0, "total")
		l.start("perf", "ping", "--timeout", "1s").ends(exit.Timeout, `no readers of "ZDDSPerfRPingKS"`)
	})
}

func TestPerfSubNamesAnIdleWriter(t *testing.T) {
	inLab(t, ddstest.Config{}, func(l lab) {
		_, err := perf.NewKeyedSeqWriter(l.join(dds.Config{Network: l.network.Host()}), "DDSPerfRDataKS", qos.Writer{})
		l.check(err)
		l.start("perf", "sub", "--timeout", "1s").ends(exit.Timeout, "gave up after 1s: a writer is matched, but has sent nothing")
	})
}

func TestPerfCountsLoss(t *testing.T) {
	inLab(t, ddstest.Config{Link: ddstest.Link{Delay: time.Millisecond}}, func(l lab) {
		pong := l.start("perf", "pong", "--best-effort", "-t", "30")
		ping := l.start("perf", "ping", "--best-effort", "-t", "20", "--json")
		subs := []*call{l.start("perf", "sub", "-t", "6", "--json"), l.start("perf", "sub", "-t", "6", "--json", "--best-effort")}
		pubs := []*call{l.start("perf", "pub", "-t", "4.999", "-r", "200", "--json"), l.start("perf", "pub", "-t", "4.999", "-r", "200", "--json", "--best-effort")}
		time.Sleep(200 * time.Millisecond)
		l.network.SetLink(ddstest.Link{Delay: time.Millisecond, Loss: 0.1})
		if sent, got := pubs[0].total(), subs[0].total(); sent.Samples != 1000 || got.Samples != 1000 || got.Lost != 0 {
			l.Errorf("reliable: sent %+v, got %+v", sent, got)
		}
		if sent, got := pubs[1].total(), subs[1].total(); got.Lost < 50 || math.Abs(float64(got.Samples+got.Lost)-float64(sent.Samples)) > 5 {
			l.Errorf("best effort: sent %+v, got %+v", sent, got)
		}
		if r := ping.total(); r.Lost < 2 {
			l.Errorf("pings do not go on after a loss: %+v", r)
		}
		pong.ends(0)
	})
}
