package dds_test

import (
	"testing"
	"time"

	"github.com/zdds-go/zdds/internal/vendors"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/ddstest"
	"github.com/zdds-go/zdds/runtime/qos"
)

func TestUnsetReaderTakesEachWriterAtItsBest(t *testing.T) {
	for _, vendor := range []dds.VendorID{vendors.ZDDS, vendors.Cyclone, vendors.FastDDS} {
		inLab(t, func(l *lab) {
			r, strict, peer := l.reader(qos.Reader{}), l.reader(qos.Reader{Reliability: qos.Reliable}), l.join(dds.Config{Vendor: vendor})
			bestEffort, reliable := l.writerIn(peer, qos.Writer{Reliability: qos.BestEffort}), l.writerIn(peer, qos.Writer{})
			for seq, loss := range []float64{0, 1, 0} {
				l.net.SetLinkFrom(l.host(reliable), l.host(r), ddstest.Link{Loss: loss})
				l.write(bestEffort, 1, uint32(seq))
				l.settle()
			}
			l.takes(r, "1:0 1:2")
			for seq, loss := range []float64{0, 1, 0} {
				l.net.SetLinkFrom(l.host(reliable), l.host(r), ddstest.Link{Loss: loss})
				l.write(reliable, 2, uint32(seq))
				l.settle()
			}
			l.wait(time.Second)
			l.takes(r, "2:0 2:1 2:2")
			l.takes(strict, "2:0 2:1 2:2")
			equal(l, r.Status().Status, dds.Status{Matches: 2})
			equal(l, len(l.participant(r).Subscriptions()), 2)
		})
	}
}

func TestTwinFollowsItsReader(t *testing.T) {
	inLab(t, func(l *lab) {
		r, bystander := l.reader(qos.Reader{}), l.join(dds.Config{Vendor: vendors.Cyclone})
		l.writerIn(bystander, qos.Writer{})
		var writers []readingWriter
		for range 2 {
			writers = append(writers, l.writerIn(l.join(dds.Config{Vendor: vendors.Cyclone}), qos.Writer{Reliability: qos.BestEffort}))
		}
		matches := func(want int) {
			l.Helper()
			l.settle()
			for _, w := range writers {
				equal(l, len(w.Status().Readers), want)
			}
		}
		matches(1)
		equal(l, len(bystander.Subscriptions()), 1)
		l.ok(r.SetQoS(qos.Reader{Partitions: []string{"elsewhere"}}))
		matches(0)
		l.ok(r.SetQoS(qos.Reader{}))
		matches(1)
		l.ok(r.Close())
		matches(0)
		equal(l, len(l.participant(writers[0]).Subscriptions()), 0)
	})
}
