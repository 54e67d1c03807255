package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/qos"
)

type options struct {
	publish, subscribe, debug bool
	domain                    int
	topic, color              string
	topics, instances         int
	iterations                int
	announcePeriod            time.Duration

	// The policies that both roles have are parsed into writer, and copied to reader.
	writer qos.Writer
	reader qos.Reader

	printWrites               bool
	size, sizeModulo, ballast int
	writePeriod               time.Duration
	ending                    ending

	readOnly, inArrivalOrder bool
	readPeriod               time.Duration
	filter                   string
}

// ending is what a publisher does to its instances before it exits.
type ending func(*dds.Writer[ShapeType], context.Context, *ShapeType) error

// parseOptions reports a bad command line on stderr, with the usage.
func parseOptions(args []string, stderr io.Writer) (*options, error) {
	o := &options{writePeriod: 33 * time.Millisecond, readPeriod: 100 * time.Millisecond}
	w := &o.writer
	w.Reliability, w.Representation = qos.Reliable, qos.XCDR1
	w.NoAutoDispose = true // subscribers are to see a publisher's exit as "no writers"

	f := flag.NewFlagSet("shapes", flag.ContinueOnError)
	f.SetOutput(stderr)
	f.BoolVar(&o.publish, "P", false, "publish")
	f.BoolVar(&o.subscribe, "S", false, "subscribe")
	f.Func("v", "log `level`: e for errors, d for debugging", oneOf(&o.debug, map[string]bool{"e": false, "d": true}))
	f.IntVar(&o.domain, "d", 0, "`domain`")
	f.StringVar(&o.topic, "t", "", "`topic`: Square, Circle, Triangle or any other")
	f.StringVar(&o.color, "c", "", "`color` to publish (default BLUE), or the only one to receive")
	f.IntVar(&o.topics, "num-topics", 1, "use `n` topics: Square, Square1 and so on")
	f.IntVar(&o.iterations, "num-iterations", 0, "exit after `n` periods")
	f.Func("periodic-announcement", "announce the participant at least every so many `ms`", milliseconds(&o.announcePeriod))

	f.BoolFunc("r", "be reliable (the default)", func(string) error { w.Reliability = qos.Reliable; return nil })
	f.BoolFunc("b", "be best effort", func(string) error { w.Reliability = qos.BestEffort; return nil })
	depth := f.Int("k", 1, "history `depth`; 0 keeps all")
	strength := f.Int("s", -1, "ownership `strength`; -1 is shared ownership")
	f.Func("f", "deadline in `ms`", milliseconds(&w.Deadline))
	f.Func("lifespan", "lifespan in `ms`", milliseconds(&w.Lifespan))
	f.Func("time-filter", "time-based filter in `ms`", milliseconds(&o.reader.MinSeparation))
	f.Func("p", "`partition`", func(name string) error { w.Partitions = []string{name}; return nil })
	f.Func("D", "`durability`: v volatile, l transient-local, t transient, p persistent", oneOf(&w.Durability,
		map[string]qos.Durability{"v": qos.Volatile, "l": qos.TransientLocal, "t": qos.Transient, "p": qos.Persistent}))
	f.Func("x", "XCDR `version`: 1 (the default) or 2", oneOf(&w.Representation,
		map[string]qos.Representation{"1": qos.XCDR1, "2": qos.XCDR2}))
	f.Func("access-scope", "presentation `scope`: i instance, t topic, g group", oneOf(&w.Presentation.Scope,
		map[string]qos.AccessScope{"i": qos.InstanceScope, "t": qos.TopicScope, "g": qos.GroupScope}))
	f.BoolVar(&w.Presentation.Coherent, "coherent", false, "coherent access, which zdds refuses")
	f.BoolVar(&w.Presentation.Ordered, "ordered", false, "ordered access, which zdds refuses")
	f.Func("coherent-sample-count", "`n` samples in a coherent set; implies -coherent", func(string) error {
		w.Presentation.Coherent = true
		return nil
	})

	f.BoolVar(&o.printWrites, "w", false, "print what is published")
	f.IntVar(&o.instances, "num-instances", 1, "publish `n` instances: BLUE, BLUE1 and so on")
	f.IntVar(&o.size, "z", 20, "shape `size`; 0 counts up from 1")
	f.IntVar(&o.sizeModulo, "size-modulo", 0, "with -z 0, return to 1 after `n`")
	f.IntVar(&o.ballast, "additional-payload-size", 0, "add `bytes` to each sample")
	f.Func("write-period", "`ms` between writes (default 33)", milliseconds(&o.writePeriod))
	f.Func("final-instance-state", "`action` before exit: u unregisters, d disposes", oneOf(&o.ending,
		map[string]ending{"u": (*dds.Writer[ShapeType]).Unregister, "d": (*dds.Writer[ShapeType]).Dispose}))

	f.BoolVar(&o.readOnly, "R", false, "read samples without taking them")
	f.BoolVar(&o.inArrivalOrder, "take-read", false, "print samples in order of arrival, not by instance")
	f.Func("read-period", "`ms` between reads (default 100)", milliseconds(&o.readPeriod))
	f.StringVar(&o.filter, "cft", "", "receive only what meets an SQL `expression`, such as \"shapesize <= 20\"")

	if err := f.Parse(args); err != nil {
		return nil, err
	}
	if err := o.check(f.Args()); err != nil {
		fmt.Fprintln(stderr, err)
		f.Usage()
		return nil, err
	}
	w.History = qos.KeepLast(*depth)
	if *depth == 0 {
		w.History = qos.KeepAll
	}
	if *strength >= 0 {
		w.Ownership, w.Strength = qos.Exclusive, int32(*strength)
	}
	o.reader = qos.Reader{
		Reliability: w.Reliability, Durability: w.Durability, History: w.History, Deadline: w.Deadline,
		Ownership: w.Ownership, Partitions: w.Partitions, Presentation: w.Presentation,
		Representation: w.Representation, MinSeparation: o.reader.MinSeparation,
	}
	return o, nil
}

func (o *options) check(extra []string) error {
	switch {
	case len(extra) > 0:
		return fmt.Errorf("unexpected argument %q", extra[0])
	case o.publish == o.subscribe:
		return errors.New("give either -P or -S")
	case o.topic == "":
		return errors.New("give a topic with -t")
	case min(o.topics, o.instances) < 1:
		return errors.New("-num-topics and -num-instances must be at least 1")
	case min(o.iterations, o.size, o.sizeModulo, o.ballast) < 0:
		return errors.New("counts and sizes cannot be negative")
	}
	return nil
}

func oneOf[T any](target *T, choices map[string]T) func(string) error {
	return func(text string) error {
		choice, ok := choices[text]
		if !ok {
			return fmt.Errorf("want one of %s", strings.Join(slices.Sorted(maps.Keys(choices)), ", "))
		}
		*target = choice
		return nil
	}
}

func milliseconds(target *time.Duration) func(string) error {
	return func(text string) error {
		n, err := strconv.ParseUint(text, 10, 32)
		*target = time.Duration(n) * time.Millisecond
		return err
	}
}

// numbered returns name, name1, name2 and so on: n names in all.
func numbered(name string, n int) []string {
	names := []string{name}
	for i := 1; i < n; i++ {
		names = append(names, name+strconv.Itoa(i))
	}
	return names
}
