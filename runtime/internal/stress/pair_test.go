package stress

import (
	"fmt"
	"slices"

	"github.com/zdds-go/zdds/internal/deliverytest"
	"github.com/zdds-go/zdds/runtime/dds"
	kit "github.com/zdds-go/zdds/runtime/internal/testkit"
	"github.com/zdds-go/zdds/runtime/qos"
)

// pair is a writer and a reader of one topic, and what the reader is owed.
type pair struct {
	writer *writer
	reader *reader

	before uint32 // the writer's last change before both existed
	// Changes after from are due, if confirmed is set. The writer knew the reader until through.
	confirmed     bool
	from, through uint32
	// parted is set from a change of QoS until both ends must have heard of it. Nothing is due meanwhile.
	parted bool
	// mayBeAway says that it was parted amid long faults, so an outage may have ended the match first.
	// The two then report that outage when they next meet.
	mayBeAway bool
	// partedAt is the writer's last change when the two last met again after that.
	partedAt uint32

	marked     reports // at the start of the short faults
	markAt     uint32
	markedAway bool
}

type reports struct{ undelivered, lost int64 }

func (p *pair) String() string { return fmt.Sprint(p.writer, " and ", p.reader) }

func (w *world) addPair(e *writer, r *reader) {
	if e.Topic() != r.Topic() {
		return
	}
	p := &pair{writer: e, reader: r, before: e.last()}
	if p.mayPart() {
		p.part()
	}
	p.mark()
	w.pairs = append(w.pairs, p)
}

func (p *pair) open() bool { return !p.writer.closed && !p.reader.closed }

func compatible(e qos.Writer, r qos.Reader) bool {
	return qos.SharePartition(e.Partitions, r.Partitions) && len(qos.Mismatches(e, r)) == 0
}

func (p *pair) compatible() bool { return compatible(p.writer.qos, p.reader.qos) }

// mayPart reports whether either end may see the other as not matching, by what it has heard so far.
func (p *pair) mayPart() bool {
	return slices.ContainsFunc(p.reader.recentQoS, func(r qos.Reader) bool { return !compatible(p.writer.qos, r) }) ||
		slices.ContainsFunc(p.writer.recentQoS, func(e qos.Writer) bool { return !compatible(e, p.reader.qos) })
}

// mayMatch reports whether either end may have seen the other as matching since all last converged.
func (p *pair) mayMatch() bool {
	return slices.ContainsFunc(p.reader.recentQoS, func(r qos.Reader) bool {
		return slices.ContainsFunc(p.writer.recentQoS, func(e qos.Writer) bool { return compatible(e, r) })
	})
}

func (p *pair) reliable() bool { return p.reader.qos.Reliability == qos.Reliable }
func (p *pair) durable() bool  { return p.reader.qos.Durability == qos.TransientLocal }
func (p *pair) keepsAll() bool { return p.writer.qos.History.Depth() == 0 }

// confirm notes that the writer now counts the reader as matched.
func (p *pair) confirm() {
	if p.parted {
		return
	}
	if !p.confirmed {
		p.confirmed, p.from = true, p.writer.last()
	}
	p.through = p.writer.last()
}

func (p *pair) part() {
	p.mayBeAway = p.mayBeAway || p.writer.world.longFaults && p.mayMatch()
	p.parted, p.confirmed = true, false
}

func (p *pair) reports() reports {
	p.reader.mu.Lock()
	defer p.reader.mu.Unlock()
	return reports{p.writer.undelivered[p.reader.GUID()], p.reader.lost[p.writer.GUID()]}
}

func (p *pair) mark() { p.marked, p.markAt, p.markedAway = p.reports(), p.writer.last(), p.mayBeAway }

// changes counts all that the reader could have been sent. A writer that closes disposes its instances.
func (p *pair) changes() (count int64) {
	e := p.writer
	for _, other := range e.world.writersOf[e.GUID()] {
		count += int64(other.last())
		if other.closed {
			count += sensors
		}
	}
	// A best-effort reader starts with what is on its way to others, which may be older than itself.
	if p.reliable() && !p.durable() && !p.sharesGUIDs() {
		count -= int64(p.before)
	}
	return count
}

func (p *pair) account() deliverytest.Account {
	e, r, told := p.writer, p.reader, p.reports()
	a := deliverytest.Account{Writer: deliverytest.Report{Count: told.undelivered}, Reader: deliverytest.Report{Count: told.lost}}
	r.mu.Lock()
	a.Taken, a.Late = slices.Clone(r.taken[e.serial]), r.late(e)
	r.mu.Unlock()
	a.Changes = p.changes()
	// A reader that closes on purpose has lost nothing.
	if !p.confirmed || !p.reliable() || !p.keepsAll() || r.closed && !r.crashed {
		return a
	}
	for seq := p.from + 1; seq <= e.last(); seq++ {
		if c := e.changes[seq-1]; c.write && r.accepts(c.sensor, seq) {
			a.Due = append(a.Due, seq)
		}
	}
	if !e.crashed {
		a.Writer.Through = p.through
	}
	switch {
	case p.open():
		a.Reader.Through = e.last()
	case !r.closed && len(a.Taken) > 0:
		a.Reader.Through = a.Taken[len(a.Taken)-1]
	}
	return a
}

// check is called once all has converged.
func (p *pair) check() {
	t, matched := p.writer.world.t, p.open() && p.compatible()
	if matched && p.parted {
		p.parted, p.mayBeAway, p.partedAt = false, false, p.writer.last()
	}
	if matched {
		p.confirm()
	}
	a := p.account()
	if err := a.Check(); err != nil {
		t.Errorf("%v: %v", p, err)
	}
	// Nothing comes between the endpoints of one participant, not even its own pause.
	if p.writer.node == p.reader.node && p.open() && p.reliable() && p.keepsAll() && a.Writer.Count+a.Reader.Count != 0 && !p.sharesGUIDs() {
		t.Errorf("%v are in one participant, and report %+v", p, p.reports())
	}
	if matched && p.reliable() {
		p.checkInstances(a.Taken)
	}
}

// sharesGUIDs reports whether a restarted process has repeated either GUID, so that a report may be of another pair.
func (p *pair) sharesGUIDs() bool {
	w := p.writer.world
	return len(w.writersOf[p.writer.GUID()]) > 1 || w.readersOf[p.reader.GUID()] > 1
}

// checkInstances looks at those that the writer has to itself.
func (p *pair) checkInstances(taken []uint32) {
	e, r := p.writer, p.reader
	for n := uint32(1); n < sensors; n++ {
		sensor := e.sensor(n)
		r.mu.Lock()
		told, heard := r.states[sensor]
		r.mu.Unlock()
		_, state, known := r.Lookup(&kit.Reading{Sensor: sensor})
		history := e.history(sensor)
		// The reader must have it alive if it has had a sample since they last parted, and no dispose since.
		had := slices.ContainsFunc(history, func(seq uint32) bool { return seq > p.partedAt && slices.Contains(taken, seq) })
		alive := e.alive(sensor)
		switch {
		case !alive && (heard && told == dds.Alive || known && state == dds.Alive):
			e.world.t.Errorf("%v: sensor %d is disposed, but the reader has it alive", p, sensor)
		case alive && had && told != dds.Disposed && (told != dds.Alive || !known || state != dds.Alive):
			e.world.t.Errorf("%v: sensor %d is alive, but the reader heard %q and has %q (known: %v)", p, sensor, told, state, known)
		case alive && p.durable():
			p.expectTaken(sensor, history[len(history)-1:], taken)
		}
	}
}

func (p *pair) expectTaken(sensor uint32, numbers, taken []uint32) {
	for _, seq := range numbers {
		if p.writer.changes[seq-1].write && p.reader.accepts(sensor, seq) && !slices.Contains(taken, seq) {
			p.writer.world.t.Errorf("%v: sample %d of sensor %d was kept for the reader, and was not taken", p, seq, sensor)
		}
	}
}

// expectNoNewLoss follows faults that were all shorter than the lease.
func (w *world) expectNoNewLoss() {
	for _, p := range w.pairs {
		if !p.open() && p.sharesGUIDs() {
			continue // the reports are now another pair's
		}
		now := p.reports()
		reported := now.undelivered != p.marked.undelivered || p.reliable() && p.keepsAll() && now.lost != p.marked.lost
		if reported && !p.markedAway {
			w.t.Errorf("%v: their reports went from %+v to %+v with no outage as long as the lease", p, p.marked, now)
		}
		if !p.open() || !p.confirmed || !p.reliable() {
			continue
		}
		taken, start := p.account().Taken, max(p.markAt, p.from)
		for n := range uint32(sensors) {
			sensor := p.writer.sensor(n)
			kept := slices.DeleteFunc(p.writer.history(sensor), func(seq uint32) bool { return seq <= start })
			if !p.keepsAll() {
				kept = kept[max(len(kept)-p.writer.qos.History.Depth(), 0):]
			}
			p.expectTaken(sensor, kept, taken)
		}
	}
}
