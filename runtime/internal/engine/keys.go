package engine

import (
	"crypto/md5"
	"errors"

	"github.com/zdds-go/zdds/runtime/internal/history"
	"github.com/zdds-go/zdds/xtypes/cdr"
)

// keyFormat is how a writer sends keys.
type keyFormat struct {
	layout cdr.KeyLayout
	hidden bool // its hashes are MD5, however short the keys
}

var errUnknownKey = errors.New("a key hash alone names an instance that the reader has not seen")

// identify is the step of admission that finds a change's instance, and fills in its key and hash.
// Vendors disagree on hashes, so only zdds's own are trusted over the key members.
func (m *matchedWriter) identify(c *candidate) verdict {
	r, a := m.reader, &c.arrival
	if c.HasKeyHash && r.id.IsKeyed() {
		a.Hash = c.KeyHash
	}
	if !r.id.IsKeyed() || r.config.Scratch == nil {
		c.instance = r.history.Lookup(a.Hash)
		return pass
	}
	if c.HasKeyHash && m.Native {
		c.instance = r.history.Lookup(a.Hash)
	}
	if c.instance != nil {
		a.Key = c.instance.Key
		return pass
	}
	switch err := m.decodeKeySafely(c); {
	case err == nil:
		return pass
	case errors.Is(err, errUnknownKey):
		r.history.NoteEnd(a)
		return m.drop(DropUnknownKey)
	default:
		return m.lose(c, DropUndecodable, err)
	}
}

func (m *matchedWriter) decodeKeySafely(c *candidate) (err error) {
	returned := false
	defer recoverCodec(&returned, &err)
	err = m.decodeKey(c)
	returned = true
	return err
}

func (m *matchedWriter) decodeKey(c *candidate) (err error) {
	r, a, scratch := m.reader, &c.arrival, m.reader.config.Scratch
	switch dialect := m.source.Dialect; {
	case len(c.Payload) == 0 && !c.HasKeyHash:
		return errUnknownKey
	case len(c.Payload) == 0:
		c.instance = r.history.LookupAlias(c.KeyHash)
		if c.instance != nil {
			a.Hash = c.instance.Hash
			return nil
		}
		r.key = append(r.key[:0], c.KeyHash[:]...)
		if !scratch.CDRType().ShortKey || m.keys.hidden || cdr.UnmarshalKey(r.key, scratch) != nil {
			return errUnknownKey
		}
	case c.KeyOnly:
		err = dialect.UnmarshalKeyPayload(c.Payload, scratch, m.keys.layout)
	default:
		err = dialect.UnmarshalKeyMembers(c.Payload, scratch)
	}
	if err == nil {
		r.key, err = cdr.AppendKey(r.key[:0], scratch)
	}
	a.Key, a.Hash = r.key, scratch.CDRType().HashKey(r.key)
	c.instance = r.history.Lookup(a.Hash)
	return err
}

// noteAlias remembers the hash by which the writer may later end an instance, if that is not ours.
func (m *matchedWriter) noteAlias(c *candidate, i *history.Instance) {
	alias, hasAlias := c.KeyHash, c.HasKeyHash
	if c.instance == nil && m.keys.hidden && !hasAlias {
		alias, hasAlias = md5.Sum(c.arrival.Key), true
	}
	if i != nil && hasAlias && alias != c.arrival.Hash {
		m.reader.history.Alias(i, alias)
	}
}
