//go:build interop

// Package cli is the command line and the line protocol of the peers on zdds: see ../README.md.
package cli

import (
	"bufio"
	"fmt"
	"iter"
	"log"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/runtime/security"
	"github.com/zdds-go/zdds/runtime/store"
)

// Role returns the first argument.
func Role() string {
	if len(os.Args) < 2 {
		log.Fatalf("usage: %s ROLE [NAME=VALUE]...", os.Args[0])
	}
	return os.Args[1]
}

// Option returns the value of a NAME=VALUE argument.
func Option(name, fallback string) string {
	for _, arg := range os.Args[1:] {
		if value, ok := strings.CutPrefix(arg, name+"="); ok {
			return value
		}
	}
	return fallback
}

// Number returns the value of a numeric option.
func Number(name string, fallback int) int {
	return Must(strconv.Atoi(Option(name, strconv.Itoa(fallback))))
}

// List returns the items of an option, which commas separate.
func List(name string) []string {
	return strings.FieldsFunc(Option(name, ""), func(r rune) bool { return r == ',' })
}

func duration(name string) time.Duration { return time.Duration(Number(name, 0)) * time.Millisecond }

// Commands yields the verb and the rest of each line of standard input.
func Commands() iter.Seq2[string, string] {
	return func(yield func(verb, rest string) bool) {
		lines := bufio.NewScanner(os.Stdin)
		lines.Buffer(nil, 1<<28)
		for lines.Scan() {
			if verb, rest, _ := strings.Cut(lines.Text(), " "); !yield(verb, rest) {
				return
			}
		}
	}
}

// Report prints one event. Any goroutine may call it.
func Report(format string, args ...any) { fmt.Printf(format+"\n", args...) }

// Check ends the program if there is an error.
func Check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// Must returns the value, or ends the program if there is an error.
func Must[T any](value T, err error) T {
	Check(err)
	return value
}

// Config returns the participant's settings.
func Config() dds.Config {
	config := dds.Config{Domain: Number("domain", 0), Lease: duration("participant-lease")}
	if folder := Option("security", ""); folder != "" {
		config.Security = Must(security.Load(folder))
	}
	if path := Option("store", ""); path != "" {
		config.Store = Must(store.Open(path))
	}
	return config
}

// Tuned reports whether the option "tuning" has a word.
func Tuned(word string) bool { return slices.Contains(List("tuning"), word) }

// WriterQoS returns the policies that the options ask for. With no options it is the zero QoS.
func WriterQoS() qos.Writer {
	r := ReaderQoS()
	return qos.Writer{
		Reliability: r.Reliability, Durability: r.Durability, History: r.History, Deadline: r.Deadline,
		Liveliness: r.Liveliness, Lease: r.Lease, Ownership: r.Ownership,
		Partitions: r.Partitions, UserData: r.UserData, Representation: r.Representation,
		Lifespan:      duration("lifespan"),
		Strength:      int32(Number("strength", 0)),
		NoAutoDispose: Number("no-autodispose", 0) != 0,
	}
}

// ReaderQoS is WriterQoS for a reader.
func ReaderQoS() qos.Reader {
	q := qos.Reader{
		Reliability:    map[int]qos.Reliability{0: qos.Reliable, 1: qos.BestEffort}[Number("best-effort", 0)],
		Durability:     qos.Durability(Number("durability", 0)),
		Deadline:       duration("deadline"),
		Liveliness:     qos.Liveliness(Number("liveliness", 0)),
		Lease:          duration("lease"),
		Ownership:      qos.Ownership(Number("ownership", 0)),
		Partitions:     List("partitions"),
		UserData:       []byte(Option("user-data", "")),
		Representation: map[int]qos.Representation{1: qos.XCDR1, 2: qos.XCDR2}[Number("xcdr", 0)],
	}
	if Number("best-available", 0) != 0 {
		q.Reliability = qos.BestAvailable
	}
	if depth := Number("depth", 0); depth > 0 {
		q.History = qos.KeepLast(depth)
	} else if q.Durability != qos.Volatile {
		q.History = qos.KeepAll // as the other peers do; the default keeps only the last for late joiners
	}
	return q
}
