package dds_test

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/zdds-go/zdds/runtime/dds"
	kit "github.com/zdds-go/zdds/runtime/internal/testkit"
	"github.com/zdds-go/zdds/runtime/qos"
)

// news takes all that a built-in reader holds, in sorted order.
func news[T any](r *dds.Reader[T], describe func(T) string) (all []string) {
	for _, s := range takeAll(r) {
		all = append(all, fmt.Sprint(describe(s.Value), " ", s.Info.State))
	}
	slices.Sort(all)
	return all
}

func TestParticipantTopic(t *testing.T) {
	inLab(t, func(l *lab) {
		p, early := l.join(dds.Config{Name: "self"}), l.join(dds.Config{Name: "early", UserData: []byte("a")})
		l.settle()
		r := kit.Must(dds.NewParticipantReader(p))
		describe := func(i dds.ParticipantInfo) string { return fmt.Sprintf("%s/%s", i.Name, i.UserData) }
		equal(l, news(r, describe), []string{"early/a alive", "self/ alive"})

		late := l.join(dds.Config{Name: "late"})
		l.ok(early.SetUserData([]byte("b")))
		l.settle()
		equal(l, news(r, describe), []string{"early/b alive", "late/ alive"})
		_, state, ok := r.Lookup(&dds.ParticipantInfo{GUID: late.GUID()})
		equal(l, ok && state == dds.Alive, true)

		l.ok(early.Close())
		l.host(late).Kill()
		l.wait(time.Minute)
		equal(l, news(r, describe), []string{"early/b disposed", "late/ disposed"})
		equal(l, r.Stats().Instances, 1)
		l.fails(early.SetUserData(nil), dds.ErrClosed)
	})
}

func TestParticipantInfo(t *testing.T) {
	inLab(t, func(l *lab) {
		p, other := l.join(dds.Config{}), l.join(dds.Config{Lease: time.Minute})
		l.settle()
		equal(l, len(p.Participants()), 2)
		got, _ := p.LookupParticipant(other.GUID())
		self := other.Info()
		equal(l, self.Local && !got.Local && got.Answered, true)
		equal(l, fmt.Sprint(got.VendorName, got.Protocol, got.Lease, got.ProcessID), fmt.Sprint("zdds2.5 1m0s ", os.Getpid()))
		equal(l, got.Host, kit.Must(os.Hostname()))
		equal(l, got.DataUnicast, self.DataUnicast)
		equal(l, got.Route.Address.Addr().String(), l.host(other).Addr().String())
		l.mentions(string(kit.Must(json.Marshal(got))), "publications-writer", "liveliness-reader", other.GUID().String())
	})
}

func TestEndpointAndTopicTopics(t *testing.T) {
	inLab(t, func(l *lab) {
		w, p := l.writer(qos.Writer{}), l.join(dds.Config{})
		publications, subscriptions, topics := kit.Must(dds.NewPublicationReader(p)), kit.Must(dds.NewSubscriptionReader(p)), kit.Must(dds.NewTopicReader(p))
		expect := func(w, r, t []string) {
			l.Helper()
			l.settle()
			equal(l, news(publications, func(v dds.Publication) string { return v.Topic + string(v.QoS.UserData) }), w)
			equal(l, news(subscriptions, func(v dds.Subscription) string { return fmt.Sprint(v.Topic, "/", v.Local) }), r)
			equal(l, news(topics, func(v dds.Topic) string { return v.Name + "/" + v.TypeName }), t)
		}
		expect([]string{"readings alive"}, nil, []string{"readings/Reading alive"})
		r := l.readerIn(p, qos.Reader{})
		l.ok(w.SetQoS(qos.Writer{UserData: []byte("!")}))
		expect([]string{"readings! alive"}, []string{"readings/true alive"}, nil)

		equal(l, p.Topics(), []dds.Topic{{Name: "readings", TypeName: "Reading"}})
		equal(l, p.Publications()[0].GUID, w.GUID())
		equal(l, len(l.participant(w).Subscriptions()), 1) // built-in readers are not announced

		l.ok(w.Close())
		expect([]string{"readings! disposed"}, nil, nil)
		l.ok(r.Close())
		expect(nil, []string{"readings/true disposed"}, []string{"readings/Reading disposed"})
	})
}

func TestBuiltinHandlerMayMakeEndpoints(t *testing.T) {
	inLab(t, func(l *lab) {
		recorder, made := l.join(dds.Config{}), make(chan readingReader, 1)
		publications := kit.Must(dds.NewPublicationReader(recorder))
		publications.OnSample(func(v *dds.Publication, _ dds.SampleInfo) {
			made <- kit.Must(kit.NewReadingReader(recorder, v.Topic, qos.Reader{}))
			_ = publications.Close()
		})
		l.write(l.writer(qos.Writer{}), 1, 1)
		l.takes(<-made, "1:1")
	})
}

var waysToIgnore = map[string]func(*dds.Participant, dds.GUID) error{
	"participant": func(p *dds.Participant, other dds.GUID) error { return p.Ignore(other.Participant()) },
	"endpoint":    (*dds.Participant).Ignore,
	"topic":       func(p *dds.Participant, _ dds.GUID) error { return p.IgnoreTopic("readings") },
}

func TestIgnore(t *testing.T) {
	for name, ignore := range waysToIgnore {
		t.Run(name, func(t *testing.T) {
			inLab(t, func(l *lab) {
				w, ignoring, ignored := l.writer(qos.Writer{}), l.reader(qos.Reader{}), l.reader(qos.Reader{})
				l.ok(ignore(l.participant(ignoring), w.GUID()))
				l.ok(w.SetQoS(qos.Writer{UserData: []byte("announced again")}))
				l.wait(time.Minute)
				l.write(w, 1, 1)
				l.takes(ignoring, "")
				l.takes(ignored, "1:1")
				l.events(ignoring, dds.Matched, dds.Unmatched)
				equal(l, l.participant(ignoring).Publications(), nil)

				l.ok(ignore(l.participant(w), ignored.GUID()))
				l.write(w, 1, 2)
				l.takes(ignored, "")
			})
		})
	}
}

func TestIgnoreLocal(t *testing.T) {
	inLab(t, func(l *lab) {
		p := l.join(dds.Config{})
		own, r := l.writerIn(p, qos.Writer{}), l.readerIn(p, qos.Reader{IgnoreLocal: true})
		l.write(own, 1, 1)
		l.write(l.writer(qos.Writer{}), 2, 1)
		l.takes(r, "2:1")
		l.events(own)
		l.fails(p.Ignore(own.GUID()), nil, "IgnoreLocal")
	})
}
