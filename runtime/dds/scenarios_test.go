package dds_test

import (
	"bytes"
	"context"
	"errors"
	"net/netip"
	"runtime"
	"testing"
	"time"

	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/ddstest"
	kit "github.com/zdds-go/zdds/runtime/internal/testkit"
	"github.com/zdds-go/zdds/runtime/internal/wire"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/xtypes/cdr"
)

func TestWallClockStepKeepsMatches(t *testing.T) {
	for _, stepWriter := range []bool{true, false} {
		inLab(t, func(l *lab) {
			w, r := l.writer(qos.Writer{Lease: time.Second, Deadline: 2 * time.Second}), l.reader(qos.Reader{Deadline: 2 * time.Second})
			host := l.host(r)
			if stepWriter {
				host = l.host(w)
			}
			for _, step := range []time.Duration{0, time.Hour, -2 * time.Hour} {
				host.StepClock(step)
				for range 20 {
					l.write(w, 1, 1)
					l.takes(r, "1:1")
					l.wait(time.Second)
				}
			}
			l.events(w, dds.Matched)
			l.events(r, dds.Matched)
		})
	}
}

func TestLateJoinerGetsFullDepth(t *testing.T) {
	inLab(t, func(l *lab) {
		l.write(l.writer(qos.Writer{Durability: qos.TransientLocal, History: qos.KeepLast(4)}), 1, 1, 2, 3, 4, 5, 6, 7, 8, 9)
		r := l.reader(qos.Reader{Durability: qos.TransientLocal, History: qos.KeepLast(4)})
		l.takes(r, "1:6 1:7 1:8 1:9")
		l.wait(time.Minute)
		l.takes(r, "")
	})
}

func TestReconnectAfterOneSidedExpiry(t *testing.T) {
	inLab(t, func(l *lab) {
		short, long := l.join(dds.Config{Lease: 2 * time.Second}), l.join(dds.Config{Lease: time.Minute})
		fromShort, fromLong := l.writerIn(short, qos.Writer{}), l.writerIn(long, qos.Writer{})
		inShort, inLong := l.readerIn(short, qos.Reader{IgnoreLocal: true}), l.readerIn(long, qos.Reader{IgnoreLocal: true})
		l.write(fromShort, 1, 1)
		l.write(fromLong, 2, 1)
		l.settle()
		l.net.Partition(l.host(short), l.host(long))
		l.wait(6 * time.Second)
		equal(l, []int{len(short.Participants()), len(long.Participants())}, []int{2, 1})
		l.net.Heal()
		l.wait(3 * time.Second)
		l.write(fromShort, 1, 2)
		l.write(fromLong, 2, 2)
		l.settle()
		l.takes(inLong, "1:1 1:no writers 1:alive 1:2")
		l.takes(inShort, "2:1 2:2")
		equal(l, fromShort.Acked() && fromLong.Acked(), true)
	})
}

// submessagesOf calls visit with each submessage of a datagram.
func submessagesOf(d *ddstest.Datagram, visit func(*wire.Submessage)) {
	rest, err := new(wire.Header).Parse(d.Data)
	for err == nil && len(rest) > 0 {
		var s wire.Submessage
		rest, err = s.Parse(rest)
		if err == nil {
			visit(&s)
		}
	}
}

// forge delivers submessages to a reader as if a writer had sent them.
func (l *lab) forge(w, r entity, submessages []byte) {
	header := wire.Header{Version: wire.Version, Vendor: wire.VendorID(l.participant(w).Info().Vendor), Prefix: kit.WireGUID(w).Prefix}
	peer, _ := l.participant(w).LookupParticipant(r.GUID())
	l.net.Inject(netip.AddrPortFrom(l.host(w).Addr(), 7411), peer.Route.Address, append(header.Append(nil), submessages...))
	l.wait(0)
}

func TestShortLastFragmentInAGroup(t *testing.T) {
	inLab(t, func(l *lab) {
		w, r := l.writer(qos.Writer{}), l.reader(qos.Reader{})
		want := kit.Reading{Sensor: 1, Data: kit.Pattern(1, 5*1024+100)}
		payload := kit.Must(cdr.Marshal(&want, cdr.XCDR1))
		for i, group := range [][]byte{payload[:3*1024], payload[3*1024:]} {
			f := wire.DataFrag{First: wire.FragmentNumber(1 + 3*i), FragmentSize: 1024, SampleSize: uint32(len(payload))}
			f.Writer, f.Seq, f.Payload = kit.WireGUID(w).Entity, 1, group
			l.forge(w, r, f.Append(nil))
		}
		equal(l, takeAll(r)[0].Value, want)
	})
}

func TestLargeSampleUnderLoss(t *testing.T) {
	inLab(t, func(l *lab) {
		const size = 20 << 20
		w, r := l.writer(qos.Writer{}), l.reader(qos.Reader{})
		l.net.SetLink(ddstest.Link{Loss: 0.05, Delay: time.Millisecond})
		sent, last, longestPause := 0, time.Now(), time.Duration(0)
		stop := l.net.Tap(func(d *ddstest.Datagram) bool {
			submessagesOf(d, func(s *wire.Submessage) {
				if s.Kind == wire.KindDataFrag {
					sent, last, longestPause = sent+len(s.Body), time.Now(), max(longestPause, time.Since(last))
				}
			})
			return true
		})
		ctx, data := kit.Within(l, time.Minute), kit.Pattern(1, size)
		kit.Check(l, w.Write(ctx, &kit.Reading{Seq: 1, Data: data}))
		kit.Check(l, w.Write(ctx, &kit.Reading{Seq: 2}))
		var large, small kit.Reading
		kit.Must(r.Take(ctx, &large))
		kit.Must(r.Take(ctx, &small))
		stop()
		equal(l, bytes.Equal(large.Data, data) && small.Seq == 2, true)
		if sent > size*5/4 || longestPause > 200*time.Millisecond {
			t.Errorf("sent %d bytes for %d, with a pause of %v", sent, size, longestPause)
		}
	})
}

func liveHeap() int64 {
	runtime.GC()
	runtime.GC() // pools take two cycles to empty
	var m runtime.MemStats
	runtime.ReadMemStats(&m)
	return int64(m.HeapAlloc)
}

func TestInstanceChurnKeepsMemoryFlat(t *testing.T) {
	inLab(t, func(l *lab) {
		const keys, warmUp = 500, 20
		rounds := uint32(1000)
		if kit.Race {
			rounds = 100 // which still shows a leak of seven bytes an instance
		}
		w, r := l.writer(qos.Writer{Durability: qos.TransientLocal}), l.reader(qos.Reader{Durability: qos.TransientLocal})
		ctx, level, v := l.Context(), int64(0), new(kit.Reading)
		for round := range rounds {
			for key := range uint32(keys) {
				v.Sensor = round*keys + key
				kit.Check(l, errors.Join(w.Write(ctx, v), w.Dispose(ctx, v), w.Unregister(ctx, v)))
			}
			l.ok(w.WaitAcked(ctx))
			for range 2 * keys {
				kit.Must(r.Take(ctx, v))
			}
			if round == warmUp {
				level = liveHeap()
			}
		}
		if grown := liveHeap() - level; grown > 256<<10 {
			t.Errorf("the heap grew by %d bytes", grown)
		}
		equal(l, w.Stats().Instances+w.Stats().Queued+r.Stats().Instances+r.Stats().Queued, 0)
	})
}

func TestCloseFromANotification(t *testing.T) {
	inLab(t, func(l *lab) {
		w, r := l.writer(qos.Writer{}), l.reader(qos.Reader{})
		own := kit.Must(kit.NewTickWriter(l.participant(r), "ticks", qos.Writer{}))
		kit.Must(kit.NewTickReader(l.participant(w), "ticks", qos.Reader{}))
		other := l.readerIn(l.participant(r), qos.Reader{})
		l.ok(own.Write(l.Context(), &kit.Tick{}))
		l.ok(w.Close())
		for e, err := range r.Events(l.Context()) {
			l.ok(err)
			if e.Kind == dds.Unmatched {
				began := time.Now()
				l.ok(own.Close())
				equal(l, time.Since(began) < 10*time.Millisecond, true)
				l.write(l.writer(qos.Writer{}), 1, 1)
				l.takes(other, "1:1")
				l.events(other, dds.Matched, dds.Unmatched, dds.Matched)
				break
			}
		}
	})
}

func TestKilledReaderDoesNotStallTheRest(t *testing.T) {
	inLab(t, func(l *lab) {
		w, survivor := l.writer(qos.LatestStateWriter()), l.reader(qos.Reader{})
		l.host(l.readerIn(l.join(dds.Config{Lease: time.Hour}), qos.Reader{})).Kill()
		v := kit.Reading{Data: make([]byte, 8000)}
		for seq := range uint32(3000) {
			v.Seq = seq
			began := time.Now()
			l.ok(w.Write(l.Context(), &v))
			if _, ok := survivor.TryTake(&v); !ok || v.Seq != seq || time.Since(began) != 0 {
				t.Fatalf("sample %d: taken %v, after %v", seq, ok, time.Since(began))
			}
			l.wait(time.Millisecond)
		}
	})
}

func TestFirstSampleAfterMatch(t *testing.T) {
	inLab(t, func(l *lab) {
		r := l.reader(qos.Reader{})
		from := l.join(dds.Config{})
		l.settle()
		until := time.Now().Add(time.Second)
		l.net.Tap(func(d *ddstest.Datagram) (deliver bool) {
			announcesWriter := false
			submessagesOf(d, func(s *wire.Submessage) {
				var data wire.Data
				announcesWriter = announcesWriter || s.Kind == wire.KindData && data.Parse(s) == nil && data.Writer == wire.EntityPublicationsWriter
			})
			return !announcesWriter || time.Now().After(until)
		})
		w := l.writerIn(from, qos.Writer{})
		l.events(w, dds.Matched)
		l.events(r)
		l.write(w, 1, 1)
		l.wait(time.Minute)
		l.takes(r, "1:1")
	})
}

func TestWriterGoneAfterEverythingWasTaken(t *testing.T) {
	inLab(t, func(l *lab) {
		w, r := l.writer(qos.Writer{NoAutoDispose: true}), l.reader(qos.Reader{})
		l.write(w, 7, 1)
		l.takes(r, "7:1")
		time.AfterFunc(time.Second, func() { _ = w.Close() })
		var v kit.Reading
		info := kit.Must(r.Take(kit.Within(l, 2*time.Second), &v))
		equal(l, brief([]dds.Sample[kit.Reading]{{Value: v, Info: info}}), "7:no writers")
		l.wait(time.Minute)
		l.takes(r, "")
	})
}

func TestAcknowledgementWaitCoversEveryReader(t *testing.T) {
	inLab(t, func(l *lab) {
		w, near, cutOff := l.writer(qos.Writer{}), l.reader(qos.Reader{}), l.reader(qos.Reader{})
		l.net.Block(l.host(w), l.host(cutOff))
		l.write(w, 1, 1)
		l.fails(w.WaitAcked(kit.Within(l, 2*time.Second)), context.DeadlineExceeded, cutOff.GUID().String())
		equal(l, w.Acked(), false)
		l.takes(near, "1:1")
		l.net.Heal()
		l.ok(w.WaitAcked(kit.Within(l, 2*time.Second)))
		equal(l, w.Acked(), true)
		l.takes(cutOff, "1:1")
	})
}

func TestSlowReaderLosesNothing(t *testing.T) {
	inLab(t, func(l *lab) {
		const offers, limit, maxBlocking = 10000, 100, 5 * time.Millisecond
		limits := qos.Limits{Samples: limit}
		w := l.writer(qos.Writer{History: qos.KeepAll, Limits: limits, MaxBlockingTime: maxBlocking})
		r := l.reader(qos.Reader{History: qos.KeepAll, Limits: limits})
		written, timeouts := make(chan uint32, offers), 0
		go func() {
			defer close(written)
			for seq := range uint32(offers) {
				began := time.Now()
				err := w.Write(l.Context(), &kit.Reading{Seq: seq})
				if err == nil {
					written <- seq
					continue
				}
				timeouts++
				if !errors.Is(err, context.DeadlineExceeded) || time.Since(began) != maxBlocking {
					t.Errorf("sample %d failed after %v: %v", seq, time.Since(began), err)
				}
			}
		}()
		var v kit.Reading
		for seq := range written {
			if seq == offers/2 {
				l.wait(time.Second) // long enough for writes to time out
			}
			time.Sleep(time.Millisecond)
			held := max(w.Stats().Queued, r.Stats().Queued, r.Stats().Waiting)
			kit.Must(r.Take(l.Context(), &v))
			if v.Seq != seq || held > limit {
				t.Fatalf("took %d, want %d, with %d samples held", v.Seq, seq, held)
			}
		}
		l.takes(r, "")
		equal(l, timeouts > 0, true)
	})
}
