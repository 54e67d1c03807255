// Zdds looks inside a running DDS or ROS 2 system. It lists, prints, publishes, records and bridges topics
// without their IDL, calls ROS services and actions, says why endpoints do not match, measures a link and makes security keys.
//
// This package has the flags and the printing. Each command's work is in a package under internal, or under runtime.
//
// Run zdds --help, or see docs/tools.md.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/alecthomas/kong"

	"github.com/zdds-go/zdds/cmd/zdds/internal/exit"
	"github.com/zdds-go/zdds/cmd/zdds/internal/shown"
)

// errProblems is the outcome of a report that has already said what is wrong.
var errProblems = errors.New("problems were found")

func main() {
	// Dying of a closed pipe would leave writers waiting for our readers until their lease ends.
	signal.Ignore(syscall.SIGPIPE)
	signalled, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	ctx, interrupt := context.WithCancel(context.Background())
	context.AfterFunc(signalled, func() {
		stop() // a second Ctrl-C kills
		interrupt()
	})
	os.Exit(run(ctx, os.Args[1:], &session{stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr}))
}

func run(ctx context.Context, args []string, s *session) int {
	command, status := parse(args, s)
	if command == nil {
		return status
	}
	command.BindTo(ctx, (*context.Context)(nil))
	err := s.finish(runUntilInterrupted(ctx, command, s))
	switch {
	case err == nil, errors.Is(err, syscall.EPIPE):
		return 0
	case errors.Is(err, context.Canceled):
		return exit.Interrupted
	case errors.Is(err, errProblems):
		return exit.Problems
	}
	fmt.Fprintln(s.stderr, "zdds:", shown.EscapeLines(err.Error()))
	return exit.Status(err)
}

// runUntilInterrupted abandons a command that is stuck in its input or output after Ctrl-C.
func runUntilInterrupted(ctx context.Context, command *kong.Context, s *session) error {
	const grace = 300 * time.Millisecond
	done := make(chan error, 1)
	go func() { done <- command.Run(s) }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
	}
	if s.windsDown.Load() {
		return <-done
	}
	select {
	case err := <-done:
		return err
	case <-time.After(grace):
		return ctx.Err()
	}
}
