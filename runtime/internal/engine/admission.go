package engine

import (
	"time"

	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/history"
	"github.com/zdds-go/zdds/runtime/internal/rtps"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// verdict is what one step of admission says of a change.
type verdict uint8

const (
	pass          verdict = iota // on to the next step
	dropped                      // it goes no further, and the step has counted why
	waitForFilter                // the user's filter has yet to see it
	waitForRoom
)

// candidate is a change on its way through admission.
type candidate struct {
	*rtps.Change
	arrival  history.Arrival
	instance *history.Instance // nil if it is new
}

// admissionState is what a match remembers of the change that is due, which may be offered many times.
type admissionState struct {
	filtered      wire.SequenceNumber // the last change that the filter has seen
	kept          bool                // and what it said
	rejected      wire.SequenceNumber // the last change that was reported as rejected
	valueAdmitted wire.SequenceNumber // the last dispose whose value is through

	legacyRelated bool
	decodes       bool // each value on arrival
}

// Offer implements rtps.Sink. A dispose that comes with a value is admitted as two changes.
func (m *matchedWriter) Offer(c *rtps.Change, now clock.Time) rtps.Outcome {
	if c.Status&wire.Disposed != 0 && !c.KeyOnly && len(c.Payload) != 0 && m.reader.id.IsUser() && m.admission.valueAdmitted != c.Seq {
		if outcome := m.admitValueOf(c, now); outcome != rtps.Consumed {
			return outcome
		}
	}
	return m.admit(c, now)
}

func (m *matchedWriter) admitValueOf(dispose *rtps.Change, now clock.Time) rtps.Outcome {
	value := rtps.Change{Data: dispose.Data}
	value.Status = 0
	outcome := m.admit(&value, now)
	if outcome == rtps.Consumed {
		m.admission.valueAdmitted = value.Seq
	}
	return outcome
}

// admit takes a change through the steps, in order, and stores it if all let it pass.
// A change that waits goes through them all again, so a step that passes it has no effect.
func (m *matchedWriter) admit(change *rtps.Change, now clock.Time) rtps.Outcome {
	c := candidate{Change: change}
	v := m.checkAddressee(&c)
	if v == pass {
		v = m.checkContent(&c)
	}
	if v == pass {
		v = m.checkLifespan(&c, now)
	}
	if v == pass {
		v = m.identify(&c)
	}
	if v == pass {
		v = m.arbitrate(&c)
	}
	if v == pass {
		v = m.checkFilter(&c)
	}
	if v == pass {
		v = m.checkNews(&c)
	}
	if v == pass {
		v = m.checkRoom(&c, now)
	}
	switch v {
	case pass:
		m.store(&c)
	case dropped:
		m.reader.history.Buffers.Put(c.Buffer)
	case waitForFilter:
		return rtps.Undecided
	case waitForRoom:
		return rtps.NoRoom
	}
	return rtps.Consumed
}

// checkAddressee drops what is from an ignored writer, or for other readers.
func (m *matchedWriter) checkAddressee(c *candidate) verdict {
	switch {
	case m.AckAll:
		return m.drop(DropIgnored)
	case c.Extras != nil && !c.IsFor(wire.GUID{Prefix: m.reader.engine.Header.Prefix, Entity: m.readerID}):
		return m.drop(DropForOthers)
	}
	return pass
}

// checkContent drops what cannot be understood, or holds nothing.
func (m *matchedWriter) checkContent(c *candidate) verdict {
	switch {
	case c.Unintelligible:
		return m.lose(c, DropUndecodable, errUnintelligible)
	case c.Status&wire.Filtered != 0, c.Status == 0 && (c.KeyOnly || len(c.Payload) == 0):
		return m.drop(DropFiltered)
	case c.Status == 0 && m.admission.decodes:
		// A value that only the writer's version has must not take the place of one that can be read.
		trial := Target{Message: m.reader.config.Scratch, recovers: true}
		if err := trial.value(c.Payload, m.source.Dialect); err != nil {
			return m.lose(c, DropUndecodable, err)
		}
	}
	return pass
}

// checkLifespan dates the change, and drops a value that has expired.
func (m *matchedWriter) checkLifespan(c *candidate, now clock.Time) verdict {
	a := &c.arrival
	a.Attributes, a.Source, a.Received, a.ReceivedAt = c.Attributes, m.source, now, m.reader.timestamp(now)
	if a.Timestamp == 0 {
		a.Timestamp = a.ReceivedAt
	}
	if span := m.source.Lifespan; span != 0 && c.Status == 0 {
		age := max(time.Duration(a.ReceivedAt-a.Timestamp), 0)
		if age >= span {
			return m.lose(c, history.DropLifespan, errExpired)
		}
		a.Expires = now.Add(span - age)
	}
	return pass
}

// arbitrate drops a value that loses by ownership or by source order. It comes before the filter,
// which must not let a weaker writer through by refusing the owner's values.
func (m *matchedWriter) arbitrate(c *candidate) verdict {
	if c.instance == nil || c.Status != 0 || m.IsRepeat(c.Seq) {
		return pass
	}
	h := m.reader.history
	cause := h.Arbitrate(c.instance, &c.arrival)
	if cause == "" {
		return pass
	}
	h.Claim(c.instance, &c.arrival)
	if cause == history.DropOutdated {
		m.noteFault(cause, errOutdated)
	}
	return m.drop(cause)
}

// checkFilter drops what the content filter or the user's predicate refuses. It waits for the predicate, which runs with no lock held.
func (m *matchedWriter) checkFilter(c *candidate) verdict {
	r := m.reader
	switch {
	case c.Status != 0:
		return pass
	case r.content != nil && !m.passesContentFilter(c):
	case r.config.Filter == nil:
		return pass
	case m.admission.filtered != c.Seq:
		r.backlog.forFilter.push(m)
		return waitForFilter
	case m.admission.kept:
		return pass
	}
	r.history.Refuse(c.instance, &c.arrival)
	return m.drop(DropFiltered)
}

// checkNews drops what an earlier match has delivered, and the end of an instance that the reader does not have.
func (m *matchedWriter) checkNews(c *candidate) verdict {
	h := m.reader.history
	switch {
	case m.IsRepeat(c.Seq):
		h.Repeat(&c.arrival)
		return m.drop(rtps.DropDuplicate)
	case c.Status != 0 && !h.Concerns(c.instance, &c.arrival):
		h.NoteEnd(&c.arrival)
		return m.drop(DropUnknownKey)
	}
	return pass
}

// checkRoom holds a change back if taking samples will make room for it, and otherwise drops it.
func (m *matchedWriter) checkRoom(c *candidate, now clock.Time) verdict {
	r := m.reader
	refusal := r.history.Room(c.instance, c.Status, len(c.Payload))
	if refusal == history.Admitted {
		return pass
	}
	if m.admission.rejected != c.Seq {
		m.admission.rejected = c.Seq
		r.config.Monitor.SampleRejected(m.GUID, c.arrival.Hash, refusal)
	}
	if !m.Reliable || r.config.QoS.History.Depth() != 0 || r.config.QoS.Role.Watches() || refusal == history.TooManyInstances {
		if refusal == history.TooManyInstances {
			m.noteFault(DropHistoryFull, errTooManyInstances)
		}
		r.countDrop(m.GUID, DropHistoryFull, 1, ErrFull)
		return dropped
	}
	r.holdBack(m, c.instance, refusal, now)
	return waitForRoom
}

func (m *matchedWriter) store(c *candidate) {
	r, a := m.reader, &c.arrival
	switch {
	case c.Owner != nil && r.history.Held().Samples >= maxQueuedShared:
		a.Payload = r.history.Buffers.Copy(c.Payload)
		r.history.Buffers.Put(c.Buffer)
	case c.Buffer != nil:
		a.Payload = c.Buffer
	default:
		a.Payload = c.Keep(&r.history.Buffers)
	}
	if c.RelatedIn == wire.LegacyRelated && !m.admission.legacyRelated {
		a.Extras = &wire.Extras{Original: c.Extras.Original, For: c.Extras.For} // the parameter means something else to its vendor
	}
	if c.Status == 0 {
		r.total.add(len(c.Payload))
		m.noteStored()
	}
	// A handler that keeps up sees every sample of a batch, whatever the depth.
	r.history.DeferTrim = !r.calls.running && r.calls.handler.Load() != nil && !r.calls.task.Slow()
	i := r.history.Add(c.instance, a)
	r.history.DeferTrim, r.news = false, true
	m.noteAlias(c, i)
}
