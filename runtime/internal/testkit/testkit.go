// Package testkit has the types and the helpers that the runtime's tests share.
package testkit

import (
	"context"
	"log/slog"
	"testing"
	"time"

	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

//go:generate go tool zddsgen testkit.idl

// Join makes a participant that logs to the test, and is closed when that ends.
func Join(t testing.TB, config dds.Config) *dds.Participant {
	t.Helper()
	if config.Logger == nil {
		config.Logger = slog.New(slog.NewTextHandler(t.Output(), nil))
	}
	p, err := dds.NewParticipant(config)
	Check(t, err)
	t.Cleanup(func() { _ = p.Close() }) // a test that cares closes it itself
	return p
}

// Check ends the test if err is not nil.
func Check(t testing.TB, err error) {
	if err != nil {
		t.Helper()
		t.Fatal(err)
	}
}

// Must returns v, and panics if err is not nil.
func Must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// Within returns a context that ends after d, or with the test.
func Within(t testing.TB, d time.Duration) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), d)
	t.Cleanup(cancel)
	return ctx
}

// WireGUID returns the GUID of a participant, writer or reader, for a test that reads or makes messages.
func WireGUID(entity interface{ GUID() dds.GUID }) wire.GUID {
	return wire.GUIDFrom(entity.GUID().Bytes())
}

// Pattern returns size bytes that depend on seed, and do not repeat with any fragment size.
func Pattern(seed uint32, size int) []byte {
	b := make([]byte, size)
	for i := range b {
		seed = seed*1664525 + 1013904223
		b[i] = byte(seed >> 24)
	}
	return b
}
