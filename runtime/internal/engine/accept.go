package engine

import (
	"crypto/md5"
	"errors"
	"time"

	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/drops"
	"github.com/zdds-go/zdds/runtime/internal/history"
	"github.com/zdds-go/zdds/runtime/internal/rtps"
	"github.com/zdds-go/zdds/runtime/internal/wire"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/xtypes/cdr"
)

// Why a reader drops a change that has arrived whole.
const (
	DropUndecodable drops.Cause = "undecodable"
	DropFiltered    drops.Cause = "filtered"
	DropHistoryFull drops.Cause = "history_full"
	DropUnknownKey  drops.Cause = "unknown_instance"
	DropLost        drops.Cause = "lost"
)

var (
	errUnknownKey     = errors.New("a key hash alone names an instance that the reader has not seen")
	errUnintelligible = errors.New("it has an inline parameter that must be understood")
)

// Accept moves a change into the history, or drops it, or reports that it must wait.
func (in *inlet) Accept(c *rtps.Change, now clock.Time) bool {
	r := in.reader
	switch {
	case in.predecessor != nil && in.mustWait():
		return in.block()
	case c.Unintelligible:
		return in.discard(c, DropUndecodable, errUnintelligible)
	case c.Status&wire.Filtered != 0 || c.Status == 0 && (c.KeyOnly || len(c.Payload) == 0):
		return in.discard(c, DropFiltered, nil)
	case c.Status != 0 || r.config.Filter == nil:
	case in.judged != c.Seq:
		return in.block()
	case !in.kept:
		return in.discard(c, DropFiltered, nil)
	}
	a := history.Arrival{Source: &in.source, Attributes: c.Attributes, Received: now}
	if a.ReceivedAt = r.wall.at(r.engine, now); a.Timestamp == 0 {
		a.Timestamp = a.ReceivedAt
	}
	if span := in.source.Lifespan; span != 0 && c.Status == 0 {
		age := max(time.Duration(a.ReceivedAt-a.Timestamp), 0)
		if age >= span {
			return in.discard(c, history.DropLifespan, errExpired)
		}
		a.Expires = now.Add(span - age)
	}
	i, err := in.identify(c, &a)
	switch {
	case err == nil:
	case errors.Is(err, errUnknownKey):
		return in.discard(c, DropUnknownKey, nil)
	default:
		return in.discard(c, DropUndecodable, err)
	}
	if refusal := r.history.Room(i, c.Status, len(c.Payload)); refusal != history.Admitted {
		return in.reject(c, a.Hash, refusal, now)
	}
	if a.Payload = c.Buffer; a.Payload == nil {
		a.Payload = r.history.Buffers.Copy(c.Payload)
	}
	if c.Status == 0 {
		r.total.Samples++
		r.total.Bytes += uint64(len(c.Payload))
	}
	// A handler that keeps up sees every sample of a batch, whatever the depth.
	r.history.Lenient = !r.serving && r.handler.Load() != nil && !r.slow.Load()
	alias, hasAlias := c.KeyHash, c.HasKeyHash
	if i == nil && in.hiddenKeys && !hasAlias { // the writer may later name the instance by this alone
		alias, hasAlias = md5.Sum(a.Key), true
	}
	i = r.history.Add(i, &a)
	r.history.Lenient, r.fresh = false, true
	if i != nil && hasAlias && alias != a.Hash {
		r.history.Alias(i, alias)
	}
	return true
}

var errExpired = errors.New("its lifespan was over on arrival; check that the hosts' clocks agree")

// identify finds the instance of a change, nil if new, and fills in its key and hash.
// Vendors disagree on hashes, so only zdds's own are trusted over the key members.
func (in *inlet) identify(c *rtps.Change, a *history.Arrival) (i *history.Instance, err error) {
	r := in.reader
	if !r.id.IsKeyed() {
		return r.history.Lookup(a.Hash), nil
	}
	if c.HasKeyHash {
		a.Hash = c.KeyHash
	}
	if r.config.Scratch == nil {
		return r.history.Lookup(a.Hash), nil
	}
	if c.HasKeyHash && in.Native {
		if i = r.history.Lookup(a.Hash); i != nil {
			return i, nil
		}
	}
	returned := false
	defer contain(&returned, &err)
	i, err = in.decodeKey(c, a)
	returned = true
	return i, err
}

func (in *inlet) decodeKey(c *rtps.Change, a *history.Arrival) (i *history.Instance, err error) {
	r, m := in.reader, in.reader.config.Scratch
	switch dialect := in.source.Dialect; {
	case len(c.Payload) == 0:
		if i = r.history.LookupAlias(c.KeyHash); i != nil && c.HasKeyHash {
			a.Hash = i.Hash
			return i, nil
		}
		r.key = append(r.key[:0], c.KeyHash[:]...)
		if !c.HasKeyHash || !m.CDRType().ShortKey || in.hiddenKeys || cdr.UnmarshalKey(r.key, m) != nil {
			return nil, errUnknownKey
		}
	case c.KeyOnly:
		err = dialect.UnmarshalKeyPayload(c.Payload, m, in.keyLayout)
	default:
		err = dialect.UnmarshalKeyMembers(c.Payload, m)
	}
	if err == nil {
		r.key, err = cdr.AppendKey(r.key[:0], m)
	}
	a.Key, a.Hash = r.key, m.CDRType().HashKey(r.key)
	return r.history.Lookup(a.Hash), err
}

// reject holds a change back if taking samples will make room for it, and otherwise drops it.
func (in *inlet) reject(c *rtps.Change, instance wire.KeyHash, why history.Refusal, now clock.Time) bool {
	r := in.reader
	if in.rejected != c.Seq {
		in.rejected = c.Seq
		r.config.Monitor.SampleRejected(in.GUID, instance, why)
	}
	if !in.Reliable || r.config.QoS.History.Depth() != 0 || why == history.TooManyInstances {
		return in.discard(c, DropHistoryFull, ErrFull)
	}
	if r.fullSince == 0 {
		r.fullSince = now
		r.timer.FireBy(now.Add(fullTooLong))
	}
	return in.block()
}

func (in *inlet) block() bool {
	if !in.listed {
		in.listed, in.reader.blocked = true, append(in.reader.blocked, in)
	}
	return false
}

// discard counts a change as dropped. A detail makes the first of its cause worth telling of.
func (in *inlet) discard(c *rtps.Change, cause drops.Cause, detail error) bool {
	in.reader.history.Buffers.Put(c.Buffer)
	in.reader.drop(in.GUID, cause, 1, detail)
	return true
}

func (r *Reader) drop(writer wire.GUID, cause drops.Cause, count int, detail error) {
	if count > 0 && r.Drops.Add(cause, count) && detail != nil {
		r.config.Monitor.FirstDrop(writer, cause, detail)
	}
}

// Lose counts changes that will never come.
func (in *inlet) Lose(count int64) {
	r := in.reader
	if !r.id.IsUser() && r.config.QoS.Durability != qos.Volatile {
		return // a later change has replaced them, or they served a challenge
	}
	r.Drops.Add(DropLost, int(min(count, 1<<30)))
	r.config.Monitor.SamplesLost(in.GUID, count)
}

var limitErrors = map[drops.Cause]error{
	rtps.DropTooLarge:       errors.New("it is larger than Config.Limits.SampleSize"),
	rtps.DropReassemblyFull: errors.New("unfinished samples fill Config.Limits.ReassemblyBytes"),
	rtps.DropOutOfOrder:     errors.New("samples that wait for an earlier one, or for room, fill Config.Limits.OutOfOrderSamples or OutOfOrderBytes"),
}

// Stranger reports whether the writer's participant has yet to show that it hears us.
func (in *inlet) Stranger() bool { return !in.peer.Answered() }

// Drop counts a submessage that the proxy discarded.
func (in *inlet) Drop(cause drops.Cause) { in.reader.drop(in.GUID, cause, 1, limitErrors[cause]) }
