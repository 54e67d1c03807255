package dds

import (
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/zdds-go/zdds/internal/enumtext"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// UnmarshalText reads what String gives.
func (g *GUID) UnmarshalText(text []byte) error {
	prefix, entity, _ := strings.Cut(string(text), ".")
	var id [4]byte
	if !unhex(g.Prefix[:], prefix) || !unhex(id[:], entity) {
		return notA(text, *g)
	}
	g.Entity = EntityID(binary.BigEndian.Uint32(id[:]))
	return nil
}

// UnmarshalText reads what String gives.
func (p *GUIDPrefix) UnmarshalText(text []byte) error {
	if !unhex(p[:], string(text)) {
		return notA(text, *p)
	}
	return nil
}

// UnmarshalText reads what String gives.
func (i *Instance) UnmarshalText(text []byte) error {
	if !unhex(i[:], string(text)) {
		return notA(text, *i)
	}
	return nil
}

// UnmarshalText reads what String gives.
func (v *ProtocolVersion) UnmarshalText(text []byte) error {
	if _, err := fmt.Sscanf(string(text), "%d.%d\n", &v.Major, &v.Minor); err != nil {
		return notA(text, *v)
	}
	return nil
}

// UnmarshalText reads what String gives.
func (c *Capabilities) UnmarshalText(text []byte) error {
	all := (^Capabilities(0)).Names()
	*c = 0
	for name := range strings.FieldsFuncSeq(string(text), func(r rune) bool { return r == ',' }) {
		bit := slices.Index(all, name)
		if bit < 0 {
			return notA(text, *c)
		}
		*c |= 1 << bit
	}
	return nil
}

// UnmarshalText reads what String gives.
func (l *Locator) UnmarshalText(text []byte) error {
	if udp, err := netip.ParseAddrPort(string(text)); err == nil {
		*l = locatorOf(wire.UDPLocator(udp))
		return nil
	}
	var address string
	_, err := fmt.Sscanf(string(text), "kind%d/%32s:%d\n", &l.Kind, &address, &l.Port)
	if err != nil || !unhex(l.Address[:], address) {
		return notA(text, *l)
	}
	return nil
}

// UnmarshalText reads what String gives.
func (s *InstanceState) UnmarshalText(text []byte) error { return enumtext.Unmarshal(s, text) }

// UnmarshalText reads what String gives.
func (k *EventKind) UnmarshalText(text []byte) error { return enumtext.Unmarshal(k, text) }

// UnmarshalText reads what String gives.
func (r *Rejection) UnmarshalText(text []byte) error { return enumtext.Unmarshal(r, text) }

// unhex fills to from text, if that is hex of just its length.
func unhex(to []byte, text string) bool {
	decoded, err := hex.DecodeString(text)
	copy(to, decoded)
	return err == nil && len(decoded) == len(to)
}

func notA(text []byte, want fmt.Stringer) error { return fmt.Errorf("%q is not a %T", text, want) }
