//go:build interop

package main

import (
	"encoding/binary"
	"fmt"
	"time"

	"github.com/zdds-go/zdds/interop/peers/cli"
	"github.com/zdds-go/zdds/interop/peers/probe"
	"github.com/zdds-go/zdds/runtime/dds"
)

// prepareNode makes a paced writer for each KEY:SIZE:RATE of the option "publish", and a reader for
// each key of "subscribe". A topic is named for its key, and has "peers" readers.
func (w *worker[T, P]) prepareNode() (start func()) {
	p := cli.Must(dds.NewParticipant(cli.Config()))
	var loads []func()
	for _, item := range cli.List("publish") {
		var key, size, rate int
		cli.Must(fmt.Sscanf(item, "%d:%d:%d", &key, &size, &rate))
		writer, s := cli.Must(w.newWriter(p, fmt.Sprint("Topic", key), cli.WriterQoS())), w.newSource(new(T), size-probe.FixedSize)
		s.stamped, s.loaned = true, w.loans && size >= large
		w.writers = append(w.writers, writer)
		period := time.Second / time.Duration(rate)
		loads = append(loads, func() {
			pace(period*time.Duration(key*37%100+1)/100, period, func(ticks uint64) {
				for range ticks {
					s.send(writer, uint32(key), *s.seq+1)
				}
			})
		})
	}
	for _, key := range cli.List("subscribe") {
		w.readers = append(w.readers, cli.Must(w.newReader(p, "Topic"+key, cli.ReaderQoS())))
	}
	w.trips.reserve()
	w.largeTrips.reserve()
	w.receive(w.timeReading)
	go w.awaitMatches(1)
	for range cli.Number("busy", 0) {
		loads = append(loads, spin)
	}
	if cli.Number("garbage", 0) != 0 {
		loads = append(loads, litter)
	}
	return func() {
		for _, load := range loads {
			go load()
		}
	}
}

func (w *worker[T, P]) timeReading(v *T) {
	seq, key, baggage := P(v).Members()
	w.count(*seq, *key, intact(*baggage, *seq, len(*baggage)))
	times := &w.trips
	if len(*baggage) >= large {
		times = &w.largeTrips
	}
	times.add(time.Duration(time.Now().UnixNano() - int64(binary.NativeEndian.Uint64((*baggage)[stampAt:]))))
}

func spin() {
	for { //nolint:staticcheck // it is there to keep a processor busy
	}
}

// litter allocates without end, and keeps about 30 MB alive for the collector to scan.
func litter() {
	kept := make([][]*int, 1<<16)
	for i := 0; ; i++ {
		kept[i%len(kept)] = make([]*int, 64)
	}
}
