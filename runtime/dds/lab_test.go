package dds_test

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/ddstest"
	kit "github.com/zdds-go/zdds/runtime/internal/testkit"
	"github.com/zdds-go/zdds/runtime/qos"
)

type (
	readingWriter = *dds.Writer[kit.Reading]
	readingReader = *dds.Reader[kit.Reading]
)

// lab is a perfect network in virtual time, on which each endpoint gets a host of its own.
type lab struct {
	*testing.T
	net          *ddstest.Network
	hosts        map[dds.GUIDPrefix]*ddstest.Host
	participants map[dds.GUIDPrefix]*dds.Participant
	log          kit.Log
}

func inLab(t *testing.T, test func(*lab)) {
	synctest.Test(t, func(t *testing.T) {
		test(&lab{
			T: t, net: ddstest.NewNetwork(ddstest.Config{Seed: 1}),
			hosts: make(map[dds.GUIDPrefix]*ddstest.Host), participants: make(map[dds.GUIDPrefix]*dds.Participant),
		})
	})
}

func (l *lab) join(config dds.Config) *dds.Participant {
	host := l.net.Host()
	config.Network, config.Logger = host, slog.New(slog.NewTextHandler(&l.log, nil))
	p := kit.Join(l, config)
	l.hosts[p.GUID().Prefix], l.participants[p.GUID().Prefix] = host, p
	return p
}

type entity interface{ GUID() dds.GUID }

func (l *lab) host(e entity) *ddstest.Host           { return l.hosts[e.GUID().Prefix] }
func (l *lab) participant(e entity) *dds.Participant { return l.participants[e.GUID().Prefix] }

// wait lets d pass, and then all that is due happen.
func (l *lab) wait(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

// settle lets discovery and acknowledgements finish.
func (l *lab) settle() { l.wait(100 * time.Millisecond) }

func (l *lab) writer(q qos.Writer) readingWriter { return l.writerIn(l.join(dds.Config{}), q) }
func (l *lab) reader(q qos.Reader) readingReader { return l.readerIn(l.join(dds.Config{}), q) }

func (l *lab) writerIn(p *dds.Participant, q qos.Writer) readingWriter {
	defer l.settle()
	return kit.Must(kit.NewReadingWriter(p, "readings", q))
}

func (l *lab) readerIn(p *dds.Participant, q qos.Reader) readingReader {
	defer l.settle()
	return kit.Must(kit.NewReadingReader(p, "readings", q))
}

// write has each sample arrive before the next is written, though no time passes.
func (l *lab) write(w readingWriter, sensor uint32, seqs ...uint32) {
	l.Helper()
	for _, seq := range seqs {
		l.ok(w.Write(l.Context(), &kit.Reading{Sensor: sensor, Seq: seq}))
		synctest.Wait()
	}
}

func sensor(n uint32) *kit.Reading { return &kit.Reading{Sensor: n} }

func instanceOf(n byte) dds.Instance { return dds.Instance{3: n} }

// ok checks that a call succeeded, and lets what it sent arrive.
func (l *lab) ok(err error) {
	l.Helper()
	kit.Check(l, err)
	synctest.Wait()
}

func (l *lab) fails(err, want error, texts ...string) {
	l.Helper()
	if err == nil || want != nil && !errors.Is(err, want) {
		l.Fatalf("got error %v, want %v", err, want)
	}
	l.mentions(err.Error(), texts...)
}

func (l *lab) mentions(text string, parts ...string) {
	l.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			l.Errorf("no %q in: %s", part, text)
		}
	}
}

func equal[T any](l *lab, got, want T) {
	l.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty(), cmpopts.EquateComparable(dds.Route{})); diff != "" {
		l.Errorf("(-want +got)\n%s", diff)
	}
}

func takeAll[T any](r *dds.Reader[T]) (all []dds.Sample[T]) {
	for {
		var v T
		info, ok := r.TryTake(&v)
		if !ok {
			return all
		}
		all = append(all, dds.Sample[T]{Value: v, Info: info})
	}
}

// brief gives "sensor:seq" for each value, and "sensor:state" for each notice.
func brief(samples []dds.Sample[kit.Reading]) string {
	var words []string
	for _, s := range samples {
		if s.Info.Valid {
			words = append(words, fmt.Sprint(s.Value.Sensor, ":", s.Value.Seq))
		} else {
			words = append(words, fmt.Sprintf("%d:%v", s.Value.Sensor, s.Info.State))
		}
	}
	return strings.Join(words, " ")
}

// takes checks all that a reader holds.
func (l *lab) takes(r readingReader, want string) {
	l.Helper()
	if got := brief(takeAll(r)); got != want {
		l.Errorf("took %q, want %q", got, want)
	}
}

type eventSource interface {
	Events(context.Context) iter.Seq2[dds.Event, error]
}

func (l *lab) drain(source eventSource) (events []dds.Event) {
	for e, err := range source.Events(kit.Within(l, time.Nanosecond)) {
		if err == nil {
			events = append(events, e)
		}
	}
	return events
}

// events checks the kinds of an endpoint's pending events, and returns the last.
func (l *lab) events(source eventSource, want ...dds.EventKind) (last dds.Event) {
	l.Helper()
	var got []dds.EventKind
	for _, last = range l.drain(source) {
		got = append(got, last.Kind)
	}
	equal(l, got, want)
	return last
}
