package discovery

import (
	"testing"
	"time"

	"github.com/zdds-go/zdds/runtime/ddstest"
	"github.com/zdds-go/zdds/runtime/internal/builtin"
	"github.com/zdds-go/zdds/runtime/internal/wire"
	"github.com/zdds-go/zdds/runtime/qos"
)

func TestOutageShorterThanTheLeaseEndsNothing(t *testing.T) {
	const phases = 20
	for _, lease := range []time.Duration{time.Second, testLease, 20 * time.Second} {
		for phase := range time.Duration(phases) {
			inDomain(t, func(d *domain) {
				w, r := d.matchedPair(func(c *Config) { c.Local.Lease = lease })
				d.wait(phase * 2 * lease / (phases - 1)) // from the quick first announcements into the steady ones
				d.net.Block(w.node.host, r.node.host)
				d.wait(lease - time.Millisecond)
				d.net.Heal()
				d.wait(lease)
				r.node.learns()
			})
		}
	}
}

// Cyclone DDS announces itself only when most of its lease has passed.
func TestOutageEndsNothingWithAPeerThatAnnouncesSeldom(t *testing.T) {
	for phase := range time.Duration(20) {
		inDomain(t, func(d *domain) {
			w, r := d.matchedPair()
			w.node.Do(func() { w.node.spdp.announcer.steadyPeriod = 8 * time.Second })
			d.wait(3*testLease + phase*430*time.Millisecond)
			d.net.Block(w.node.host, r.node.host)
			d.wait(testLease - 10*time.Millisecond)
			d.net.Heal()
			d.wait(testLease)
			r.node.learns()
		})
	}
}

func TestSilentParticipantIsLostSoonAfterItsLease(t *testing.T) {
	inDomain(t, func(d *domain) {
		w, r := d.matchedPair()
		w.node.host.Kill()
		d.wait(testLease + testLease/5)
		r.node.learns("a1 unrelated", "-a1", "-a")
	})
}

func TestOwnPauseIsNotAPeersSilence(t *testing.T) {
	inDomain(t, func(d *domain) {
		w, r := d.matchedPair(func(c *Config) { c.Local.Lease = time.Second })
		// Nothing waits in its sockets when it wakes, as when a whole machine has been suspended.
		d.net.Partition(w.node.host, r.node.host)
		r.node.host.Pause()
		d.wait(5 * time.Second)
		r.node.host.Resume()
		d.wait(500 * time.Millisecond)
		d.net.Heal()
		d.wait(5 * time.Second)
		r.node.learns()
	})
}

func TestOtherVendorsAreToldALeaseThatCoversAnOutage(t *testing.T) {
	inDomain(t, func(d *domain) {
		a := d.join()
		for vendor, want := range map[wire.VendorID]time.Duration{a.engine.Header.Vendor: testLease, 0x0110: PaddedLease(testLease)} {
			got, err := builtin.ParseParticipant(a.spdp.announcer.payload, a.engine.Header, &builtin.Participant{Vendor: vendor})
			d.check(err)
			if got.Lease != want {
				t.Errorf("vendor %x reads a lease of %v, want %v", vendor, got.Lease, want)
			}
		}
	})
}

func TestPaddedLease(t *testing.T) {
	for _, lease := range []time.Duration{10 * time.Millisecond, testLease, 19 * time.Second, time.Hour} {
		if padded := PaddedLease(lease); padded <= lease+announcePeriod(lease) || padded > lease+lease/5 {
			t.Errorf("%v is padded to %v", lease, padded)
		}
	}
	if zero, infinite := PaddedLease(0), PaddedLease(wire.Infinite); zero < 0 || infinite != wire.Infinite {
		t.Errorf("the extremes are padded to %v and %v", zero, infinite)
	}
}

func TestDisposalIsRepeatedForAParticipantThatWasLost(t *testing.T) {
	inDomain(t, func(d *domain) {
		w, r := d.matchedPair(func(c *Config) { c.Local.Lease = time.Hour })
		d.net.Partition(w.node.host, r.node.host)
		w.withdraw()
		d.wait(2 * testLease)
		w.node.learns("b1 unrelated", "-b1", "-b")
		d.net.Heal()
		d.wait(testLease)
		r.node.learns("a1 unrelated", "-a1")
	})
}

func TestRestartUnderTheSameGUIDIsANewParticipant(t *testing.T) {
	inDomain(t, func(d *domain) {
		w, r := d.matchedPair()
		w.node.host.Kill()
		d.join(func(c *Config) { c.Local.Prefix = w.common.GUID.Prefix }).writer("t", qos.Writer{})
		r.node.learns("a1 unrelated", "-a1", "-a")
		d.wait(time.Second)
		r.node.learns("+a", "+a1", "a1 matched")
	})
}

func TestUnvalidatedParticipantGivesWay(t *testing.T) {
	inDomain(t, func(d *domain) {
		a, deaf := d.join(func(c *Config) { c.MaxParticipants = 1 }), d.join()
		d.net.Block(a.host, deaf.host)
		a.learns("+b")
		d.join()
		a.learns("-b", "+c")
		d.wait(testLease)
		a.learns()
	})
}

func TestOtherDomainTagIsNotSeen(t *testing.T) {
	inDomain(t, func(d *domain) {
		a, b := d.join(), d.join(func(c *Config) { c.Local.DomainTag = "other" })
		a.learns()
		b.learns()
	})
}

// Fast DDS ignores us for good if a multicast announcement reaches it while it acts on a goodbye.
func TestAnnouncementWaitsAfterAGoodbyeButNotForEver(t *testing.T) {
	for _, goodbyes := range []int{1, 1000} {
		inDomain(t, func(d *domain) {
			a, to := d.join(), d.join().engine.Header.Prefix
			d.wait(testLease)
			var untilDue time.Duration
			a.Inspect(func() { untilDue = a.spdp.announcer.due.Sub(a.engine.Now()) })
			d.wait(untilDue - time.Millisecond)

			start, first := time.Now(), time.Duration(0)
			remove := d.net.Tap(func(datagram *ddstest.Datagram) bool {
				if first == 0 && datagram.Sender == a.host && datagram.To.Addr().IsMulticast() {
					first = time.Since(start)
				}
				return true
			})
			for range goodbyes {
				a.Do(func() { a.AskToForget(a.db.participants[to].announcementRoute(), to) })
				d.wait(time.Millisecond)
			}
			d.wait(time.Second)
			remove()
			if first < quietAfterGoodbye || first > quietAfterGoodbye+time.Millisecond {
				d.Errorf("with %d goodbyes, the announcement came %v after the first", goodbyes, first)
			}
		})
	}
}
