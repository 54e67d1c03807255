//go:build interop

package main

import (
	"bytes"
	"fmt"

	"github.com/zdds-go/zdds/interop/peers/cli"
	"github.com/zdds-go/zdds/interop/peers/probe"
	"github.com/zdds-go/zdds/runtime/dds"
)

func subscribe[T any, P probe.Pointer[T]](p *dds.Participant, topic string) (obey func(verb, rest string) error) {
	r := cli.Must(dds.NewReader[T, P](p, topic, cli.ReaderQoS()))
	go reportReader(r.Events(ctx))
	keep, giveBack := make(chan struct{}, 1), make(chan struct{})
	if cli.Tuned("loans") {
		r.OnLoan(func(v *T, info dds.SampleInfo) {
			select {
			case <-keep:
				cli.Report("keeping")
				<-giveBack
			default:
			}
			reportSample[T, P](v, info)
		})
	} else if cli.Number("hold", 0) == 0 {
		r.OnSample(reportSample[T, P])
	}
	return func(verb, _ string) error {
		if signal, ok := map[string]chan struct{}{"keep-loan": keep, "return-loan": giveBack}[verb]; ok {
			signal <- struct{}{}
			return nil
		}
		if verb != "take" {
			return fmt.Errorf("unknown command %s", verb)
		}
		for v := new(T); ; {
			info, ok := r.TryTake(v)
			if !ok {
				return nil
			}
			reportSample[T, P](v, info)
		}
	}
}

var stateNames = map[dds.InstanceState]string{dds.Alive: "alive", dds.Disposed: "disposed", dds.NoWriters: "no-writers"}

func reportSample[T any, P probe.Pointer[T]](v *T, info dds.SampleInfo) {
	seq, key, baggage := P(v).Members()
	if !info.Valid {
		cli.Report("instance key=%d state=%s", *key, stateNames[info.State])
		return
	}
	cli.Report("sample key=%d seq=%d size=%d intact=%d state=%s", *key, *seq, len(*baggage)+probe.FixedSize,
		bit(bytes.Equal(*baggage, pattern(*seq, len(*baggage)))), stateNames[info.State])
}
