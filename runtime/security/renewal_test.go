package security_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/zdds-go/zdds/runtime/dds"
	kit "github.com/zdds-go/zdds/runtime/internal/testkit"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/runtime/security"
	"github.com/zdds-go/zdds/runtime/security/internal/manager"
	"github.com/zdds-go/zdds/runtime/security/keystore"
)

// fleet is a world whose participants run from the folders of a keystore.
type fleet struct {
	*world
	dir string
}

func (w *world) newFleet() *fleet {
	f := &fleet{w, w.TempDir()}
	kit.Check(w, keystore.Create(f.dir, keystore.Options{}))
	return f
}

func (f *fleet) start(folder string) *node { return f.join(kit.Must(security.Load(folder))) }

func (f *fleet) add(name string, validFor time.Duration) *node {
	p := anything(name)
	p.ValidFor = validFor
	return f.start(kit.Must(keystore.Add(f.dir, p)))
}

// traffic is a writer that sends 50 samples a second.
type traffic struct {
	*world
	writer *dds.Writer[kit.Reading]
	sent   uint32
}

func (t *traffic) run(d time.Duration) {
	t.Helper()
	const period = 20 * time.Millisecond
	for range d / period {
		t.sent++
		kit.Check(t, t.writer.Write(kit.Within(t, time.Minute), &kit.Reading{Seq: t.sent}))
		time.Sleep(period)
	}
}

// received checks that a reader holds samples from the first on with none missing, and returns how many.
func (t *traffic) received(r *dds.Reader[kit.Reading]) (n uint32) {
	t.Helper()
	for {
		var v kit.Reading
		info, ok := r.TryTake(&v)
		if !ok {
			return n
		}
		if info.Valid {
			n++
			if v.Seq != n {
				t.Fatalf("sample %d follows %d", v.Seq, n-1)
			}
		}
	}
}

func (w *world) trafficTo(from *node, to ...*node) (*traffic, []*dds.Reader[kit.Reading]) {
	t := &traffic{world: w, writer: from.writer(qos.Writer{})}
	var readers []*dds.Reader[kit.Reading]
	for _, n := range to {
		readers = append(readers, n.reader(qos.Reader{}))
	}
	kit.Check(w, t.writer.WaitMatched(kit.Within(w, time.Minute), len(to)))
	return t, readers
}

func TestOneMemberIsRenewedAndAnotherRevokedUnderTraffic(t *testing.T) {
	run(t, "", "", func(w *world) {
		f := w.newFleet()
		source, renewed := f.add("source", 30*time.Second), f.add("renewed", 30*time.Second)
		// The revoked one has a copy of its folder, so it never hears that it should stop.
		away := filepath.Join(w.TempDir(), "revoked")
		kit.Check(w, os.Rename(kit.Must(keystore.Add(f.dir, anything("revoked"))), away))
		revoked := f.start(away)
		traffic, readers := w.trafficTo(source, renewed, revoked)

		traffic.run(10 * time.Second)
		kit.Must(keystore.Renew(f.dir, "source", time.Hour))
		kit.Must(keystore.Renew(f.dir, "renewed", time.Hour))
		kit.Check(w, keystore.Revoke(f.dir, "revoked"))
		before := traffic.sent
		traffic.run(time.Minute)

		kit.Check(w, traffic.writer.Write(w.Context(), &kit.Reading{Seq: traffic.sent + 1}))
		time.Sleep(time.Second)
		if got, status := traffic.received(readers[0]), readers[0].Status(); got != traffic.sent+1 || status.Matches != 1 {
			w.Errorf("the renewed member got %d of %d in %d matches", got, traffic.sent+1, status.Matches)
		}
		late := traffic.received(readers[1]) - before
		w.Logf("%d sent; the revoked member got %d after the list was written", traffic.sent+1, late)
		if late > 2*50+1 || source.knows(revoked) || renewed.knows(revoked) || !strings.Contains(source.Diagnose().String(), "revoked") {
			w.Errorf("the revoked member got %d more; %s", late, source.Diagnose())
		}
		w.connect(source, f.add("newcomer", 0))
	})
}

func TestUpdateDropsARevokedPeerAtOnce(t *testing.T) {
	inBothRoles(t, "", func(w *world, first, second string) {
		files, theirs := w.issue(anything(first)), w.issue(anything(second))
		plugin := kit.Must(security.New(files))
		a, b := w.join(plugin.WithAES128()), w.joinWith(theirs)
		s := w.connect(a, b)
		files.RevocationList = kit.Must(w.ca.Revoke(theirs.Certificate))
		kit.Check(w, plugin.Update(files))
		time.Sleep(time.Millisecond)
		if a.knows(b) {
			w.Error("it is still in")
		}
		w.nothingFlows(s.writer, s.reader)
		files.RevocationList = nil // as when an older copy of the folder is put back
		kit.Check(w, plugin.Update(files))
		time.Sleep(time.Minute)
		w.noDataEitherWay(a, b)
	})
}

func TestRightsChangeWithoutARestart(t *testing.T) {
	inBothRoles(t, "", func(w *world, first, second string) {
		f := w.newFleet()
		a := f.add(first, 0)
		time.Sleep(time.Second) // so that the two look at their folders at different times
		b := f.add(second, 0)
		traffic, readers := w.trafficTo(a, b)
		withdrawn := kit.Must(kit.NewReadingWriter(a.Participant, "Withdrawn", qos.Writer{}))
		listener := kit.Must(kit.NewReadingReader(b.Participant, "Withdrawn", qos.Reader{}))
		traffic.run(time.Second / 2)

		kit.Must(keystore.SetRights(f.dir, keystore.Participant{Name: first, Publish: []string{topic}}))
		traffic.run(20 * time.Second)
		if got := traffic.received(readers[0]); got != traffic.sent || readers[0].Status().Matches != 1 {
			w.Errorf("%d of %d came on the topic that it keeps", got, traffic.sent)
		}
		if err := withdrawn.Write(w.Context(), &kit.Reading{}); !errors.Is(err, dds.ErrDenied) || len(listener.Status().Writers) != 0 {
			w.Errorf("on the other, Write gives %v and the reader has %v", err, listener.Status().Writers)
		}

		kit.Must(keystore.SetRights(f.dir, anything(first)))
		time.Sleep(5 * time.Second)
		(&stream{world: w, writer: withdrawn, reader: listener}).flows(64)
		w.connect(a, f.add("newcomer", 0)) // though its GUID comes from its first subject
	})
}

func TestPeersEnforceNewPermissions(t *testing.T) {
	run(t, "", "", func(w *world) {
		files := w.issue(anything("a"))
		plugin := kit.Must(security.New(files))
		a, b := w.join(plugin), w.member("b")
		w.connect(a, b)
		files.Permissions = w.permissions(grant(files, 0, time.Hour, "Other"))
		kit.Check(w, plugin.Update(files))
		time.Sleep(time.Second)
		if !b.knows(a) || !strings.Contains(b.log.String(), "no permission to publish") {
			w.Errorf("the peer logged %s", b.log)
		}
	})
}

func TestTheNextGrantTakesOver(t *testing.T) {
	for name, next := range map[string]string{"same rights": "*", "other rights": "Other"} {
		run(t, name, "", func(w *world) {
			files := w.issue(anything("a"))
			files.Permissions = w.permissions(grant(files, -time.Hour, time.Minute, "*"), grant(files, time.Minute+time.Second, 100*time.Hour, next))
			a, b := w.joinWith(files), w.member("b")
			s := w.connect(a, b)
			time.Sleep(2 * time.Minute)
			if !a.knows(b) || !b.knows(a) || strings.Contains(a.log.String(), "expires") {
				w.Fatalf("logged %s and %s", a.log, b.log)
			}
			if next == "*" {
				s.flows(64)
			} else if err := s.writer.Write(w.Context(), &kit.Reading{}); !errors.Is(err, dds.ErrDenied) || len(s.reader.Status().Writers) != 0 {
				w.Errorf("Write gives %v, and the reader has %v", err, s.reader.Status().Writers)
			}
		})
	}
}

func TestExpiryIsWarnedOfAndFailsWritesUntilRenewal(t *testing.T) {
	inBothRoles(t, "", func(w *world, first, second string) {
		const life = 400 * 24 * time.Hour
		f := w.newFleet()
		a, b := f.add(first, life), f.add(second, 0)
		s := w.connect(a, b)
		step := func(d time.Duration) {
			a.host.StepClock(d)
			time.Sleep(time.Minute + time.Second)
		}
		for _, c := range []struct {
			by       time.Duration
			warnings int
		}{{369 * 24 * time.Hour, 0}, {24 * time.Hour, 1}, {24 * time.Hour, 1}, {15 * 24 * time.Hour, 2}} {
			step(c.by)
			if got := strings.Count(a.log.String(), "cert.pem expiry="); got != c.warnings {
				w.Fatalf("want %d warnings: %s", c.warnings, a.log)
			}
		}
		step(15 * 24 * time.Hour)
		err := s.writer.Write(w.Context(), &kit.Reading{})
		if said := a.Diagnose().String(); !errors.Is(err, dds.ErrDenied) || !strings.Contains(said, "expired") || strings.Contains(said+a.log.String(), "kind0") {
			w.Errorf("Write gives %v, and the diagnosis is %s", err, said)
		}
		kit.Must(keystore.Renew(f.dir, first, 2*life))
		time.Sleep(15 * time.Second)
		s.flows(64)
	})
}

func TestABlockedWriteFailsWhenRightsEnd(t *testing.T) {
	run(t, "", "", func(w *world) {
		s := w.connect(w.joinWith(w.briefly("a")), w.member("b"))
		ctx, cancel := context.WithTimeout(w.Context(), 2*briefLife)
		defer cancel()
		var err error
		began, written := time.Now(), 0
		for ; err == nil && written < 10_000; written++ {
			err = s.writer.Write(ctx, &kit.Reading{Data: make([]byte, 60_000)})
		}
		if !errors.Is(err, dds.ErrDenied) || time.Since(began) > briefLife {
			w.Errorf("write %d gives %v after %v", written, err, time.Since(began))
		}
		if err := s.writer.WaitAcked(ctx); err == nil {
			w.Error("the samples that were never delivered are not reported")
		}
	})
}

func TestOwnRevocationEndsRights(t *testing.T) {
	run(t, "", "", func(w *world) {
		f := w.newFleet()
		a := f.add("a", 0)
		writer := a.writer(qos.Writer{})
		kit.Check(w, keystore.Revoke(f.dir, "a"))
		time.Sleep(3 * time.Second)
		if err := writer.Write(w.Context(), &kit.Reading{}); !errors.Is(err, dds.ErrDenied) || !strings.Contains(fmt.Sprint(err), "revoked") {
			w.Errorf("Write gives %v", err)
		}
	})
}

func TestABrokenFolderKeepsTheOldFilesAndStillRevokes(t *testing.T) {
	for name, contents := range map[string][]byte{"cut short": []byte("MIME"), "missing": nil} {
		run(t, name, "", func(w *world) {
			f := w.newFleet()
			a, b := f.add("a", 0), f.add("b", 0)
			away := filepath.Join(w.TempDir(), "c")
			kit.Check(w, os.Rename(kit.Must(keystore.Add(f.dir, anything("c"))), away))
			c := f.start(away)
			s := w.connect(a, b)
			path := filepath.Join(f.dir, "enclaves", "a", security.PermissionsFile)
			kit.Check(w, os.Remove(path))
			if contents != nil {
				kit.Check(w, os.WriteFile(path, contents, 0o644))
			}
			kit.Check(w, keystore.Revoke(f.dir, "c"))
			time.Sleep(time.Minute)
			s.flows(64)
			if a.knows(c) || strings.Count(a.log.String(), path) != 1 {
				w.Errorf("it knows the revoked one: %v; logged %s", a.knows(c), a.log)
			}
		})
	}
}

func TestWhatNeedsARestartIsLogged(t *testing.T) {
	run(t, "", "", func(w *world) {
		plugin := kit.Must(security.New(w.issue(anything("a"))))
		a := w.join(plugin)
		s := w.connect(a, w.member("b"))
		other := w.issue(anything("other"))
		other.Governance = kit.Must(w.ca.Sign(governance("rtps=ENCRYPT")))
		kit.Check(w, plugin.Update(other))
		time.Sleep(time.Minute)
		s.flows(64)
		if log := a.log.String(); !strings.Contains(log, "needs another GUID; restart") || !strings.Contains(log, "governance has changed; restart") {
			w.Errorf("logged %s", log)
		}
	})
}

func TestARenewalThatIsNoGoodChangesNothing(t *testing.T) {
	run(t, "", "", func(w *world) {
		f := w.newFleet()
		folder := kit.Must(keystore.Add(f.dir, keystore.Participant{Name: "a", Subscribe: []string{"Other"}}))
		var source *fixedSource
		a := w.join(security.Rogue{Plugin: kit.Must(security.Load(folder)), Prepare: func(c *manager.Config) {
			source = &fixedSource{c.Credentials, make(chan struct{})}
			c.Source = source
		}})
		b := f.add("b", 0)
		time.Sleep(time.Second)
		// It signs itself wider permissions with a CA of its own.
		files := security.Files{Certificate: kit.Must(os.ReadFile(filepath.Join(folder, security.CertificateFile)))}
		forged := *source.credentials
		forged.Permissions = w.permissions(grant(files, 0, time.Hour, "*"))
		forged.PermissionsCAs = append(credentials(w.issue(anything("x"))).PermissionsCAs, forged.PermissionsCAs...)
		source.replace(&forged)
		time.Sleep(time.Second)
		w.noDataEitherWay(b, a)
		if !b.knows(a) || !strings.Contains(b.log.String(), "not signed by the permissions CA") {
			w.Errorf("logged %s", b.log)
		}
	})
}

// fixedSource hands a participant credentials that nothing has checked.
type fixedSource struct {
	credentials *manager.Credentials
	replaced    chan struct{}
}

func (s *fixedSource) Latest() (*manager.Credentials, <-chan struct{}) {
	return s.credentials, s.replaced
}
func (s *fixedSource) HasFolder() bool { return false }
func (s *fixedSource) Refresh() error  { return nil }

func (s *fixedSource) replace(c *manager.Credentials) {
	synctest.Wait()
	old := s.replaced
	s.credentials, s.replaced = c, make(chan struct{})
	close(old)
}

func TestAStolenKeyIsReplacedWithoutARestart(t *testing.T) {
	inBothRoles(t, "", func(w *world, first, second string) {
		f := w.newFleet()
		a, b := f.add(first, 0), f.add(second, 0)
		s := w.connect(a, b)
		folder := filepath.Join(f.dir, "enclaves", first)
		stolen := filesIn(folder)
		kit.Check(w, keystore.Revoke(f.dir, first))
		time.Sleep(5 * time.Second)
		kit.Check(w, os.Remove(filepath.Join(folder, security.PrivateKeyFile)))
		kit.Must(keystore.Add(f.dir, anything(first)))
		thief := w.joinWith(stolen)
		time.Sleep(15 * time.Second)
		s.flows(64)
		if a.knows(thief) || b.knows(thief) {
			w.Error("the old key is let in")
		}
	})
}
