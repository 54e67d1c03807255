// Package rtps holds the two protocol machines: a Writer, which serves all its readers from
// one log, and a WriterProxy, which puts one writer's changes in order for one reader.
//
// Neither has a socket, clock, lock or goroutine; only the Reassembly that readers share is locked.
// Handle methods tell a machine what arrived, Transmit tells it the time and lets it fill an Outbox,
// and Due says when to call that again.
package rtps
