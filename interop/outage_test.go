//go:build interop

package interop

import (
	"syscall"
	"testing"
	"time"

	"github.com/zdds-go/zdds/internal/deliverytest"
	"github.com/zdds-go/zdds/interop/harness"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/runtime/security/keystore"
)

const (
	outageLease = 3 * time.Second
	// One instance carries the samples. Another is written once, and a third is disposed during an outage.
	streamKey, quietKey, disposedKey = 1, 2, 3
)

// stream is a writer and a reader in processes of their own, with the account of what passed.
type stream struct {
	t        *testing.T
	pub, sub *harness.Peer
	account  deliverytest.Account
	last     uint32
	loans    bool             // the samples are large too, and the reader is stopped and killed while it has one
	states   map[int64]string // by key, as the reader last told
}

// newStream returns once the two have exchanged enough to take up shared memory, if they may.
func newStream(t *testing.T, pub, sub *harness.Peer) *stream {
	s := &stream{t: t, pub: pub, sub: sub, states: map[int64]string{}}
	harness.AwaitMatch(pub, sub)
	s.write(quietKey, 64)
	s.write(disposedKey, 100_000)
	s.catchUp()
	return s
}

// write does not wait for the writer, which may be stopped.
func (s *stream) write(key, size int) {
	s.last++
	s.pub.Send("write %d %d %d", key, s.last, size)
	s.account.Due = append(s.account.Due, s.last)
	s.account.Changes++
}

func (s *stream) writeFor(d time.Duration) {
	for end := time.Now().Add(d); time.Now().Before(end); time.Sleep(10 * time.Millisecond) {
		sizes := []int{64, 64, 1300, 20_000}
		if s.loans {
			sizes = []int{64, 40_000, 1300, 70_000}
		}
		s.write(streamKey, sizes[s.last%4])
	}
}

// keepLoan has the reader keep a large sample, if p is one that takes loans. It checks that only once it is returned.
func (s *stream) keepLoan(p *harness.Peer) (giveBack func()) {
	if !s.loans || p != s.sub {
		return func() {}
	}
	s.sub.Do("keep-loan")
	s.write(streamKey, 6_000_000)
	s.sub.Await("keeping")
	return func() { s.sub.Do("return-loan") }
}

// expectNothingShared waits for a peer that is left alone to give back all shared memory and its descriptors.
// A durable writer keeps some chunks.
func (s *stream) expectNothingShared(p *harness.Peer) {
	s.t.Helper()
	s.expect("no segment is left", func() bool { return len(segments(s.t, p)) == 0 })
	s.expect("no chunk is left", func() bool { return p.Options.Durability != qos.Volatile || chunks(s.t, p) == 0 })
}

// writeUntil writes until a peer prints an event.
func (s *stream) writeUntil(p *harness.Peer, pattern string) {
	s.t.Helper()
	for end := time.Now().Add(harness.Patience); time.Now().Before(end); {
		s.writeFor(50 * time.Millisecond)
		if _, printed := p.Within(0, pattern); printed {
			return
		}
	}
	s.t.Fatalf("%q was not printed", pattern)
}

// collect enters what the two have printed, but for matches.
func (s *stream) collect() {
	for e := range s.sub.Pending("sample", "instance", "sample-lost") {
		switch {
		case e.Is("sample intact=1"):
			s.account.Taken = append(s.account.Taken, uint32(e.Int("seq")))
			s.states[e.Int("key")] = "alive"
		case e.Is("instance state=alive") && e.Int("key") == disposedKey:
			s.t.Error("the instance that was disposed during the outage came back to life")
		case e.Is("instance"):
			s.states[e.Int("key")] = e.Field("state")
		case e.Is("sample-lost"):
			s.account.Reader.Count = e.Int("total")
		default:
			s.t.Errorf("the reader printed %q", e)
		}
	}
	for e := range s.pub.Pending("undelivered") {
		s.account.Writer.Count += e.Int("count")
	}
}

// expect waits for a condition, since a peer prints its samples and its events from different goroutines.
func (s *stream) expect(what string, holds func() bool) {
	s.t.Helper()
	end := time.Now().Add(harness.Patience)
	for s.collect(); !holds(); s.collect() {
		if time.Now().After(end) {
			s.t.Fatalf("it is not so that %s; instances %v; the account: %v", what, s.states, s.account.Check())
		}
		time.Sleep(10 * time.Millisecond)
	}
}

// awaitAcks has the writer report all that it knows to be undelivered.
func (s *stream) awaitAcks() {
	s.pub.Send("wait-acked")
	s.pub.Await("acked")
}

// catchUp waits until the reader has the last sample, and checks the account of both ends.
func (s *stream) catchUp() {
	s.t.Helper()
	s.write(streamKey, 64)
	s.awaitAcks()
	s.account.Writer.Through, s.account.Reader.Through = s.last, s.last
	s.expect("each sample was taken once or reported at both ends", func() bool {
		taken := s.account.Taken
		return len(taken) > 0 && taken[len(taken)-1] == s.last && s.account.Check() == nil
	})
}

// stopBriefly stops a peer for less than the lease, which must cost nothing.
func (s *stream) stopBriefly(p *harness.Peer) {
	s.t.Helper()
	giveBack := s.keepLoan(p)
	p.Signal(syscall.SIGSTOP)
	s.writeFor(outageLease / 2)
	p.Signal(syscall.SIGCONT)
	giveBack()
	s.catchUp()
	if a := s.account; a.Writer.Count != 0 || a.Reader.Count != 0 {
		s.t.Fatalf("after a short stop the writer reports %d lost, and the reader %d", a.Writer.Count, a.Reader.Count)
	}
}

// stopPastTheLease stops a peer until the other has given it up, and calls meanwhile.
func (s *stream) stopPastTheLease(stopped, other *harness.Peer, meanwhile func()) {
	s.t.Helper()
	for range other.Pending("matched") { // of an earlier outage
	}
	giveBack := s.keepLoan(stopped)
	stopped.Signal(syscall.SIGSTOP)
	s.writeUntil(other, "matched count=0")
	meanwhile()
	s.writeFor(200 * time.Millisecond)
	stopped.Signal(syscall.SIGCONT)
	giveBack()
	s.writeUntil(other, "matched count=1")
	s.writeFor(time.Second) // the stopped one may have to match anew too
	s.catchUp()
	s.expect("only the disposed instance has ended", func() bool {
		return s.states[quietKey] == "alive" && s.states[streamKey] == "alive" && s.states[disposedKey] != "alive"
	})
}

func (s *stream) outlastStops() {
	s.stopBriefly(s.sub)
	s.stopBriefly(s.pub)
	s.stopPastTheLease(s.sub, s.pub, func() {
		s.pub.Send("dispose %d", disposedKey)
		s.account.Changes++
	})
	if s.account.Writer.Count == 0 {
		s.t.Error("the writer gave its reader up with samples unacknowledged, and reported nothing")
	}
	s.stopPastTheLease(s.pub, s.sub, func() {})
}

// killReader does so once it has printed all that it has acknowledged.
func (s *stream) killReader() {
	s.keepLoan(s.sub)
	if s.loans { // the reader has acknowledged the loan, and will never print it
		s.awaitAcks()
		s.account.Taken = append(s.account.Taken, s.last)
	}
	s.sub.Kill()
	s.writeFor(200 * time.Millisecond)
	s.account.Writer.Through = s.last
	s.awaitAcks()
	s.expect("the writer reported what the dead reader lacks", func() bool { return s.account.Check() == nil })
	s.expectNothingShared(s.pub)
}

// killWriter does so in mid-stream. The reader must count the holes before the last sample that it got.
func (s *stream) killWriter() {
	s.writeFor(300 * time.Millisecond)
	s.pub.Kill()
	s.sub.Await("matched count=0")
	s.expect("the reader reported the holes, and that the instances have no writer", func() bool {
		s.account.Reader.Through = s.account.Taken[len(s.account.Taken)-1]
		return s.account.Check() == nil && s.states[streamKey] == "no-writers" && s.states[quietKey] == "no-writers"
	})
	s.expectNothingShared(s.sub)
}

func TestEachSampleIsTakenOnceOrReported(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		sharedMemory, secured, loans bool
		durability                   qos.Durability
		link                         harness.Link
	}{
		"shm":           {sharedMemory: true},
		"shm-loans":     {sharedMemory: true, loans: true},
		"shm-secured":   {sharedMemory: true, secured: true},
		"udp":           {link: harness.Link{MTU: 1500, LossPercent: 2}},
		"secured-loans": {sharedMemory: true, secured: true, loans: true},
		"udp-secured":   {secured: true},
		"shm-durable":   {sharedMemory: true, durability: qos.TransientLocal},
	} {
		start := func(t *testing.T) *stream {
			zdds := harness.ZDDS
			if !c.sharedMemory {
				zdds = zdds.Tuned("udp")
			}
			if c.loans {
				zdds = zdds.Tuned("loans")
			}
			writing := harness.Options{ParticipantLease: outageLease, Durability: c.durability}
			reading := writing
			if c.secured {
				writing.Security, reading.Security = secureFolders(t, keystore.Options{})
			}
			host := harness.Loopback(t, c.link)
			s := newStream(t, host.Pub(zdds, writing), host.Sub(zdds, reading))
			if shared := len(segments(t, s.sub)) != 0; shared != c.sharedMemory {
				t.Fatalf("shared memory is in use: %v", shared)
			}
			s.loans = c.loans
			if c.loans && !c.secured {
				s.expect("the reader has mapped a chunk", func() bool {
					s.writeFor(40 * time.Millisecond)
					return chunks(t, s.sub) != 0
				})
				s.catchUp()
			}
			return s
		}
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := start(t)
			s.outlastStops()
			s.killReader()
			t.Logf("of %d samples %d were taken; the writer reported %d, and the reader %d",
				s.last, len(s.account.Taken), s.account.Writer.Count, s.account.Reader.Count)
			start(t).killWriter()
		})
	}
}

func TestAnotherVendorsReaderGoesOnAfterALongStop(t *testing.T) {
	t.Parallel()
	pairs := []harness.Pair{{Pub: harness.ZDDS, Sub: harness.Cyclone}, {Pub: harness.ZDDS, Sub: harness.FastDDS}}
	for _, durability := range []qos.Durability{qos.Volatile, qos.TransientLocal} {
		t.Run(durability.String(), func(t *testing.T) {
			t.Parallel()
			harness.Each(t, pairs, func(t *testing.T, pair harness.Pair) {
				host, options := harness.Loopback(t, harness.Link{}), harness.Options{ParticipantLease: shortLease, Durability: durability}
				pub, sub := host.Pub(pair.Pub, options), host.Sub(pair.Sub, options)
				harness.AwaitMatch(pub, sub)
				pub.Write(1, 0, 64)
				sub.AwaitSample(1, 0, 64)
				pub.Do("wait-acked")
				sub.Signal(syscall.SIGSTOP)
				pub.Await("matched count=0")
				pub.Write(1, 1, 20_000)
				sub.Signal(syscall.SIGCONT)
				pub.Await("matched count=1")
				pub.Send("wait-acked")
				if durability == qos.Volatile {
					pub.Await("undelivered count=1")
				} else {
					sub.Await("sample seq=1 intact=1")
				}
				pub.Await("done")
				pub.Write(1, 2, 64)
				sub.Await("sample seq=2 intact=1")
				// The reader may wake, take the sample, and only then find its writer's lease over.
				// It then forgets the writer, and asks for the history again.
				if _, forgot := sub.Within(0, "matched count=0"); forgot && durability != qos.Volatile {
					sub.Within(0, "sample seq=1")
				}
				sub.Never(0, "sample seq=1")
			})
		})
	}
}
