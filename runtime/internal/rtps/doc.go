// Package rtps holds the two protocol machines of RTPS 2.5: a stateful Writer (8.4.9), which
// serves all its readers from one log, and a WriterProxy (8.4.12), which puts one writer's changes
// in order for one reader. Numbers in parentheses are sections of the specification.
//
// Neither has a socket, clock or goroutine. Handle methods tell a machine what arrived, Transmit
// tells it the time and lets it fill an Outbox, and Due says when to call that again. Only the
// Outbox's Sender may block.
//
// The endpoint's lock guards its machines. The Reassembly that readers share has a lock of its
// own, which is taken after a reader's; while it is held, other readers' locks are only tried.
package rtps
