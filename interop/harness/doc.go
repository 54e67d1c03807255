//go:build interop

// Package harness runs DDS programs against each other on private networks.
//
// A [Host] is a network namespace with its own /dev/shm, so tests run in
// parallel and no packet leaves the machine. An [Implementation] is our peer
// program on zdds, Cyclone DDS or Fast DDS. All three obey the same commands
// and print the same events, which ../peers/README.md lists:
//
//	host := harness.Loopback(t, harness.Link{})
//	sub := host.Sub(harness.Cyclone, harness.Options{})
//	pub := host.Pub(harness.ZDDS, harness.Options{})
//	harness.AwaitMatch(pub, sub)
//	pub.Write(1, 0, 64)
//	sub.Await("sample key=1 seq=0 intact=1")
//
// Any failure ends the test, and whatever a test started ends with it.
// The harness needs root, which ../isolate provides through a user namespace.
package harness

import "time"

// Patience bounds every wait. Only a failing test waits so long.
const Patience = 60 * time.Second

// T is the part of testing.TB that the harness uses.
type T interface {
	Helper()
	Logf(format string, args ...any)
	Fatalf(format string, args ...any)
	Failed() bool
	Cleanup(func())
}

func check(t T, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}
