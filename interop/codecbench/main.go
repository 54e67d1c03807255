// Codecbench times generated codecs beside those of Cyclone DDS and Fast-CDR, and
// prints how many times faster they are than the faster peer.
//
// It needs a C++ compiler and Debian's cyclonedds-dev, cyclonedds-tools and
// libfastcdr-dev. Each peer must first turn our payload into the same bytes again.
// Buffers and destinations are reused. Nothing here opens a socket.
package main

import (
	"embed"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/zdds-go/zdds/interop/codecbench/samples"
)

//go:embed peers
var peerSources embed.FS

var (
	rounds = flag.Int("rounds", 15, "how many times to run each codec, in turn; the fastest counts")
	batch  = flag.Duration("batch", 2*time.Millisecond, "the least time that one measurement takes")
)

func main() {
	flag.Parse()
	log.SetFlags(0)
	if err := run(); err != nil {
		log.Fatal("codecbench: ", err)
	}
}

func run() error {
	dir, err := os.MkdirTemp("", "codecbench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if err := buildPeers(dir); err != nil {
		return fmt.Errorf("%w\nit needs g++, cyclonedds-dev, cyclonedds-tools and libfastcdr-dev", err)
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintln(table, "ns per operation\tbytes\tzdds\tCyclone\tFast-CDR\tcopy alone\tratio\t")
	for _, c := range samples.Cases() {
		if err := compare(table, dir, c); err != nil {
			return fmt.Errorf("%s: %w", c.Name, err)
		}
	}
	return table.Flush()
}

func buildPeers(dir string) error {
	sources, err := fs.Sub(peerSources, "peers")
	if err != nil {
		return err
	}
	if err := os.CopyFS(dir, sources); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(dir, "samples.idl"), samples.IDL, 0o666); err != nil {
		return err
	}
	for _, line := range []string{
		"idlc -DNO_MAPS -x final samples.idl",
		"cc -O2 -o cyclone cyclone.c samples.c -lddsc",
		"c++ -O2 -o fastcdr fastcdr.cpp -lfastcdr",
	} {
		words := strings.Fields(line)
		if _, err := output(dir, words[0], words[1:]...); err != nil {
			return err
		}
	}
	return nil
}

func output(dir, program string, args ...string) (string, error) {
	cmd := exec.Command(program, args...)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", filepath.Base(program), err, out)
	}
	return string(out), nil
}

// timings are the measurements of encoding and of decoding.
type timings [2][]float64

func (t *timings) add(encode, decode float64) {
	t[0], t[1] = append(t[0], encode), append(t[1], decode)
}

// best is the time that other work disturbed least. It is infinite for a peer that lacks the type.
func (t *timings) best(operation int) float64 {
	if len(t[operation]) == 0 {
		return math.Inf(1)
	}
	return slices.Min(t[operation])
}

func compare(table *tabwriter.Writer, dir string, c samples.Case) error {
	payload, encode, decode, err := c.Operations()
	if err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(dir, "payload"), payload, 0o666); err != nil {
		return err
	}
	var ours, cyclone, fast, plain timings
	buf := make([]byte, len(payload))
	for range *rounds {
		ours.add(measure(encode), measure(decode))
		copying := measure(func() error { copy(buf, payload); return nil })
		plain.add(copying, copying)
		for peer, t := range map[string]*timings{"cyclone": &cyclone, "fastcdr": &fast} {
			out, err := output(dir, filepath.Join(dir, peer), c.Value.CDRType().Name, "payload", fmt.Sprint(max(1, batch.Milliseconds())))
			if err != nil {
				return err
			}
			var encoding, decoding float64
			if n, _ := fmt.Sscan(out, &encoding, &decoding); n == 2 {
				t.add(encoding, decoding)
			}
		}
	}
	for i, operation := range []string{"encode", "decode"} {
		if (c.Format.BigEndian || c.Other != nil) && operation == "encode" {
			continue // these are kinds of input
		}
		fmt.Fprintf(table, "%s %s\t%d\t", c.Name, operation, len(payload))
		for _, t := range []*timings{&ours, &cyclone, &fast, &plain} {
			fmt.Fprint(table, strings.Replace(strconv.FormatFloat(t.best(i), 'f', 1, 64), "+Inf", "-", 1), "\t")
		}
		fmt.Fprintf(table, "%.1fx\t\n", min(cyclone.best(i), fast.best(i))/ours.best(i))
	}
	return nil
}

// measure returns the nanoseconds that an operation takes, by the peers' method.
func measure(operation func() error) float64 {
	for n := 1; ; n *= 2 {
		start := time.Now()
		for range n {
			_ = operation() // it has worked once
		}
		if elapsed := time.Since(start); elapsed >= *batch {
			return float64(elapsed.Nanoseconds()) / float64(n)
		}
	}
}
