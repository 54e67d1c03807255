package dds_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/ddstest"
	kit "github.com/zdds-go/zdds/runtime/internal/testkit"
	"github.com/zdds-go/zdds/runtime/qos"
)

// mirror is the latest value of each live instance, as an application would keep it.
type mirror map[uint32]uint32

func (m mirror) update(r readingReader) {
	for _, s := range takeAll(r) {
		if s.Info.Valid {
			m[s.Value.Sensor] = s.Value.Seq
		} else {
			delete(m, s.Value.Sensor)
		}
	}
}

// Whatever the histories, the losses and the time at which it joins, a reliable durable reader
// ends up agreeing with its writer, and keeps nothing once the writer has gone.
func TestReadersConvergeOnTheWritersState(t *testing.T) {
	for seed := range uint64(40) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			inLab(t, func(l *lab) {
				random := rand.New(rand.NewPCG(seed, 0))
				history := func() qos.History {
					return []qos.History{0, qos.KeepAll, qos.KeepLast(1), qos.KeepLast(3)}[random.IntN(4)]
				}
				w := l.writer(qos.Writer{Durability: qos.TransientLocal, History: history(), NoAutoDispose: random.IntN(2) == 0})
				l.net.SetLink(ddstest.Link{Loss: 0.2, Reorder: 0.1, Delay: time.Millisecond})
				want, registered, mirrors := mirror{}, map[uint32]bool{}, map[readingReader]mirror{}
				for step := range uint32(300) {
					if step%100 == 0 {
						q := qos.Reader{Durability: qos.TransientLocal, History: history(), MinSeparation: time.Duration(random.IntN(2)) * 5 * time.Millisecond}
						mirrors[l.reader(q)] = mirror{}
					}
					v := &kit.Reading{Sensor: random.Uint32N(6), Seq: step}
					delete(want, v.Sensor)
					switch n := random.IntN(6); {
					case n == 0 && registered[v.Sensor]:
						l.ok(w.Unregister(l.Context(), v))
						delete(registered, v.Sensor)
					case n == 1:
						l.ok(w.Dispose(l.Context(), v))
						registered[v.Sensor] = true
					default:
						l.ok(w.Write(l.Context(), v))
						want[v.Sensor], registered[v.Sensor] = step, true
					}
					if random.IntN(10) == 0 {
						l.wait(3 * time.Millisecond)
						for r, m := range mirrors {
							m.update(r)
						}
					}
				}
				l.ok(w.WaitMatched(l.Context(), len(mirrors)))
				l.ok(w.WaitAcked(l.Context()))
				l.net.SetLink(ddstest.Link{})
				l.settle()
				for r, m := range mirrors {
					m.update(r)
					equal(l, m, want)
				}
				l.ok(w.Close())
				l.settle()
				for r, m := range mirrors {
					m.update(r)
					equal(l, len(m)+r.Stats().Instances+r.Stats().Queued, 0)
				}
			})
		})
	}
}

func TestBookkeepingIsSafeBesideTraffic(t *testing.T) {
	inLab(t, func(l *lab) {
		w, r := l.writer(qos.Writer{Deadline: time.Millisecond}), l.reader(qos.Reader{})
		p, done := l.participant(r), make(chan struct{})
		chores := []func(){
			func() { _ = w.Write(l.Context(), sensor(1)) },
			func() { _ = w.SetQoS(qos.Writer{Partitions: []string{"a"[:time.Now().UnixMilli()%2]}}) },
			func() { _, _, _ = w.Status(), r.Status(), r.Read() },
			func() { _, _ = p.Stats(), p.Diagnose() },
			func() {
				if topics, err := dds.NewTopicReader(p); err == nil {
					_ = topics.Close()
				}
			},
		}
		for _, chore := range chores {
			go func() {
				for range 200 {
					chore()
					time.Sleep(time.Millisecond)
				}
				done <- struct{}{}
			}()
		}
		time.Sleep(150 * time.Millisecond)
		l.ok(p.Close())
		for range chores {
			<-done
		}
		_, err := dds.NewTopicReader(p)
		l.fails(err, dds.ErrClosed)
	})
}
