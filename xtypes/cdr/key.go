package cdr

import "crypto/md5"

// KeyLayout is the layout of a key-only payload, which a dispose carries.
type KeyLayout uint8

const (
	// DeclaredKeys has the key members in declaration order, with the headers
	// that their types call for. Cyclone DDS 11 uses it.
	DeclaredKeys KeyLayout = iota
	// BareKeys has them in id order with no headers. Cyclone DDS 0.10 uses it.
	BareKeys
)

func (l KeyLayout) form() form {
	if l == BareKeys {
		return bareKeys
	}
	return declaredKeys
}

var identityMode = Mode{format: Format{Encoding: XCDR2, BigEndian: true}, form: identity}

// KeyHash returns the RTPS key hash of m. It is zero for a type without a key.
func KeyHash(m Message) ([16]byte, error) {
	buf := scratch.Get().(*[]byte)
	defer scratch.Put(buf)
	var err error
	*buf, err = AppendKey((*buf)[:0], m)
	if err != nil {
		return [16]byte{}, err
	}
	return m.CDRType().HashKey(*buf), nil
}

// HashKey returns the key hash of a key made by [AppendKey].
func (t *Type) HashKey(key []byte) (hash [16]byte) {
	if t.Keyed && !t.ShortKey {
		return md5.Sum(key)
	}
	copy(hash[:], key)
	return hash
}

// AppendKey appends the identity of m's instance: its key members in id order,
// as big-endian XCDR2 without headers. It is empty for a type without a key.
func AppendKey(dst []byte, m Message) ([]byte, error) {
	if !m.CDRType().Keyed {
		return dst, nil
	}
	return m.MarshalCDR(dst, identityMode)
}

// UnmarshalKey is the reverse of [AppendKey]. It zeroes m's other members.
func UnmarshalKey(key []byte, m Message) error { return m.UnmarshalCDR(key, identityMode) }

// UnmarshalKeyMembers reads the key members of a whole sample into m, and leaves
// m's other members unspecified. It steps over what comes before the key without
// copying it, and does not look at what follows.
func (d Dialect) UnmarshalKeyMembers(payload []byte, m Message) error {
	return m.UnmarshalCDR(payload, Mode{format: Format{Dialect: d}, form: keysOfSample})
}

// AppendKeyPayload appends a payload that holds only m's key.
func (f Format) AppendKeyPayload(dst []byte, m Message, layout KeyLayout) ([]byte, error) {
	return m.MarshalCDR(dst, Mode{format: f, form: layout.form()})
}

// UnmarshalKeyPayload is the reverse of [Format.AppendKeyPayload]. It zeroes m's other members.
func (d Dialect) UnmarshalKeyPayload(payload []byte, m Message, layout KeyLayout) error {
	return m.UnmarshalCDR(payload, Mode{format: Format{Dialect: d}, form: layout.form()})
}
