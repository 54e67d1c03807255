//go:build interop

package main

import (
	"fmt"
	"slices"
	"strings"
)

// scope stands in for a test, so that the harness can be used outside one.
type scope struct {
	cleanups []func()
	log      strings.Builder
	failed   bool
}

type abort struct{}

func (s *scope) Helper()                         {}
func (s *scope) Failed() bool                    { return s.failed }
func (s *scope) Cleanup(f func())                { s.cleanups = append(s.cleanups, f) }
func (s *scope) Logf(format string, args ...any) { fmt.Fprintf(&s.log, format+"\n", args...) }

func (s *scope) Fatalf(format string, args ...any) {
	s.Logf(format, args...)
	s.failed = true
	panic(abort{})
}

func (s *scope) check(err error) {
	if err != nil {
		s.Fatalf("%v", err)
	}
}

// guard calls body and then the cleanups, and returns the log as an error if either failed.
func (s *scope) guard(body func()) error {
	attempt(body)
	for _, cleanup := range slices.Backward(s.cleanups) {
		attempt(cleanup)
	}
	if s.failed {
		return fmt.Errorf("%s", &s.log)
	}
	return nil
}

func attempt(f func()) {
	defer func() {
		if r := recover(); r != nil && r != (abort{}) {
			panic(r)
		}
	}()
	f()
}
