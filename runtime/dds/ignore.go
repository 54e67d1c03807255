package dds

import (
	"errors"
)

// Ignore forgets, for good, a remote participant with all its endpoints, or one remote writer
// or reader. It need not have been discovered yet. The other side is not told.
func (p *Participant) Ignore(guid GUID) error {
	return p.change("ignoring "+guid.String(), func() error {
		if guid.Prefix == p.config.GUIDPrefix {
			return errors.New("it is local; a reader's IgnoreLocal ignores local writers")
		}
		p.discovery.Ignore(guid)
		return nil
	})
}

// IgnoreTopic forgets, for good, the remote writers and readers of a topic.
func (p *Participant) IgnoreTopic(name string) error {
	return p.change("ignoring a topic", func() error {
		p.discovery.IgnoreTopic(name)
		return nil
	})
}
