// Package dds publishes and subscribes over DDS.
//
// A [Participant] joins a domain. Code from zddsgen makes a typed [Writer] or [Reader] in it:
//
//	p, err := dds.NewParticipant(dds.Config{})
//	w, err := shapes.NewShapeWriter(p, "Square", qos.Writer{})
//	err = w.WaitMatched(ctx, 1) // a reader gets only what is written once it has matched
//	err = w.Write(ctx, &shapes.Shape{Color: "RED"})
//
// With the zero QoS every sample arrives once, or its loss is reported: like a channel, a writer
// blocks while its readers are behind. Every method is safe for concurrent use.
package dds

import "github.com/zdds-go/zdds/runtime/internal/engine"

// The errors that a program can act on. Test for them with errors.Is.
var (
	// ErrClosed reports the use of a participant, writer or reader after its Close.
	ErrClosed = engine.ErrClosed
	// ErrFull reports a write for which the writer's history had no room. If the write
	// waited in vain, the error is also its context's.
	ErrFull = engine.ErrFull
	// ErrTooLarge reports a sample beyond [Limits.SampleSize].
	ErrTooLarge = engine.ErrTooLarge
	// ErrUnknownInstance reports the unregistration of an instance that the writer does not have.
	ErrUnknownInstance = engine.ErrUnknownInstance
	// ErrUnknownReader reports a write for one reader, which the writer is not matched with.
	ErrUnknownReader = engine.ErrUnknownReader
)
