package qos

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/zdds-go/zdds/internal/enumtext"
)

// MarshalText gives the same text as String.
func (h History) MarshalText() ([]byte, error) { return []byte(h.String()), nil }

// UnmarshalText reads what String gives: default, KeepAll, or such as KeepLast(5).
func (h *History) UnmarshalText(text []byte) error {
	depth, _ := strconv.Atoi(strings.TrimSuffix(strings.TrimPrefix(string(text), "KeepLast("), ")"))
	for _, history := range []History{0, KeepAll, KeepLast(depth)} {
		if history.String() == string(text) {
			*h = history
			return nil
		}
	}
	return fmt.Errorf("%q is not a qos.History, such as KeepAll or KeepLast(1)", text)
}

// UnmarshalJSON reads the fields by name. On a 32-bit machine, a number too large for an int is [Unlimited].
func (l *Limits) UnmarshalJSON(text []byte) error {
	wide := struct{ Samples, Bytes, Instances, SamplesPerInstance int64 }{
		int64(l.Samples), int64(l.Bytes), int64(l.Instances), int64(l.SamplesPerInstance),
	}
	err := json.Unmarshal(text, &wide)
	narrow := func(n int64) int { return int(min(max(n, -Unlimited), Unlimited)) }
	*l = Limits{narrow(wide.Samples), narrow(wide.Bytes), narrow(wide.Instances), narrow(wide.SamplesPerInstance)}
	return err
}

// MarshalText gives the same text as String.
func (k Reliability) MarshalText() ([]byte, error) { return []byte(k.String()), nil }

// UnmarshalText reads what String gives.
func (k *Reliability) UnmarshalText(text []byte) error { return enumtext.Unmarshal(k, text) }

// MarshalText gives the same text as String.
func (k Durability) MarshalText() ([]byte, error) { return []byte(k.String()), nil }

// UnmarshalText reads what String gives.
func (k *Durability) UnmarshalText(text []byte) error { return enumtext.Unmarshal(k, text) }

// MarshalText gives the same text as String.
func (k Liveliness) MarshalText() ([]byte, error) { return []byte(k.String()), nil }

// UnmarshalText reads what String gives.
func (k *Liveliness) UnmarshalText(text []byte) error { return enumtext.Unmarshal(k, text) }

// MarshalText gives the same text as String.
func (k Ownership) MarshalText() ([]byte, error) { return []byte(k.String()), nil }

// UnmarshalText reads what String gives.
func (k *Ownership) UnmarshalText(text []byte) error { return enumtext.Unmarshal(k, text) }

// MarshalText gives the same text as String.
func (k DestinationOrder) MarshalText() ([]byte, error) { return []byte(k.String()), nil }

// UnmarshalText reads what String gives.
func (k *DestinationOrder) UnmarshalText(text []byte) error { return enumtext.Unmarshal(k, text) }

// MarshalText gives the same text as String.
func (k AccessScope) MarshalText() ([]byte, error) { return []byte(k.String()), nil }

// UnmarshalText reads what String gives.
func (k *AccessScope) UnmarshalText(text []byte) error { return enumtext.Unmarshal(k, text) }

// MarshalText gives the same text as String.
func (k Layout) MarshalText() ([]byte, error) { return []byte(k.String()), nil }

// UnmarshalText reads what String gives.
func (k *Layout) UnmarshalText(text []byte) error { return enumtext.Unmarshal(k, text) }

// MarshalText gives the same text as String.
func (r Representation) MarshalText() ([]byte, error) { return []byte(r.String()), nil }

// UnmarshalText reads what String gives.
func (r *Representation) UnmarshalText(text []byte) error { return enumtext.Unmarshal(r, text) }

// MarshalText gives the same text as String.
func (k Role) MarshalText() ([]byte, error) { return []byte(k.String()), nil }

// UnmarshalText reads what String gives.
func (k *Role) UnmarshalText(text []byte) error { return enumtext.Unmarshal(k, text) }

// MarshalText gives the same text as String.
func (p Policy) MarshalText() ([]byte, error) { return []byte(p.String()), nil }

// UnmarshalText reads what String gives.
func (p *Policy) UnmarshalText(text []byte) error { return enumtext.Unmarshal(p, text) }
