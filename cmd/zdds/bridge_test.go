package main

import (
	"testing"

	"github.com/zdds-go/zdds/cmd/zdds/internal/exit"
	"github.com/zdds-go/zdds/runtime/ddstest"
)

// Each is refused before any connection is tried.
func TestBridgeRefusesBadCalls(t *testing.T) {
	inLab(t, ddstest.Config{}, func(l lab) {
		start := func(args ...string) *call {
			return l.start(append([]string{"bridge", "--nats", "server.invalid", "--site"}, args...)...)
		}
		start("robot").ends(exit.BadCall, "nothing to export or import")
		start("a*", "--export", "T").ends(exit.BadCall, "no name for a site")
		start("robot", "--import", "T", "--max-age", "soon").ends(exit.BadCall, "--max-age")
		start("robot", "--export-json", "T", "--idl", "missing.idl").ends(exit.BadCall, "--idl")
	})
}
