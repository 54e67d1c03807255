package rpc_test

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/zdds-go/zdds/internal/vendors"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/ddstest"
	"github.com/zdds-go/zdds/runtime/internal/testkit"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/runtime/rpc"
	"github.com/zdds-go/zdds/xtypes/cdr"
	"github.com/zdds-go/zdds/xtypes/dynamic"
	"github.com/zdds-go/zdds/xtypes/typeobject"
)

var (
	seeds = flag.Int("seeds", 100, "seeds of the test of first calls")
	calls = flag.Int("calls", 30, "calls by each client of the crowd")
)

type (
	tick    = testkit.Tick
	handler = func(context.Context, *tick) (*tick, error)
)

func double(_ context.Context, request *tick) (*tick, error) { return &tick{Seq: 2 * request.Seq}, nil }

// A lab is a network in virtual time.
type lab struct {
	*testing.T
	ctx     context.Context
	network *ddstest.Network
}

func inLab(t *testing.T, config ddstest.Config, test func(l lab)) {
	synctest.Test(t, func(t *testing.T) { test(lab{t, testkit.Within(t, 5*time.Minute), ddstest.NewNetwork(config)}) })
}

func (l lab) join() *dds.Participant { return l.joinAs(0) }

func (l lab) joinAs(vendor dds.VendorID) *dds.Participant {
	return testkit.Join(l, dds.Config{Network: l.network.Host(), Vendor: vendor})
}

func (l lab) serve(p *dds.Participant, config rpc.Config, handle handler) *rpc.Server {
	return testkit.Must(rpc.Serve(p, "Double", config, handle))
}

func (l lab) client(p *dds.Participant, config rpc.Config) *rpc.Client[tick, tick] {
	return testkit.Must(rpc.NewClient[tick, tick](p, "Double", config))
}

func (l lab) wantDoubled(c *rpc.Client[tick, tick], n uint32) {
	l.Helper()
	if reply, err := c.Call(l.ctx, &tick{Seq: n}); err != nil || reply.Seq != 2*n {
		l.Errorf("the answer to %d is %v, %v", n, reply, err)
	}
}

func (l lab) together(n int, each func(i uint32)) {
	var all sync.WaitGroup
	for i := range uint32(n) {
		all.Go(func() { each(i) })
	}
	all.Wait()
}

func TestFirstCallIsAnsweredDespiteLoss(t *testing.T) {
	for seed := range uint64(*seeds) {
		inLab(t, ddstest.Config{Seed: seed, Link: ddstest.Link{Loss: 0.1, Delay: time.Millisecond}}, func(l lab) {
			l.serve(l.join(), rpc.Config{}, double)
			l.wantDoubled(l.client(l.join(), rpc.Config{}), uint32(seed))
		})
	}
}

func TestEachOfACrowdGetsItsOwnAnswers(t *testing.T) {
	inLab(t, ddstest.Config{}, func(l lab) {
		l.serve(l.join(), rpc.Config{}, double)
		hosts := []*dds.Participant{l.join(), l.join(), l.join(), l.join()}
		l.together(100, func(i uint32) {
			c := l.client(hosts[i%4], rpc.Config{})
			for n := range uint32(*calls) {
				l.wantDoubled(c, i<<20+n)
			}
		})
	})
}

func TestOneClientServesManyGoroutines(t *testing.T) {
	inLab(t, ddstest.Config{Link: ddstest.Link{Loss: 0.05, Reorder: 0.1}}, func(l lab) {
		l.serve(l.join(), rpc.Config{}, func(ctx context.Context, request *tick) (*tick, error) {
			time.Sleep(time.Duration(request.Seq%7) * time.Millisecond)
			return double(ctx, request)
		})
		c := l.client(l.join(), rpc.Config{})
		l.together(50, func(i uint32) {
			for n := range uint32(20) {
				l.wantDoubled(c, i*100+n)
			}
		})
	})
}

func TestHandlersRunTogetherUpToTheLimit(t *testing.T) {
	for _, limit := range []int{1, 4} {
		inLab(t, ddstest.Config{}, func(l lab) {
			var mu sync.Mutex
			running, most := 0, 0
			count := func(change int) {
				mu.Lock()
				defer mu.Unlock()
				running += change
				most = max(most, running)
			}
			p := l.join()
			l.serve(p, rpc.Config{Concurrency: limit}, func(ctx context.Context, request *tick) (*tick, error) {
				count(1)
				defer count(-1)
				time.Sleep(time.Second)
				return double(ctx, request)
			})
			c, began := l.client(p, rpc.Config{}), time.Now()
			l.together(12, func(i uint32) { l.wantDoubled(c, i) })
			if took := time.Since(began).Round(time.Second); most != limit || took != 12*time.Second/time.Duration(limit) {
				l.Errorf("with a limit of %d, %d ran at once and took %v", limit, most, took)
			}
		})
	}
}

func TestCallFailsWhenItsServerGoes(t *testing.T) {
	ways := map[string]struct {
		end    func(*ddstest.Host, *dds.Participant, *rpc.Server)
		within time.Duration
	}{
		"server closes":      {func(_ *ddstest.Host, _ *dds.Participant, s *rpc.Server) { _ = s.Close() }, 3 * time.Second},
		"participant closes": {func(_ *ddstest.Host, p *dds.Participant, _ *rpc.Server) { _ = p.Close() }, time.Second},
		"host dies":          {func(h *ddstest.Host, _ *dds.Participant, _ *rpc.Server) { h.Kill() }, 13 * time.Second},
	}
	for name, way := range ways {
		inLab(t, ddstest.Config{}, func(l lab) {
			host := l.network.Host()
			p := testkit.Join(l, dds.Config{Network: host})
			s := l.serve(p, rpc.Config{}, func(context.Context, *tick) (*tick, error) {
				<-l.ctx.Done()
				return nil, l.ctx.Err()
			})
			c, began := l.client(l.join(), rpc.Config{}), time.Now()
			time.AfterFunc(time.Second, func() { way.end(host, p, s) })
			l.together(3, func(uint32) {
				if _, err := c.Call(l.ctx, &tick{}); !errors.Is(err, rpc.ErrServerGone) || time.Since(began) > time.Second+way.within {
					l.Errorf("%s: %v after %v", name, err, time.Since(began))
				}
			})
			l.serve(l.join(), rpc.Config{}, double)
			l.wantDoubled(c, 4)
			if _, err := c.CallAt(l.ctx, p.GUID(), &tick{}); !errors.Is(err, rpc.ErrServerGone) {
				l.Errorf("%s: at that participant, %v", name, err)
			}
		})
	}
}

func TestClosingServerSendsItsLastReplies(t *testing.T) {
	inLab(t, ddstest.Config{}, func(l lab) {
		s := l.serve(l.join(), rpc.Config{}, func(ctx context.Context, request *tick) (*tick, error) {
			<-ctx.Done()
			return double(ctx, request)
		})
		c := l.client(l.join(), rpc.Config{})
		time.AfterFunc(time.Second, func() { _ = s.Close() })
		l.together(10, func(i uint32) { l.wantDoubled(c, i) })
	})
}

func TestCallEndsWithItsContextOrItsClient(t *testing.T) {
	inLab(t, ddstest.Config{}, func(l lab) {
		c := l.client(l.join(), rpc.Config{})
		if _, err := c.Call(testkit.Within(l, time.Second), &tick{}); !errors.Is(err, rpc.ErrNoServer) || !errors.Is(err, context.DeadlineExceeded) {
			l.Errorf("with no server: %v", err)
		}
		l.serve(l.join(), rpc.Config{}, func(ctx context.Context, request *tick) (*tick, error) {
			select {
			case <-time.After(time.Duration(request.Seq) * time.Second):
			case <-ctx.Done():
			}
			return double(ctx, request)
		})
		l.together(3, func(i uint32) {
			if _, err := c.Call(testkit.Within(l, time.Duration(i+1)*time.Second), &tick{Seq: 5}); !errors.Is(err, context.DeadlineExceeded) {
				l.Errorf("with a slow server: %v", err)
			}
		})
		l.wantDoubled(c, 10) // the late replies come meanwhile
		time.AfterFunc(time.Second, func() { _ = c.Close() })
		l.together(3, func(uint32) {
			if _, err := c.Call(l.ctx, &tick{Seq: 100}); !errors.Is(err, dds.ErrClosed) {
				l.Errorf("with a closed client: %v", err)
			}
		})
	})
}

func TestHandlersErrorReachesTheCaller(t *testing.T) {
	inLab(t, ddstest.Config{}, func(l lab) {
		l.serve(l.join(), rpc.Config{}, func(_ context.Context, request *tick) (*tick, error) {
			if request.Seq == 9 {
				return nil, nil
			}
			return nil, errors.New(strings.Repeat("é", int(request.Seq)))
		})
		c := l.client(l.join(), rpc.Config{})
		for n, want := range map[uint32]string{0: "", 1: "é", 2: "éé", 9: "the handler returned neither a reply nor an error"} {
			_, err := c.Call(l.ctx, &tick{Seq: n})
			if refusal, ok := errors.AsType[*rpc.HandlerError](err); !ok || refusal.Text != want {
				l.Errorf("got %v, want %q", err, want)
			}
		}
	})
}

func TestOneOfTwoServersGetsEachRequest(t *testing.T) {
	inLab(t, ddstest.Config{}, func(l lab) {
		var handled atomic.Int32
		counted := func(ctx context.Context, request *tick) (*tick, error) {
			handled.Add(1)
			return double(ctx, request)
		}
		p := l.join()
		first := l.serve(p, rpc.Config{}, counted)
		c := l.client(l.join(), rpc.Config{})
		l.wantDoubled(c, 1)
		l.serve(p, rpc.Config{}, counted)
		time.Sleep(time.Second)
		l.wantDoubled(c, 2)
		testkit.Check(l, first.Close())
		time.Sleep(time.Second)
		l.wantDoubled(c, 3)
		if handled.Load() != 3 {
			l.Errorf("3 requests were handled %d times", handled.Load())
		}
	})
}

// The client is bare endpoints, as in Fast DDS's examples, and its reader comes long after its request.
func TestReplyWaitsForAPlainClientsReader(t *testing.T) {
	inLab(t, ddstest.Config{}, func(l lab) {
		l.serve(l.join(), rpc.Config{}, double)
		p := l.join()
		w := testkit.Must(testkit.NewTickWriter(p, "Double_Request", qos.Writer{}))
		testkit.Check(l, w.WaitMatched(l.ctx, 1))
		id := testkit.Must(w.WriteWith(l.ctx, &tick{Seq: 4}, dds.WriteOptions{}))
		time.Sleep(5 * time.Second)
		var reply tick
		info := testkit.Must(testkit.Must(testkit.NewTickReader(p, "Double_Reply", qos.Reader{})).Take(l.ctx, &reply))
		if reply.Seq != 8 || info.Related != id {
			l.Errorf("got %v for %v, want 8 for %v", reply, info.Related, id)
		}
	})
}

func TestIdleClientHoldsNoServerUp(t *testing.T) {
	inLab(t, ddstest.Config{}, func(l lab) {
		var log testkit.Log
		l.client(l.join(), rpc.Config{Reply: rpc.Topic{Reader: qos.Reader{Limits: qos.Limits{Samples: 4}}}, Logger: slog.New(slog.NewTextHandler(&log, nil))})
		w := testkit.Must(testkit.NewTickWriter(l.join(), "Double_Reply", qos.Writer{}))
		testkit.Check(l, w.WaitMatched(l.ctx, 1))
		for range 100 {
			testkit.Check(l, w.Write(l.ctx, &tick{}))
		}
		testkit.Check(l, w.WaitAcked(l.ctx))
		if strings.Count(log.String(), "names no request") != 1 {
			l.Errorf("the log has %q", log.String())
		}
	})
}

func TestSilentClientHoldsNoOtherUp(t *testing.T) {
	for _, size := range []int{1, 200_000} {
		inLab(t, ddstest.Config{}, func(l lab) {
			type reading = testkit.Reading
			var config rpc.Config
			config.Reply.Writer.Limits.Samples = 16
			testkit.Must(rpc.Serve(l.join(), "Map", config, func(_ context.Context, request *reading) (*reading, error) {
				time.Sleep(10 * time.Millisecond)
				return &reading{Seq: request.Seq, Data: make([]byte, size)}, nil
			}))
			host := l.network.Host()
			silent := testkit.Must(rpc.NewClient[reading, reading](testkit.Join(l, dds.Config{Network: host}), "Map", rpc.Config{}))
			other := testkit.Must(rpc.NewClient[reading, reading](l.join(), "Map", rpc.Config{}))
			call := func(c *rpc.Client[reading, reading], n uint32) {
				if reply, err := c.Call(l.ctx, &reading{Seq: n}); err != nil || reply.Seq != n || len(reply.Data) != size {
					l.Errorf("call %d has a wrong reply, or %v", n, err)
				}
			}
			call(silent, 0)
			call(other, 0)
			var late sync.WaitGroup
			late.Go(func() { call(silent, 1) })
			time.Sleep(5 * time.Millisecond)
			host.Pause()
			began := time.Now()
			for n := range uint32(60) {
				call(other, n)
			}
			if took := time.Since(began); took > 2*time.Second {
				l.Errorf("60 calls of %d bytes took %v", size, took)
			}
			host.Resume()
			late.Wait()
			call(silent, 2)
		})
	}
}

func TestReplyGoesOnlyToTheParticipantThatAsked(t *testing.T) {
	inLab(t, ddstest.Config{}, func(l lab) {
		l.serve(l.join(), rpc.Config{}, double)
		p := l.join()
		w := testkit.Must(testkit.NewTickWriter(p, "Double_Request", qos.Writer{}))
		own, other := testkit.Must(testkit.NewTickReader(p, "Double_Reply", qos.Reader{})), testkit.Must(testkit.NewTickReader(l.join(), "Double_Reply", qos.Reader{}))
		time.Sleep(time.Second)
		testkit.Must(w.WriteWith(l.ctx, &tick{Seq: 4}, dds.WriteOptions{Related: dds.SampleIdentity{Writer: other.GUID()}}))
		time.Sleep(time.Second)
		if got := own.Read(); len(got) != 1 || got[0].Info.Related.Writer != other.GUID() || len(other.Read()) != 0 {
			l.Errorf("the asker has %v, and the reader that it named %v", got, other.Read())
		}
	})
}

// The peer has Cyclone's vendor id, and sends and expects the bytes of rmw_cyclonedds.
func TestCycloneGetsAHeaderBesideOthers(t *testing.T) {
	inLab(t, ddstest.Config{}, func(l lab) {
		config, typ := rpc.Config{CycloneHeader: true}, dds.RawType{Name: "Tick"}
		l.serve(l.join(), config, double)
		l.wantDoubled(l.client(l.join(), config), 1)
		p := l.joinAs(vendors.Cyclone)
		w := testkit.Must(dds.NewRawWriter(p, "Double_Request", typ, qos.Writer{}))
		r := testkit.Must(dds.NewRawReader(p, "Double_Reply", typ, qos.Reader{Reliability: qos.Reliable}))
		testkit.Check(l, w.WaitMatched(l.ctx, 1))
		for request, want := range map[string]string{
			"\x00\x01\x00\x00CLIENTID\x07\x00\x00\x00\x00\x00\x00\x00\x03\x00\x00\x00": "\x00\x01\x00\x00CLIENTID\x07\x00\x00\x00\x00\x00\x00\x00\x06\x00\x00\x00",
			"\x00\x00\x00\x00DITNEILC\x00\x00\x00\x00\x00\x00\x00\x08\x00\x00\x00\x04": "\x00\x01\x00\x00CLIENTID\x08\x00\x00\x00\x00\x00\x00\x00\x08\x00\x00\x00",
		} {
			testkit.Check(l, w.Write(l.ctx, &dds.Raw{Payload: []byte(request)}))
			var reply dds.Raw
			testkit.Must(r.Take(l.ctx, &reply))
			if string(reply.Payload) != want {
				l.Errorf("got %q, want %q", reply.Payload, want)
			}
		}
	})
}

// The server keeps its last three requests, takes its time, and echoes each with its header.
func TestWindowKeepsAShallowServerFromLosingRequests(t *testing.T) {
	inLab(t, ddstest.Config{}, func(l lab) {
		p, typ := l.joinAs(vendors.Cyclone), dds.RawType{Name: "Tick"}
		w := testkit.Must(dds.NewRawWriter(p, "Double_Reply", typ, qos.Writer{}))
		r := testkit.Must(dds.NewRawReader(p, "Double_Request", typ, qos.Reader{Reliability: qos.Reliable, History: qos.KeepLast(3)}))
		go func() {
			for request, err := range r.Samples(l.ctx) {
				if err == nil && len(request.Value.Payload) == 24 {
					time.Sleep(time.Millisecond)
					request.Value.Payload[20] *= 2
					_ = w.Write(l.ctx, &request.Value)
				}
			}
		}()
		c := l.client(l.join(), rpc.Config{CycloneHeader: true, Window: 3})
		l.together(30, func(i uint32) { l.wantDoubled(c, i) })
	})
}

func TestBadRequestIsRefusedAndLogged(t *testing.T) {
	inLab(t, ddstest.Config{}, func(l lab) {
		var log testkit.Log
		l.serve(l.join(), rpc.Config{Logger: slog.New(slog.NewTextHandler(&log, nil))}, double)
		raw := rpc.Topic{New: rpc.RawType("Tick")}
		c := testkit.Must(rpc.NewClient[rpc.Raw, rpc.Raw](l.join(), "Double", rpc.Config{Request: raw, Reply: raw}))
		_, err := c.Call(l.ctx, &rpc.Raw{Payload: []byte{0, 1, 0, 0}})
		if !strings.Contains(fmt.Sprint(err), "malformed") || !strings.Contains(log.String(), "cannot be decoded") {
			l.Errorf("got %v, and the log has %q", err, log.String())
		}
		_, err = c.Call(l.ctx, &rpc.Raw{Payload: bytes.Repeat([]byte{0xff}, 1<<16)})
		if _, refused := errors.AsType[*rpc.HandlerError](err); !refused {
			l.Errorf("a large one got %v", err)
		}
	})
}

func TestDynamicClientCallsARawServer(t *testing.T) {
	typ := testkit.Must(dynamic.NewType(testkit.Must(typeobject.Load(new(tick).CDRType())).Model))
	inLab(t, ddstest.Config{}, func(l lab) {
		raw, topic := rpc.Topic{New: rpc.RawType("Tick")}, rpc.Topic{New: func() cdr.Message { return typ.New() }}
		testkit.Must(rpc.Serve(l.join(), "Echo", rpc.Config{Request: raw, Reply: raw}, func(_ context.Context, request *rpc.Raw) (*rpc.Raw, error) {
			return &rpc.Raw{Payload: request.Payload}, nil
		}))
		c := testkit.Must(rpc.NewClient[dynamic.Value, dynamic.Value](l.join(), "Echo", rpc.Config{Request: topic, Reply: topic}))
		request := typ.New()
		testkit.Check(l, request.UnmarshalJSON([]byte(`{"seq":7}`)))
		if reply, err := c.Call(l.ctx, request); err != nil || reply.String() != `{"seq":7}` {
			l.Errorf("got %v, %v", reply, err)
		}
	})
}

func TestKeyedAndLargeTypesCross(t *testing.T) {
	inLab(t, ddstest.Config{}, func(l lab) {
		testkit.Must(rpc.Serve(l.join(), "Name", rpc.Config{}, func(_ context.Context, request *testkit.Reading) (*testkit.Named, error) {
			return &testkit.Named{Seq: uint32(len(request.Data)), Name: fmt.Sprint(request.Sensor)}, nil
		}))
		c := testkit.Must(rpc.NewClient[testkit.Reading, testkit.Named](l.join(), "Name", rpc.Config{}))
		reply, err := c.Call(l.ctx, &testkit.Reading{Sensor: 3, Data: make([]byte, 1<<20)})
		if err != nil || *reply != (testkit.Named{Seq: 1 << 20, Name: "3"}) {
			l.Errorf("got %v, %v", reply, err)
		}
	})
}

func TestLargeValuesAreTheirTakersToKeep(t *testing.T) {
	inLab(t, ddstest.Config{}, func(l lab) {
		testkit.Must(rpc.Serve(l.join(), "Echo", rpc.Config{}, func(_ context.Context, v *testkit.Reading) (*testkit.Reading, error) { return v, nil }))
		c := testkit.Must(rpc.NewClient[testkit.Reading, testkit.Reading](l.join(), "Echo", rpc.Config{}))
		data := func(n uint32) []byte { return bytes.Repeat([]byte{byte(n)}, 1<<(n%17)) }
		var replies [8 * 17]*testkit.Reading
		l.together(8, func(i uint32) {
			for n := i * 17; n < (i+1)*17; n++ {
				replies[n] = testkit.Must(c.Call(l.ctx, &testkit.Reading{Data: data(n)}))
			}
		})
		for n, reply := range replies {
			if !bytes.Equal(reply.Data, data(uint32(n))) {
				l.Errorf("reply %d is not what was sent", n)
			}
		}
	})
}

func TestLongErrorIsCutAndNotTakenForAReply(t *testing.T) {
	inLab(t, ddstest.Config{}, func(l lab) {
		l.serve(l.join(), rpc.Config{}, func(context.Context, *tick) (*tick, error) { return nil, errors.New(strings.Repeat("€", 1<<16)) })
		_, err := l.client(l.join(), rpc.Config{}).Call(l.ctx, new(tick))
		if refusal, ok := errors.AsType[*rpc.HandlerError](err); !ok || refusal.Text != strings.Repeat("€", 4096/3) {
			l.Errorf("got %.100v", err)
		}
	})
}
