package stress

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/zdds-go/zdds/runtime/ddstest"
	kit "github.com/zdds-go/zdds/runtime/internal/testkit"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// A failure may never come again, so a seed that fails tells all that it can.

// keptBody covers every control submessage, and the head of one with a payload.
const keptBody = 80

// capture holds each UDP datagram that was sent, without payloads. The link may have lost it since.
type capture []captured

type captured struct {
	at time.Time
	ddstest.Datagram
}

func (c *capture) see(d *ddstest.Datagram) (deliver bool) {
	rest, err := new(wire.Header).Parse(d.Data)
	if err != nil || d.Receiver == nil {
		return true
	}
	kept := captured{time.Now(), *d}
	kept.Data = slices.Clone(d.Data[:wire.HeaderSize])
	for s := range submessages(rest) {
		body := s.Body[:min(len(s.Body), keptBody)]
		kept.Data = append(wire.AppendSubmessageHeader(kept.Data, s.Kind, s.Flags, len(body)), body...)
	}
	*c = append(*c, kept)
	return true
}

func submessages(rest []byte) func(yield func(*wire.Submessage) bool) {
	return func(yield func(*wire.Submessage) bool) {
		var s wire.Submessage
		for len(rest) != 0 {
			var err error
			rest, err = s.Parse(rest)
			if err != nil || !yield(&s) {
				return
			}
		}
	}
}

func (c capture) print(out io.Writer) {
	for _, d := range c {
		for s := range submessages(d.Data[wire.HeaderSize:]) {
			if text := describe(s); text != "" {
				_, _ = fmt.Fprintln(out, d.at.Format(noteTime), d.From, ">", d.To, "at", d.Receiver.Addr(), text)
			}
		}
	}
}

// describe returns nothing for a kind that does not concern delivery.
func describe(s *wire.Submessage) string {
	switch s.Kind {
	case wire.KindData, wire.KindDataFrag:
		var d wire.Data
		_ = d.Parse(s) // it is cut short, but has its numbers
		return fmt.Sprintf("DATA %v %d fragment:%v", d.Endpoints, d.Seq, s.Kind == wire.KindDataFrag)
	case wire.KindHeartbeat:
		var h wire.Heartbeat
		_ = h.Parse(s)
		return fmt.Sprintf("HEARTBEAT %v %d-%d count:%d final:%v", h.Endpoints, h.First, h.Last, h.Count, h.Final)
	case wire.KindAckNack:
		var a wire.AckNack
		_ = a.Parse(s)
		return fmt.Sprintf("ACKNACK %v %d %v final:%v", a.Endpoints, a.Missing.Base, slices.Collect(a.Missing.All()), a.Final)
	case wire.KindGap:
		var g wire.Gap
		_ = g.Parse(s)
		return fmt.Sprintf("GAP %v %d-%d flags:%#x", g.Endpoints, g.Start, g.List.Base-1, s.Flags)
	case wire.KindReceipt:
		var r wire.Receipt
		_ = r.Parse(s)
		return fmt.Sprintf("RECEIPT %v count:%d unsettled:%d", r.Endpoints, r.Heartbeat, r.Unsettled)
	}
	return ""
}

// postmortem logs the state of a world that has failed, and saves what it sent.
func (w *world) postmortem() {
	w.stopCapture()
	if !w.t.Failed() {
		return
	}
	for _, n := range w.nodes {
		w.note(n.GUID(), "has dropped", n.Stats().Drops)
		for _, p := range n.Publications() {
			w.note("  it knows the writer", p.GUID, p.QoS.Partitions)
		}
		for _, s := range n.Subscriptions() {
			w.note("  it knows the reader", s.GUID, s.QoS.Partitions)
		}
	}
	for _, e := range w.writers {
		w.note(fmt.Sprintf("%v has %+v", e, e.Stats()))
		for _, m := range e.Status().Readers {
			w.note("  it matches", m.GUID, "confirmed:", m.Confirmed, "acknowledged:", m.Acknowledged)
		}
	}
	for _, r := range w.readers {
		w.note(fmt.Sprintf("%v has %+v", r, r.Stats()))
		for _, m := range r.Status().Writers {
			w.note("  it matches", m.GUID, "alive:", m.Alive)
		}
	}
	file := kit.Must(os.CreateTemp("", "zdds-simulation-*.txt"))
	out := bufio.NewWriter(file)
	w.capture.print(out)
	kit.Check(w.t, out.Flush())
	kit.Check(w.t, file.Close())
	w.note("what was sent by UDP is in", file.Name())
}
