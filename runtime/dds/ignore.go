package dds

import (
	"errors"
)

// Ignore hides, for good, a remote participant with all its endpoints, or one remote writer
// or reader. It need not have been discovered yet. The other side is not told, and an ignored
// writer is not held back: its samples are acknowledged and discarded.
func (p *Participant) Ignore(guid GUID) error {
	return p.change("ignoring "+guid.String(), func() error {
		if guid.Prefix == p.config.GUIDPrefix {
			return errors.New("it is local; a reader's IgnoreLocal ignores local writers")
		}
		p.discovery.Ignore(guid.toWire())
		return nil
	})
}

// IgnoreTopic is like [Participant.Ignore], for all the remote writers and readers of a topic.
func (p *Participant) IgnoreTopic(name string) error {
	return p.change("ignoring a topic", func() error {
		p.discovery.IgnoreTopic(name)
		return nil
	})
}
