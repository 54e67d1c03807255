// Package durable is the seam between a writer and the store that keeps its history.
//
// A store knows no policy. The writer tells it of each change that it adds or removes, and after a
// restart puts what is left through the rules of its history again.
package durable

import (
	"github.com/zdds-go/zdds/runtime/internal/wire"
	"github.com/zdds-go/zdds/xtypes/cdr"
)

// Writer describes the writer whose history is wanted.
type Writer struct {
	GUID       wire.GUID
	Topic      string
	Partitions []string
	Type       *cdr.Type
	// Scratch is a value of the type for the store to use while it opens the history, or nil for a raw writer.
	Scratch cdr.Message
	Format  cdr.Format
}

// Change is a write, a dispose or an unregistration.
type Change struct {
	wire.Attributes
	// Key is as cdr.AppendKey gives it, or for a raw writer the hash.
	Key []byte
	// Payload is empty if a writer that has a type ends an instance.
	Payload []byte
}

// Past is where the earlier writers of a history left off.
type Past struct {
	// Last is the number of the latest change, kept or not.
	Last wire.SequenceNumber
	// Owed is the Owed of the last [Update].
	Owed wire.SequenceNumber
	Lineage
}

// Update is what has changed in a history since the previous update.
type Update struct {
	// Added may be nil. Its memory is the store's until the update is on disk.
	Added   *Change
	Removed []wire.SequenceNumber
	// Owed is the first change that some reader may lack, or zero if there is no reader.
	Owed wire.SequenceNumber
}

// History is one writer's part of a store.
type History interface {
	// Restore passes each change to add, in order. Its memory is good only until add returns.
	Restore(add func(*Change) error) (Past, error)
	// Update does not block. The function that it returns waits until this update and all
	// earlier ones are on disk, or have failed.
	Update(Update) (wait func() error)
	// Close lets another writer have the history.
	Close()
}
