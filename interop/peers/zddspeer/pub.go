//go:build interop

package main

import (
	"context"
	"encoding/hex"
	"fmt"

	"github.com/zdds-go/zdds/internal/deliverytest"
	"github.com/zdds-go/zdds/interop/peers/cli"
	"github.com/zdds-go/zdds/interop/peers/probe"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/xtypes/cdr"
)

func publish[T any, P probe.Pointer[T]](p *dds.Participant, topic string) (obey func(verb, rest string) error) {
	w := cli.Must(dds.NewWriter[T, P](p, topic, cli.WriterQoS()))
	go reportWriter(w.Events(ctx), w.WaitMatched)

	write := w.Write
	if cli.Tuned("loans") {
		write = func(ctx context.Context, v *T) error {
			_, _, baggage := P(v).Members()
			content := *baggage
			return dds.WriteLoaned(ctx, w, v, baggage, len(content), func() error {
				copy(*baggage, content)
				return nil
			})
		}
	}
	withSample := map[string]struct {
		parse func(string, P) error
		send  func(context.Context, *T) error
	}{
		"write":           {parseProbe[T, P], write},
		"dispose":         {parseProbe[T, P], w.Dispose},
		"unregister":      {parseProbe[T, P], w.Unregister},
		"write-payload":   {parsePayload[P], w.Write},
		"dispose-payload": {parsePayload[P], w.Dispose},
	}
	return func(verb, rest string) error {
		switch verb {
		case "assert":
			return w.AssertLiveliness()
		case "assert-participant":
			p.AssertLiveliness()
			return nil
		case "wait-acked":
			err := w.WaitAcked(ctx)
			for _, report := range deliverytest.Undelivered(err) {
				cli.Report("undelivered count=%d", report.Count)
			}
			cli.Report("acked")
			return err
		}
		command, known := withSample[verb]
		if !known {
			return fmt.Errorf("unknown command %s", verb)
		}
		v := new(T)
		if err := command.parse(rest, v); err != nil {
			return err
		}
		return command.send(ctx, v)
	}
}

// parseProbe reads "KEY [SEQ SIZE]".
func parseProbe[T any, P probe.Pointer[T]](text string, v P) error {
	seq, key, baggage := v.Members()
	size := probe.FixedSize
	if n, _ := fmt.Sscan(text, key, seq, &size); n < 1 || size < probe.FixedSize {
		return fmt.Errorf("bad sample %q", text)
	}
	*baggage = pattern(*seq, size-probe.FixedSize)
	return nil
}

func parsePayload[P cdr.Message](text string, v P) error {
	payload, err := hex.DecodeString(text)
	if err != nil {
		return err
	}
	return cdr.Unmarshal(payload, v)
}
