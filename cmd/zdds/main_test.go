package main

import (
	"context"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/zdds-go/zdds/cmd/zdds/internal/exit"
	"github.com/zdds-go/zdds/cmd/zdds/internal/perf"
	"github.com/zdds-go/zdds/idl"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/ddstest"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/xtypes/dynamic"
)

// A lab is a simulated network, on which the tool runs in virtual time.
type lab struct {
	*testing.T
	network *ddstest.Network
}

func inLab(t *testing.T, config ddstest.Config, test func(l lab)) {
	synctest.Test(t, func(t *testing.T) { test(lab{t, ddstest.NewNetwork(config)}) })
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func (l lab) check(err error) {
	l.Helper()
	if err != nil {
		l.Fatal(err)
	}
}

func (l lab) join(config dds.Config) *dds.Participant {
	if config.Network == nil {
		config.Network = l.network.Host()
	}
	config.Logger = slog.New(slog.DiscardHandler)
	p := must(dds.NewParticipant(config))
	l.Cleanup(func() { _ = p.Close() })
	return p
}

func (l lab) writer(topic string, q qos.Writer) *dds.Writer[perf.KeyedSeq] {
	return must(perf.NewKeyedSeqWriter(l.join(dds.Config{}), topic, q))
}

func (l lab) reader(topic string, q qos.Reader) *dds.Reader[perf.KeyedSeq] {
	return must(perf.NewKeyedSeqReader(l.join(dds.Config{}), topic, q))
}

func (l lab) write(w *dds.Writer[perf.KeyedSeq], key, seq uint32) {
	l.Helper()
	l.check(w.Write(l.Context(), &perf.KeyedSeq{Keyval: key, Seq: seq}))
}

// file writes a file under a new folder, and returns the paths of both.
func (l lab) file(name, text string) (dir, path string) {
	dir = l.TempDir()
	path = filepath.Join(dir, name)
	l.check(os.MkdirAll(filepath.Dir(path), 0o755))
	l.check(os.WriteFile(path, []byte(text), 0o644))
	return dir, path
}

func (l lab) compile(text, name string) *dynamic.Type {
	_, path := l.file("t.idl", text)
	return must(dynamic.NewType(must(idl.Load([]string{path}, idl.Options{})).Lookup(name).Type))
}

// A call is a run of the tool. Its output may be read once it has ended.
type call struct {
	lab
	interrupt      context.CancelFunc
	status         chan int
	stdout, stderr strings.Builder
}

func (l lab) start(args ...string) *call { return l.startWith(&session{}, args...) }

func (l lab) startWith(s *session, args ...string) *call {
	ctx, interrupt := context.WithTimeout(l.Context(), time.Hour)
	c := &call{lab: l, interrupt: interrupt, status: make(chan int, 1)}
	s.stderr = &c.stderr
	if s.stdout == nil {
		s.stdout = &c.stdout
	}
	if s.network == nil {
		s.network = l.network.Host()
	}
	go func() { c.status <- run(ctx, args, s) }()
	return c
}

func (l lab) feed(input string, args ...string) *call {
	return l.startWith(&session{stdin: strings.NewReader(input)}, args...)
}

// ends waits for the exit status, and requires each text somewhere in the output, whose runs of spaces count as one.
func (c *call) ends(status int, texts ...string) (stdout string) {
	c.Helper()
	got := <-c.status
	c.interrupt()
	output := c.stdout.String() + c.stderr.String()
	if got != status {
		c.Fatalf("exit status %d, want %d:\n%s", got, status, output)
	}
	for _, text := range texts {
		if !strings.Contains(strings.Join(strings.Fields(output), " "), text) {
			c.Errorf("no %q in:\n%s", text, output)
		}
	}
	return c.stdout.String()
}

func TestHelpAndBadCalls(t *testing.T) {
	inLab(t, ddstest.Config{}, func(l lab) {
		l.start().ends(0, "Usage: zdds <command>", "perf ping", "--keys=DIR")
		l.start("help", "echo").ends(0, "Usage: zdds echo <topic>")
		l.start("--version").ends(0, "zdds ")
		for args, text := range map[string]string{
			"lst":                   `did you mean "ls"`,
			"echo":                  `expected "<topic>"`,
			"echo T --info --stats": "can't be used together",
			"echo T --type A":       "--type needs --idl",
			"echo T --idl none.idl": "--idl: ",
			"echo T --timeout soon": "not a time",
			"ls --domain 233":       "domains run from 0 to 232",
			"ls --discovery far":    "not subnet, localhost or peers",
			"pub T {} --rate 0":     "not a rate",
			"perf pub --size 8":     "smallest sample has 12 bytes",
			"perf pub --size 1x":    "not a size",
			"keys add k a":          "--publish or --subscribe",
		} {
			l.start(strings.Fields(args)...).ends(exit.BadCall, text)
		}
	})
}

func TestInterruptEndsACommandThatIsStuckInItsInput(t *testing.T) {
	inLab(t, ddstest.Config{}, func(l lab) {
		r := l.reader("T", qos.Reader{})
		input, typing := io.Pipe()
		defer typing.Close()
		pub := l.startWith(&session{stdin: input}, "pub", "T")
		must(io.WriteString(typing, "{}\n"))
		must(r.Take(l.Context(), new(perf.KeyedSeq)))
		pub.interrupt()
		pub.ends(exit.Interrupted)
		synctest.Wait()
		if len(r.Status().Writers) != 0 {
			l.Error("the tool did not say goodbye")
		}
	})
}
