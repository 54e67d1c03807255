package store_test

import (
	"errors"
	"flag"
	"math/rand/v2"
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/ddstest"
	kit "github.com/zdds-go/zdds/runtime/internal/testkit"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/runtime/store"
	"github.com/zdds-go/zdds/xtypes/cdr"
)

var seeds = flag.Int("seeds", 6, "how many lossy networks to crash on")

var endings = map[string]func(*run){"stop": (*run).stop, "crash": (*run).crash}

func TestHistoryOutlivesItsWriter(t *testing.T) {
	for _, test := range []struct {
		history qos.History
		want    string
	}{
		{0, "1:3 2:disposed"},
		{qos.KeepLast(2), "1:2 1:3 2:1 2:disposed"},
		{qos.KeepAll, "1:1 1:2 1:3 2:1 2:disposed"},
	} {
		for name, end := range endings {
			t.Run(test.history.String()+"/"+name, func(t *testing.T) {
				inLab(t, func(l *lab) {
					q := qos.Writer{Durability: qos.Transient, History: test.history}
					first := l.start(q)
					first.write(1, 1, 2, 3)
					first.write(2, 1)
					first.write(3, 1)
					l.check(first.writer.Dispose(l.Context(), &kit.Reading{Sensor: 2}))
					l.check(first.writer.Unregister(l.Context(), &kit.Reading{Sensor: 3}))
					end(first)
					end(l.start(q))
					l.start(q)
					l.reader(qos.Reader{Durability: qos.Transient}).gets(test.want)
					l.reader(qos.Reader{}).gets("")
				})
			})
		}
	}
}

func TestLifespansRunWhileTheWriterIsDown(t *testing.T) {
	inLab(t, func(l *lab) {
		q := qos.Writer{Durability: qos.Persistent, Lifespan: time.Hour}
		first := l.start(q)
		for sensor := range uint32(3) {
			first.write(sensor, 1)
			time.Sleep(10 * time.Minute)
		}
		first.crash()
		time.Sleep(35 * time.Minute)
		second := l.start(q)
		early := l.reader(durable)
		early.gets("1:1 2:1")
		time.Sleep(10 * time.Minute)
		late := l.reader(durable)
		late.gets("2:1")
		late.lost(0)
		time.Sleep(10 * time.Minute)
		l.check(second.participant.Close())
		if n := second.store.Entries(); n != 4 {
			t.Errorf("%d entries are left, where a history with no changes has 4", n)
		}
	})
}

func TestAReaderThatStaysUpGetsEachSampleOnce(t *testing.T) {
	for name, end := range endings {
		for _, q := range []qos.Writer{lastOfEach, keepAll, {Durability: qos.Persistent, Ownership: qos.Exclusive}} {
			for _, downtime := range []time.Duration{0, time.Minute, 20 * time.Minute} {
				t.Run(name+"/"+q.History.String()+"/"+q.Ownership.String()+"/"+downtime.String(), func(t *testing.T) {
					inLab(t, func(l *lab) {
						r, w := l.reader(qos.Reader{Durability: qos.Persistent, Ownership: q.Ownership}), l.start(q)
						l.check(w.writer.WaitMatched(l.Context(), 1))
						w.write(1, 1, 2)
						w.write(2, 1)
						r.gets("1:1 1:2 2:1")
						end(w)
						time.Sleep(downtime)
						w = l.start(q)
						w.write(1, 3, 4) // before the reader is found
						r.getsValues("1:3 1:4")
						time.Sleep(time.Minute) // past the lease of the first
						r.gets("")
						r.lost(0)
						if _, state, _ := r.Lookup(&kit.Reading{Sensor: 2}); state != dds.Alive {
							t.Errorf("the instance that was not written again is %v", state)
						}
					})
				})
			}
		}
	}
}

func TestWhatWasNotDeliveredBeforeACrashComesAfterIt(t *testing.T) {
	for _, test := range []struct {
		outage time.Duration
		want   string
		lost   int64
	}{{0, "1:2 1:3 1:4 2:1", 0}, {time.Minute, "1:4 2:1", 2}} {
		inLab(t, func(l *lab) {
			r, w := l.reader(durable), l.start(lastOfEach)
			w.write(1, 1)
			r.gets("1:1")
			l.network.Partition(w.host, r.host)
			w.write(1, 2, 3, 4)
			w.write(2, 1)
			w.crash()
			for range 3 { // the reader never meets these
				host := l.network.Host()
				l.network.Partition(host, r.host) // first, since discovery takes no time here
				l.startOn(host, lastOfEach).crash()
			}
			r.host.Pause()
			l.start(lastOfEach)
			time.Sleep(test.outage)
			r.host.Resume()
			time.Sleep(3 * time.Second)
			r.getsValues(test.want)
			time.Sleep(time.Minute)
			r.lost(test.lost)
		})
	}
}

func TestACopyOfAStoreHidesNothing(t *testing.T) {
	inLab(t, func(l *lab) {
		r, w := l.reader(durable), l.start(keepAll)
		w.write(1, 1)
		clone, backup := l.copy(), l.copy()
		w.write(1, 2)
		r.gets("1:1 1:2")

		clone.start(keepAll).write(2, 1, 2)
		r.getsValues("2:1 2:2")
		w.write(1, 3)
		r.getsValues("1:3")

		w.stop()
		backup.start(keepAll).write(3, 1, 2)
		r.getsValues("3:1 3:2")
		r.lost(0)
	})
}

func TestOnlyAWriterWithTheStoreIsASuccessor(t *testing.T) {
	inLab(t, func(l *lab) {
		r, w := l.reader(durable), l.start(keepAll)
		w.write(1, 1)
		r.gets("1:1")

		// This store's first writer had the same GUID, and got further.
		other := &lab{l.T, ddstest.NewNetwork(ddstest.Config{}), l.path + ".other"}
		s := kit.Must(store.Open(other.path))
		p := kit.Join(l, dds.Config{Network: other.network.Host(), Store: s, GUIDPrefix: w.participant.GUID().Prefix})
		twin := &run{lab: other, store: s, participant: p, writer: kit.Must(kit.NewReadingWriter(p, "T", keepAll))}
		twin.write(2, 1, 2, 3)
		twin.stop()
		other.network = l.network
		other.start(keepAll)
		r.gets("2:1 2:2 2:3")
		w.write(1, 2)
		r.gets("1:2")
	})
}

func TestAttributesAreKept(t *testing.T) {
	inLab(t, func(l *lab) {
		first, addressee := l.start(keepAll), l.reader(durable)
		l.check(first.writer.WaitMatched(l.Context(), 1))
		id := dds.SampleIdentity{Writer: first.writer.GUID(), Sequence: 1 << 40}
		options := dds.WriteOptions{Time: time.Unix(7, 8), Related: id, Original: dds.SampleIdentity{Writer: addressee.GUID(), Sequence: 2}}
		big := kit.Reading{Data: kit.Pattern(1, 1<<20)}
		kit.Must(first.writer.WriteWith(l.Context(), &big, options))
		kit.Must(first.writer.WriteWith(l.Context(), &kit.Reading{Sensor: 9}, dds.WriteOptions{To: addressee.GUID()}))
		first.stop()

		second, late := l.start(keepAll), l.reader(durable)
		var got kit.Reading
		info := kit.Must(late.Take(l.Context(), &got))
		if !got.Equal(&big) || !info.SourceTime.Equal(options.Time) || info.Related != id || info.Original != options.Original {
			t.Errorf("got %d bytes with %+v", len(got.Data), info)
		}
		late.gets("")
		if next := kit.Must(second.writer.WriteWith(l.Context(), &got, dds.WriteOptions{})); next.Sequence != 3 {
			t.Errorf("the numbers go on at %d", next.Sequence)
		}
	})
}

func TestRawAndKeylessWriters(t *testing.T) {
	inLab(t, func(l *lab) {
		open := func(r *run) (*dds.Writer[dds.Raw], *dds.Writer[kit.Tick]) {
			return kit.Must(dds.NewRawWriter(r.participant, "T", dds.RawType{Name: "Reading", Keyed: true}, lastOfEach)),
				kit.Must(kit.NewTickWriter(r.participant, "Ticks", lastOfEach))
		}
		first := l.join()
		raw, ticks := open(first)
		for seq := range uint32(4) {
			v := &kit.Reading{Sensor: seq%2 + 1, Seq: seq}
			l.check(raw.Write(l.Context(), &dds.Raw{Payload: kit.Must(cdr.Marshal(v, cdr.XCDR1)), Instance: kit.Must(cdr.KeyHash(v))}))
			l.check(ticks.Write(l.Context(), &kit.Tick{Seq: seq}))
		}
		first.crash()
		second := l.join()
		open(second)
		l.reader(durable).gets("1:2 2:3")
		var tick kit.Tick
		kit.Must(kit.Must(kit.NewTickReader(second.participant, "Ticks", durable)).Take(l.Context(), &tick))
		if tick.Seq != 3 {
			t.Errorf("the tick is %d", tick.Seq)
		}
	})
}

func TestEachTopicAndSetOfPartitionsHasOneWriter(t *testing.T) {
	inLab(t, func(l *lab) {
		w := l.start(qos.Writer{Durability: qos.Persistent, Partitions: []string{"a", "b"}})
		w.write(1, 1)
		same := qos.Writer{Durability: qos.Persistent, Partitions: []string{"b", "a"}}
		_, err := kit.NewReadingWriter(w.participant, "T", same)
		l.fails(err, store.ErrLocked, "another writer")
		kit.Must(kit.NewReadingWriter(w.participant, "T", lastOfEach))
		l.reader(durable).gets("")
		l.check(w.writer.Close())
		kit.Must(kit.NewReadingWriter(w.participant, "T", same))
		l.reader(qos.Reader{Durability: qos.Persistent, Partitions: []string{"a"}}).gets("1:1")
	})
}

func TestConcurrentWritesShareACommitAndKeepToTheLimits(t *testing.T) {
	inLab(t, func(l *lab) {
		const limit = 20
		w := l.start(qos.Writer{Durability: qos.Persistent, History: qos.KeepAll, Limits: qos.Limits{Samples: limit}})
		before, resume := w.store.Commits(), w.store.Stall()
		errs := make([]error, limit+5)
		var writing sync.WaitGroup
		for i := range errs {
			writing.Go(func() { errs[i] = w.writer.Write(l.Context(), &kit.Reading{Sensor: uint32(i)}) })
		}
		for w.store.Gathered() < limit {
			runtime.Gosched()
		}
		if held := w.writer.Stats().Samples; held != 0 {
			t.Errorf("%d samples are published before they are on disk", held)
		}
		resume()
		writing.Wait()
		full := 0
		for _, err := range errs {
			if errors.Is(err, dds.ErrFull) {
				full++
			}
		}
		if commits := w.store.Commits() - before; commits != 1 || full != 5 {
			t.Errorf("%d commits, and %d writes found the history full", commits, full)
		}
	})
}

func TestAFullDiskFailsTheWriteAndNothingElse(t *testing.T) {
	inLab(t, func(l *lab) {
		r, w := l.reader(durable), l.start(lastOfEach)
		w.write(1, 1)
		r.gets("1:1")
		w.store.LimitSize(1 << 20)
		l.fails(w.writer.Write(l.Context(), &kit.Reading{Sensor: 1, Seq: 2, Data: make([]byte, 2<<20)}), nil, "zdds.db: cannot commit")
		r.gets("")
		other := l.copy()
		w.store.LimitSize(0)
		w.write(2, 3)
		r.gets("2:3")
		r.lost(0)
		w.crash()
		second := l.start(lastOfEach)
		l.reader(durable).gets("1:1 2:3")
		second.stop()
		other.start(lastOfEach)
		l.reader(durable).gets("1:1")
	})
}

func TestAWriteAfterTheStoreIsClosedFails(t *testing.T) {
	inLab(t, func(l *lab) {
		w := l.start(lastOfEach)
		l.check(w.store.Close())
		l.fails(w.writer.Write(l.Context(), &kit.Reading{}), store.ErrClosed, "zdds.db")
	})
}

func TestCrashesOnALossyNetwork(t *testing.T) {
	for seed := range uint64(*seeds) {
		inLab(t, func(l *lab) {
			l.network = ddstest.NewNetwork(ddstest.Config{Seed: seed, Link: ddstest.Link{Loss: 0.1, Delay: time.Millisecond, Jitter: 5 * time.Millisecond}})
			random, q := rand.New(rand.NewPCG(seed, 1)), []qos.Writer{keepAll, lastOfEach}[seed%2]
			// The reader is small and takes late, so samples of one run still wait when the next begins.
			r := l.reader(qos.Reader{Durability: qos.Persistent, Limits: qos.Limits{Samples: 1 + random.IntN(30)}})
			w := l.start(q)
			l.check(w.writer.WaitMatched(l.Context(), 1))
			var written, taken uint32
			take := func() {
				var v kit.Reading
				info, err := r.Take(kit.Within(l, time.Minute), &v)
				if err != nil || info.Valid && v.Seq != taken {
					l.Fatalf("seed %d: got %d, %v; want %d", seed, v.Seq, err, taken)
				}
				if info.Valid {
					taken++
				}
			}
			for range 10 {
				for range random.IntN(10) {
					w.write(uint32(random.IntN(3)), written)
					written++
				}
				time.Sleep(time.Duration(random.IntN(300)) * time.Millisecond)
				w.crash()
				w = l.start(q)
				for n := random.IntN(10); n > 0 && taken < written; n-- {
					take()
				}
			}
			for taken < written {
				take()
			}
			time.Sleep(time.Minute)
			r.getsValues("")
			r.lost(0)
		})
	}
}

func TestAFilteredReaderLosesNothingThatItDoesNotWant(t *testing.T) {
	inLab(t, func(l *lab) {
		r, w := l.reader(qos.Reader{Durability: qos.Persistent, Filter: qos.Where("sensor = 1")}), l.start(keepAll)
		w.write(1, 1)
		w.write(2, 1)
		r.gets("1:1")
		l.network.Partition(w.host, r.host)
		w.write(2, 2, 3)
		w.write(1, 2)
		w.write(2, 4)
		w.crash()
		l.start(keepAll).write(1, 3)
		r.getsValues("1:2 1:3")
		time.Sleep(time.Minute)
		r.gets("")
		r.lost(0)
	})
}
