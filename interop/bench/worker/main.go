//go:build interop

// Worker is zdds's side of the benchmark, through the public API. ../../peers/native/bench.c is its twin.
//
// The roles ping, pong, flood, sink, inside, node and idle make their endpoints at once; store, fetch and mesh,
// whose making is what is timed, wait. The commands are "start [UNIX-NANOSECONDS]" and "mark".
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"runtime/pprof"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/zdds-go/zdds/interop/peers/cli"
	"github.com/zdds-go/zdds/interop/peers/probe"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/qos"
)

func main() {
	if path := cli.Option("profile", ""); path != "" {
		cli.Check(pprof.StartCPUProfile(cli.Must(os.Create(path))))
		defer pprof.StopCPUProfile()
	}
	switch name := cli.Option("type", "KeyedSeq"); name {
	case "KeyedSeq":
		run(probe.NewKeyedSeqWriter, probe.NewKeyedSeqReader)
	case "KeylessSeq":
		run(probe.NewKeylessSeqWriter, probe.NewKeylessSeqReader)
	case "Route":
		run(probe.NewRouteWriter, probe.NewRouteReader)
	default:
		log.Fatalf("unknown type %s", name)
	}
}

var ctx = context.Background()

type (
	writerMaker[T any] = func(*dds.Participant, string, qos.Writer) (*dds.Writer[T], error)
	readerMaker[T any] = func(*dds.Participant, string, qos.Reader) (*dds.Reader[T], error)
)

type worker[T any, P probe.Pointer[T]] struct {
	newWriter writerMaker[T]
	newReader readerMaker[T]

	baggage, reply, peers, keys, topics, threads, rate int
	loans                                              bool
	unmarked                                           bool // the writer is no worker, and does not mark its pages
	wanted                                             int64

	writers []*dds.Writer[T]
	readers []*dds.Reader[T]

	samples, gaps     atomic.Int64
	nextSeq           []uint32 // by key
	trips, largeTrips trips
}

func run[T any, P probe.Pointer[T]](newWriter writerMaker[T], newReader readerMaker[T]) {
	w := &worker[T, P]{
		newWriter: newWriter, newReader: newReader,
		baggage: cli.Number("size", 64) - probe.FixedSize, keys: cli.Number("keys", 1), topics: cli.Number("topics", 1),
		threads: cli.Number("threads", 1), rate: cli.Number("rate", 0), wanted: int64(cli.Number("count", 1)),
	}
	w.reply, w.peers = cli.Number("reply", w.baggage+probe.FixedSize)-probe.FixedSize, cli.Number("peers", 1)
	w.loans, w.unmarked = cli.Tuned("loans"), cli.Number("unmarked", 0) != 0
	w.nextSeq = make([]uint32, w.keys)
	start := w.prepare(cli.Role())
	cli.Report("ready")
	for verb, rest := range cli.Commands() {
		switch verb {
		case "start":
			if rest != "" {
				time.Sleep(time.Until(time.Unix(0, cli.Must(strconv.ParseInt(rest, 10, 64)))))
			}
			began := time.Now()
			start()
			cli.Report("began at=%d", began.UnixNano())
		case "mark":
			at, samples := time.Now(), w.samples.Load()
			p50, p99 := w.trips.summarize()
			_, largeP99 := w.largeTrips.summarize()
			cli.Report("mark at=%d samples=%d gaps=%d p50=%d p99=%d large-p99=%d", at.UnixNano(), samples, w.gaps.Load(), p50, p99, largeP99)
		}
	}
}

func (w *worker[T, P]) prepare(role string) (start func()) {
	switch role {
	case "ping":
		return w.preparePing()
	case "pong":
		w.pong()
	case "inside":
		w.join("Data", "Data")
		w.receive(w.check)
		return w.flood
	case "node":
		return w.prepareNode()
	case "flood":
		w.join("Data", "")
		return w.flood
	case "sink":
		w.sink()
	case "store":
		return w.store
	case "fetch":
		return w.sink
	case "mesh":
		return func() { w.join("Data", "Data") }
	case "idle":
		cli.Must(dds.NewParticipant(cli.Config()))
	default:
		log.Fatalf("unknown role %s", role)
	}
	return func() {}
}

func announce(event string) { cli.Report("%s at=%d", event, time.Now().UnixNano()) }

// join makes a writer on each topic that begins with writeTo, and a reader on each that begins with readFrom.
// Either may be empty. The option "topic" names the one topic outright.
func (w *worker[T, P]) join(writeTo, readFrom string) {
	p := cli.Must(dds.NewParticipant(cli.Config()))
	writerQoS, readerQoS := cli.WriterQoS(), cli.ReaderQoS()
	if cli.Tuned("batch") {
		writerQoS.BatchDelay = time.Millisecond
	}
	for i := range w.topics {
		if writeTo != "" {
			w.writers = append(w.writers, cli.Must(w.newWriter(p, cli.Option("topic", fmt.Sprint(writeTo, i)), writerQoS)))
		}
		for r := 0; readFrom != "" && r < cli.Number("readers", 1); r++ {
			readerQoS.Filter = qos.Where(cli.Option("filter", ""), cli.Number("parameter", 0)+r)
			w.readers = append(w.readers, cli.Must(w.newReader(p, cli.Option("topic", fmt.Sprint(readFrom, i)), readerQoS)))
		}
	}
	go w.awaitMatches(w.peers)
}

func (w *worker[T, P]) awaitMatches(writersOfEach int) {
	for _, writer := range w.writers {
		cli.Check(writer.WaitMatched(ctx, w.peers))
	}
	for _, reader := range w.readers {
		cli.Check(reader.WaitMatched(ctx, writersOfEach))
	}
	announce("matched")
}

// receive passes every reader's samples to use, by the means that the option "receive" names.
func (w *worker[T, P]) receive(use func(*T)) {
	for _, r := range w.readers {
		switch cli.Option("receive", "") {
		case "take":
			go func() {
				for v := new(T); ; {
					if cli.Must(r.Take(ctx, v)).Valid {
						use(v)
					}
				}
			}()
		case "samples":
			go func() {
				v := new(T)
				for s, err := range r.Samples(ctx) {
					cli.Check(err)
					*v = s.Value
					if s.Info.Valid {
						use(v)
					}
				}
			}()
		case "ready":
			go func() {
				for v := new(T); ; {
					select {
					case <-r.Ready():
					case <-ctx.Done():
					}
					if info, ok := r.TryTake(v); ok && info.Valid {
						use(v)
					}
				}
			}()
		default:
			handle := r.OnSample
			if w.loans {
				handle = r.OnLoan
			}
			handle(func(v *T, info dds.SampleInfo) {
				if info.Valid {
					use(v)
				}
			})
		}
	}
}
