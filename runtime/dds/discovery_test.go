package dds_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/zdds-go/zdds/runtime/dds"
	kit "github.com/zdds-go/zdds/runtime/internal/testkit"
	"github.com/zdds-go/zdds/runtime/qos"
)

func TestOutageShorterThanTheLeaseLosesNothing(t *testing.T) {
	for phase := range time.Duration(10) {
		inLab(t, func(l *lab) {
			w, r := l.writer(qos.Writer{}), l.reader(qos.Reader{})
			l.wait(20*time.Second + phase*170*time.Millisecond)
			l.net.Partition(l.host(w), l.host(r))
			l.write(w, 1, 1, 2)
			l.wait(9900 * time.Millisecond)
			l.net.Heal()
			l.ok(w.WaitAcked(kit.Within(l, time.Minute)))
			l.takes(r, "1:1 1:2")
			l.events(r, dds.Matched)
		})
	}
}

func TestIgnoredWriterIsNotHeldBack(t *testing.T) {
	for name, ignore := range waysToIgnore {
		for _, vendor := range []dds.VendorID{0, 0x7001} {
			t.Run(fmt.Sprint(name, " of vendor ", vendor), func(t *testing.T) {
				inLab(t, func(l *lab) {
					w := l.writerIn(l.join(dds.Config{Vendor: vendor}), qos.Writer{Limits: qos.Limits{Samples: 2}})
					early := l.reader(qos.Reader{Limits: qos.Limits{Samples: 1}})
					l.write(w, 1, 1)
					p := l.participant(early)
					l.ok(ignore(p, w.GUID()))
					late := l.readerIn(p, qos.Reader{})
					began := time.Now()
					l.write(w, 1, 2, 3, 4, 5, 6)
					l.ok(w.WaitAcked(kit.Within(l, time.Second)))
					equal(l, time.Since(began) < time.Second, true)

					l.wait(time.Minute)
					l.takes(early, "1:1 1:no writers")
					l.takes(late, "")
					l.events(early, dds.Matched, dds.Unmatched)
					l.events(late)
					l.fails(late.WaitMatched(kit.Within(l, time.Second), 1), context.DeadlineExceeded, "found 0 writers")
					equal(l, len(p.Publications())+len(late.Status().Writers), 0)
					l.ok(w.Close())
					equal(l, l.log.String(), "")
				})
			})
		}
	}
}

func TestOtherPartitionsAreExplainedButNotLogged(t *testing.T) {
	inLab(t, func(l *lab) {
		p := l.join(dds.Config{})
		for robot := range 20 {
			own := []string{fmt.Sprint("robot", robot)}
			l.writerIn(p, qos.Writer{Partitions: own})
			l.readerIn(p, qos.Reader{Partitions: own})
		}
		equal(l, p.Diagnose().Problems, nil)

		r := l.reader(qos.Reader{})
		want := []string{"the reader in the default one; give them one in common", "it also shares none with 16 more writers"}
		l.fails(r.WaitMatched(kit.Within(l, time.Second), 1), context.DeadlineExceeded, want...)
		l.mentions(l.participant(r).Diagnose().String(), want...)
		equal(l, l.log.String(), "")
	})
}

func TestTimeoutIsStillExplainedAfterClose(t *testing.T) {
	inLab(t, func(l *lab) {
		l.writer(qos.SensorDataWriter())
		r := l.reader(qos.Reader{Reliability: qos.Reliable})
		mismatched := r.WaitMatched(kit.Within(l, time.Second), 1)
		misspelt := kit.Must(kit.NewReadingReader(l.participant(r), "raedings", qos.Reader{})).WaitMatched(kit.Within(l, time.Second), 1)
		l.ok(l.participant(r).Close())
		l.fails(mismatched, context.DeadlineExceeded, "the writer offers BestEffort")
		l.fails(misspelt, context.DeadlineExceeded, "among 1 peer", "eth0", `similar topics: "readings"`)
	})
}

func TestTimeoutCostsTheSameInALargeDomain(t *testing.T) {
	inLab(t, func(l *lab) {
		r := l.reader(qos.Reader{})
		ended, v := kit.Within(l, 0), new(kit.Reading)
		var err error
		take := func() { _, err = r.Take(ended, v) }
		few := testing.AllocsPerRun(10, take)
		for i := range 200 {
			kit.Must(kit.NewReadingWriter(l.participant(r), fmt.Sprint("Readings", i), qos.Writer{}))
		}
		l.settle()
		if many := testing.AllocsPerRun(10, take); many > few {
			t.Errorf("it allocates %v times, and %v times among 200 topics", few, many)
		}
		equal(l, errors.Is(err, context.DeadlineExceeded) && strings.Contains(err.Error(), "similar topics"), true)
	})
}
