package dds

import (
	"fmt"

	"github.com/zdds-go/zdds/runtime/internal/durable"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/xtypes/cdr"
)

// Store keeps the histories of transient and persistent writers. Package store makes one. Programs
// cannot implement it: it is an interface only so that one without a store links no database.
type Store interface {
	// OpenHistory is for a writer to call.
	OpenHistory(*durable.Writer) (durable.History, error)
}

// allow refuses a durability that needs a store, if there is none.
func (c *Config) allow(d qos.Durability) error {
	if (d == qos.Transient || d == qos.Persistent) && c.Store == nil {
		return fmt.Errorf("%w: Durability %v needs Config.Store, which package store makes", qos.ErrUnsupported, d)
	}
	return nil
}

// restore gives a transient or persistent writer its history, before it is announced.
func (w *writer) restore(format cdr.Format) error {
	if w.qos.Durability < qos.Transient {
		return nil
	}
	history, err := w.participant.config.Store.OpenHistory(&durable.Writer{
		GUID: w.guid, Topic: w.topic, Partitions: w.qos.Partitions, Type: w.typ.Type, Scratch: w.typ.scratch, Format: format,
	})
	if err != nil {
		return err
	}
	w.lineage, err = w.core.Restore(history)
	if err != nil {
		history.Close()
	}
	return err
}
