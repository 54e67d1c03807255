//go:build interop

package harness

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"iter"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"
)

// Process is a running program. Its lines of standard output are events, each of which can be awaited once.
// When a test fails, the end of what its processes printed is logged.
type Process struct {
	t      T
	name   string
	cmd    *exec.Cmd
	input  io.WriteCloser
	exited chan struct{}
	news   chan struct{}

	mu         sync.Mutex
	pending    []Event
	stderr     strings.Builder
	transcript []string
}

// Start starts a program on the host. Env holds NAME=VALUE settings.
func (h *Host) Start(env []string, program string, args ...string) *Process {
	h.t.Helper()
	p := &Process{
		t:      h.t,
		name:   abridge(strings.Join(append([]string{filepath.Base(program)}, args...), " ")),
		cmd:    h.Command(context.Background(), program, args...),
		exited: make(chan struct{}),
		news:   make(chan struct{}, 1),
	}
	p.cmd.Env = append(p.cmd.Env, env...)
	p.cmd.SysProcAttr.Setpgid = true
	var err error
	p.input, err = p.cmd.StdinPipe()
	check(h.t, err)
	stdout, err := p.cmd.StdoutPipe()
	check(h.t, err)
	stderr, err := p.cmd.StderrPipe()
	check(h.t, err)
	check(h.t, p.cmd.Start())
	go p.collect(stdout, stderr)
	h.t.Cleanup(func() {
		p.Kill()
		if h.t.Failed() {
			h.t.Logf("%s (%v):\n%s", p.name, p.cmd.ProcessState, strings.Join(p.transcript[max(0, len(p.transcript)-60):], "\n"))
		}
	})
	return p
}

func (p *Process) collect(stdout, stderr io.Reader) {
	var streams sync.WaitGroup
	streams.Go(func() { p.scan(stdout, "<", func(line string) { p.pending = append(p.pending, Event(line)) }) })
	streams.Go(func() { p.scan(stderr, "!", func(line string) { p.stderr.WriteString(line + "\n") }) })
	streams.Wait()
	_ = p.cmd.Wait() // the outcome is in ProcessState
	close(p.exited)
}

func (p *Process) scan(stream io.Reader, mark string, keep func(line string)) {
	lines := bufio.NewScanner(stream)
	lines.Buffer(nil, 1<<28)
	for lines.Scan() {
		p.note(mark, lines.Text())
		p.mu.Lock()
		keep(lines.Text())
		p.mu.Unlock()
		select {
		case p.news <- struct{}{}:
		default:
		}
	}
}

func (p *Process) note(mark, line string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.transcript = append(p.transcript, fmt.Sprintf("%s %s %s", time.Now().Format("04:05.000"), mark, abridge(line)))
}

func abridge(line string) string { return fmt.Sprintf("%.400s", line) }

// Pid returns the process id.
func (p *Process) Pid() int { return p.cmd.Process.Pid }

// Send writes a line to the program's input. The arguments are those of fmt.Sprintf.
func (p *Process) Send(format string, args ...any) {
	p.t.Helper()
	line := fmt.Sprintf(format, args...)
	p.note(">", line)
	if _, err := io.WriteString(p.input, line+"\n"); err != nil {
		p.t.Fatalf("%s: %v", p.name, err)
	}
}

// Await waits for the oldest event that [Event.Is] the pattern, and consumes it. Other events stay.
func (p *Process) Await(pattern string) Event {
	p.t.Helper()
	event, ok := p.Within(Patience, pattern)
	if !ok {
		p.t.Fatalf("%s did not print %q", p.name, pattern)
	}
	return event
}

// AwaitText is Await for a line that contains the text.
func (p *Process) AwaitText(text string) Event {
	p.t.Helper()
	event, ok := p.next(Patience, func(e Event) bool { return strings.Contains(string(e), text) })
	if !ok {
		p.t.Fatalf("%s did not print %q", p.name, text)
	}
	return event
}

// Never fails the test if such an event is pending or comes within the time.
func (p *Process) Never(within time.Duration, pattern string) {
	p.t.Helper()
	if event, ok := p.Within(within, pattern); ok {
		p.t.Fatalf("%s printed %q", p.name, abridge(string(event)))
	}
}

// Within is Await with a time limit, and reports whether the event came.
func (p *Process) Within(limit time.Duration, pattern string) (Event, bool) {
	return p.next(limit, func(e Event) bool { return e.Is(pattern) })
}

func (p *Process) next(limit time.Duration, wanted func(Event) bool) (Event, bool) {
	timeout := time.After(limit)
	for {
		if event, ok := p.consume(wanted); ok {
			return event, true
		}
		select {
		case <-p.news:
		case <-p.exited:
			return p.consume(wanted)
		case <-timeout:
			return p.consume(wanted)
		}
	}
}

func (p *Process) consume(wanted func(Event) bool) (Event, bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	i := slices.IndexFunc(p.pending, wanted)
	if i < 0 {
		return "", false
	}
	event := p.pending[i]
	p.pending = slices.Delete(p.pending, i, i+1)
	return event, true
}

// Pending consumes and yields, in order, the events that have come and fit any of the patterns.
func (p *Process) Pending(patterns ...string) iter.Seq[Event] {
	return func(yield func(Event) bool) {
		for {
			event, ok := p.consume(func(e Event) bool { return slices.ContainsFunc(patterns, e.Is) })
			if !ok || !yield(event) {
				return
			}
		}
	}
}

// Drain consumes and returns every pending event.
func (p *Process) Drain() []Event {
	p.mu.Lock()
	defer p.mu.Unlock()
	events := p.pending
	p.pending = nil
	return events
}

// Stderr returns what the program has printed on standard error.
func (p *Process) Stderr() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.stderr.String()
}

// Signal sends a signal to the program.
func (p *Process) Signal(signal os.Signal) {
	p.t.Helper()
	check(p.t, p.cmd.Process.Signal(signal))
}

// Wait waits for the program to end, and returns its exit status, or -1 if a signal ended it.
func (p *Process) Wait() int {
	p.t.Helper()
	select {
	case <-p.exited:
	case <-time.After(Patience):
		p.t.Fatalf("%s did not end", p.name)
	}
	return p.cmd.ProcessState.ExitCode()
}

// Close ends the program's input, at which a peer says goodbye, and waits for it to succeed.
func (p *Process) Close() {
	p.t.Helper()
	p.input.Close()
	if p.Wait() != 0 {
		p.t.Fatalf("%s: %v", p.name, p.cmd.ProcessState)
	}
}

// Kill ends the program and its children at once.
func (p *Process) Kill() {
	select {
	case <-p.exited:
	default:
		_ = syscall.Kill(-p.Pid(), syscall.SIGKILL) // it may have just ended
		<-p.exited
	}
}
