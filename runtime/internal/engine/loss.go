package engine

import (
	"errors"

	"github.com/zdds-go/zdds/runtime/internal/drops"
	"github.com/zdds-go/zdds/runtime/internal/rtps"
	"github.com/zdds-go/zdds/runtime/internal/wire"
	"github.com/zdds-go/zdds/runtime/qos"
)

// Why a reader drops a change, or never has it.
const (
	DropIgnored     drops.Cause = "ignored_writer"
	DropForOthers   drops.Cause = "for_another_reader"
	DropUndecodable drops.Cause = "undecodable"
	DropFiltered    drops.Cause = "filtered"
	DropHistoryFull drops.Cause = "history_full"
	DropUnknownKey  drops.Cause = "unknown_instance"
	DropLost        drops.Cause = "lost"
)

var (
	errUnintelligible   = errors.New("it has an inline parameter that must be understood")
	errExpired          = errors.New("its lifespan was over on arrival; check that the hosts' clocks agree")
	errOutdated         = errors.New("it is stamped earlier than its instance's latest sample; check that the hosts' clocks agree")
	errTooManyInstances = errors.New("the reader is at its Limits.Instances")
	errMissed           = errors.New("its writer has gone, or gave up on this reader, or no longer had it")
)

var limitErrors = map[drops.Cause]error{
	rtps.DropTooLarge:       errors.New("it is larger than Config.Limits.SampleSize"),
	rtps.DropReassemblyFull: errors.New("unfinished samples fill Config.Limits.ReassemblyBytes"),
	rtps.DropOutOfOrder:     errors.New("samples that wait for an earlier one, or for room, fill Config.Limits.OutOfOrderSamples or OutOfOrderBytes"),
}

// faults tells when a reader drops all that one writer sends, though nobody asked for that.
type faults struct {
	promised bool // the pair is reliable and the writer keeps all, so a loss is worth a warning
	stored   uint64
	inARow   uint64
	cause    drops.Cause
	detail   error
}

// Fault describes a writer of which a reader drops all that it gets.
type Fault struct {
	Writer wire.GUID
	Count  uint64
	Cause  drops.Cause
	Detail error
}

func (m *matchedWriter) noteFault(cause drops.Cause, detail error) {
	f := &m.faults
	f.inARow++
	f.cause, f.detail = cause, detail
}

func (m *matchedWriter) noteStored() {
	m.faults.stored++
	if m.faults.cause != DropUndecodable { // that shows only when the value is taken
		m.faults.inARow = 0
	}
}

// noteDecoded is told how the decoding of a value went.
func (r *Reader) noteDecoded(writer wire.GUID, err error) {
	m := r.matches[writer]
	if err != nil {
		r.undecodable = true
		r.countDrop(writer, DropUndecodable, 1, err)
		r.config.Monitor.SamplesLost(writer, 1)
	}
	switch {
	case m == nil:
	case err != nil:
		m.faults.stored--
		m.noteFault(DropUndecodable, err)
	case m.faults.cause == DropUndecodable:
		m.faults.inARow = 0
	}
}

// Faults lists the writers of which the reader drops all that it gets.
func (r *Reader) Faults() (found []Fault) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, m := range r.matches {
		if f := &m.faults; f.inARow >= persistentDrops || f.inARow > 0 && f.stored == 0 {
			found = append(found, Fault{m.GUID, f.inARow, f.cause, f.detail})
		}
	}
	return found
}

// drop counts a change that the reader has no use for.
func (m *matchedWriter) drop(cause drops.Cause) verdict {
	m.reader.Drops.Add(cause, 1)
	return dropped
}

// lose counts a change that the reader should have had, and reports it.
func (m *matchedWriter) lose(c *candidate, cause drops.Cause, detail error) verdict {
	if m.IsRepeat(c.Seq) {
		return m.drop(rtps.DropDuplicate)
	}
	m.reader.undecodable = m.reader.undecodable || cause == DropUndecodable
	m.noteFault(cause, detail)
	m.reader.countDrop(m.GUID, cause, 1, detail)
	m.reader.config.Monitor.SamplesLost(m.GUID, 1)
	return dropped
}

// countDrop tells the monitor of the first drop of each cause, if it has a detail.
func (r *Reader) countDrop(writer wire.GUID, cause drops.Cause, count int, detail error) {
	if r.Drops.Add(cause, count) && detail != nil {
		r.config.Monitor.FirstDrop(writer, cause, detail)
	}
}

// Lose implements rtps.Sink.
func (m *matchedWriter) Lose(count int64) {
	r := m.reader
	// On a durable built-in topic a later change has replaced them, or they served a challenge.
	if m.AckAll || !r.id.IsUser() && r.config.QoS.Durability != qos.Volatile {
		return
	}
	var detail error
	if m.faults.promised && r.id.IsUser() {
		detail = errMissed
	}
	r.countDrop(m.GUID, DropLost, int(min(count, 1<<30)), detail)
	r.config.Monitor.SamplesLost(m.GUID, count)
}

// Drop implements rtps.Sink.
func (m *matchedWriter) Drop(cause drops.Cause) {
	if cause == rtps.DropTooLarge {
		m.noteFault(cause, limitErrors[cause])
	}
	m.reader.countDrop(m.GUID, cause, 1, limitErrors[cause])
}
