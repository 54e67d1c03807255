package bridge

import (
	"bytes"
	"errors"

	"github.com/zdds-go/zdds/internal/vendors"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/xtypes/cdr"
	"github.com/zdds-go/zdds/xtypes/dynamic"
)

// keys gives one writer's changes the standard hash and, if they end an instance, the standard
// key payload. Cyclone DDS sends no hash, and Fast DDS ends an instance by its hash alone.
type keys struct {
	value  *dynamic.Value
	format cdr.Format
	layout cdr.KeyLayout
	// native says that the writer is a zdds one with a type, whose hashes are the standard ones.
	native bool
	// byHash has the key payloads of a writer that may send only their hashes.
	byHash   map[dds.Instance][]byte
	sequence int64
	scratch  []byte
}

func newKeys(t *dynamic.Type, offer *qos.Writer, quirks vendors.Quirks, native bool) *keys {
	k := &keys{value: t.New(), format: formatOf(offer), native: native, byHash: make(map[dds.Instance][]byte)}
	if quirks.BareKeys {
		k.layout = cdr.BareKeys
	}
	return k
}

// formatOf returns the format in which a writer encodes.
func formatOf(offer *qos.Writer) cdr.Format {
	format := cdr.Format{Encoding: cdr.XCDR1, Dialect: cdr.Dialect(offer.Layout)}
	if offer.Representation == qos.XCDR2 {
		format.Encoding = cdr.XCDR2
	}
	return format
}

var errUnknownHash = errors.New("an instance is ended by a hash that no sample has had")

// identify may leave r's payload in k's own memory, until the next call.
func (k *keys) identify(r *record) (err error) {
	sent, withValue := r.instance, r.kind == dds.KindWrite || r.sequence == k.sequence
	k.sequence = r.sequence
	if k.native && r.kind == dds.KindWrite {
		return nil
	}
	switch dialect := k.format.Dialect; {
	case withValue:
		err = dialect.UnmarshalKeyMembers(r.payload, k.value)
	case len(r.payload) > 0:
		err = dialect.UnmarshalKeyPayload(r.payload, k.value, k.layout)
	case k.byHash[sent] != nil:
		err = dialect.UnmarshalKeyPayload(k.byHash[sent], k.value, cdr.DeclaredKeys)
	case k.value.CDRType().ShortKey:
		err = cdr.UnmarshalKey(bytes.Clone(sent[:]), k.value)
	default:
		err = errUnknownHash
	}
	if err == nil {
		k.scratch, err = cdr.AppendKey(k.scratch[:0], k.value)
	}
	if err != nil {
		return err
	}
	r.instance = k.value.CDRType().HashKey(k.scratch)
	switch {
	case r.kind != dds.KindWrite:
		k.scratch, err = k.format.AppendKeyPayload(k.scratch[:0], k.value, cdr.DeclaredKeys)
		r.payload = k.scratch
	case sent != (dds.Instance{}) && k.byHash[sent] == nil:
		k.byHash[sent], err = k.format.AppendKeyPayload(nil, k.value, cdr.DeclaredKeys)
	}
	if r.kind&dds.KindUnregister != 0 {
		delete(k.byHash, sent)
	}
	return err
}

// decode reads a record's value, or the key of one that ends an instance.
func decode(r *record, layout qos.Layout, v *dynamic.Value) error {
	switch dialect := cdr.Dialect(layout); {
	case r.kind == dds.KindWrite:
		return dialect.Unmarshal(r.payload, v)
	case v.CDRType().Keyed:
		return dialect.UnmarshalKeyPayload(r.payload, v, cdr.DeclaredKeys)
	}
	return nil
}
