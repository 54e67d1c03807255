package rtps

import (
	"slices"

	"github.com/zdds-go/zdds/runtime/internal/buffer"
	"github.com/zdds-go/zdds/runtime/internal/history"
	"github.com/zdds-go/zdds/runtime/internal/transport"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// Form is a way to write a writer's payloads for readers that cannot take those of its log.
// A change has the same number in every form.
type Form struct {
	// ID tells it from the writer's other forms.
	ID uint8
	// Convert returns a change's payload in this form, or an empty buffer to keep the change from the form's readers.
	Convert func(*history.Change) *buffer.Buffer
}

// payload converts a change at most once. The result lives as long as the log's payload, so repairs have the same bytes.
func (f *Form) payload(c *history.Change) []byte {
	variant := c.Payload.Variant(f.ID)
	if variant == nil {
		variant = f.Convert(c)
		c.Payload.AddVariant(f.ID, variant)
	}
	return variant.Bytes
}

// audience is the readers that hear a shared datagram: those of a participant, or those on a multicast route.
type audience struct {
	participant wire.GUIDPrefix
	route       transport.Route
}

// mixedForms returns the audiences whose readers need different forms. They can share no datagram,
// since a reader would take what it overhears, or join fragments of two forms.
func mixedForms(readers []*readerProxy) map[audience]bool {
	if !slices.ContainsFunc(readers, func(r *readerProxy) bool { return r.Form != nil }) {
		return nil
	}
	forms, mixed := map[audience]*Form{}, map[audience]bool{}
	for _, r := range readers {
		for _, a := range []audience{{participant: r.GUID.Prefix}, {route: r.Multicast}} {
			if other, ok := forms[a]; ok && other != r.Form {
				mixed[a] = true
			}
			forms[a] = r.Form
		}
	}
	return mixed
}
