package discovery

import (
	"github.com/zdds-go/zdds/internal/matching"
	"github.com/zdds-go/zdds/internal/vendors"
	"github.com/zdds-go/zdds/runtime/internal/builtin"
	"github.com/zdds-go/zdds/runtime/internal/engine"
	"github.com/zdds-go/zdds/runtime/internal/history"
	"github.com/zdds-go/zdds/runtime/internal/rtps"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/xtypes/cdr"
)

// What a local endpoint leaves unset is settled for each peer by its vendor's quirks, both in the
// announcement that the peer is sent and in the samples.

// OfferTo returns a writer's QoS, with the encoding and the layout that it sends to a reader.
func (e *Endpoint) OfferTo(reader *Endpoint) qos.Writer {
	return matching.Offer(e.Publication.QoS, e.Publication.Representations, reader.Owner.Data.Implementation(), &reader.Subscription.QoS)
}

// sampleForm returns the form of a local writer's samples for a reader, or nil for the writer's own.
func sampleForm(writer, reader *Endpoint) *rtps.Form {
	own, offer := writer.Publication, writer.OfferTo(reader)
	if !own.Features.DependsOnLayout(offer.Representation) {
		offer.Layout = own.QoS.Layout
	}
	if offer.Representation == own.QoS.Representation && offer.Layout == own.QoS.Layout {
		return nil
	}
	format, keys := cdr.Format{Encoding: cdr.XCDR1, Dialect: cdr.Dialect(offer.Layout)}, cdr.DeclaredKeys
	if offer.Representation == qos.XCDR2 {
		format.Encoding = cdr.XCDR2
	}
	if reader.Owner.Data.Quirks().BareKeys {
		keys = cdr.BareKeys
	}
	return writer.Local.Writer.Form(engine.Transcoding{Format: format, Keys: keys})
}

// announcementForm returns the form of a built-in topic's changes for a participant, or nil for ours.
func (b *Builtin) announcementForm(to *builtin.Participant) *rtps.Form {
	quirks := to.Quirks()
	if !b.topic.announcesEndpoints || quirks == (vendors.Quirks{}) {
		return nil
	}
	return b.Writer.Form(announcementConverter{to: quirks, secure: b.topic.Secure})
}

// announcementConverter rewrites the changes of SEDP for a vendor.
type announcementConverter struct {
	to     vendors.Quirks
	secure bool
}

func (a announcementConverter) Convert(dst []byte, c *history.Change, _ *engine.WriterConfig) ([]byte, error) {
	if c.Status != 0 {
		return append(dst, c.Payload.Bytes...), nil
	}
	guid, _ := subject(nil, c.Instance.Hash)
	d, err := parseDescription(c.Payload.Bytes, &builtin.Participant{Prefix: guid.Prefix, ZDDS: true}, guid.Entity.IsWriter())
	if err != nil {
		return dst, err
	}
	if w := d.Publication; w != nil {
		w.QoS = matching.OfferToVendor(w.QoS, w.Representations, a.to)
		if matching.Unreadable(w.Features, a.to, w.QoS.Representation, w.QoS.Layout) != 0 {
			return dst, nil // its readers would match by the type's name
		}
	}
	if r := d.Subscription; r != nil && r.QoS.Role.Watches() {
		// A watcher that has no type knows instances only by their hashes.
		r.ExpectsInlineQoS = a.to.HashesOnRequest && guid.Entity.IsKeyed() && len(r.TypeInformation)+len(r.PrivateTypeInformation) == 0
		var shown bool
		r.QoS.UserData, shown = matching.WatcherToVendor(r.Topic, &r.QoS, a.to)
		if !shown {
			return dst, nil
		}
	}
	switch e := d.Common(); {
	case a.to.IsShownNoType(e.Features):
		e.TypeInformation = nil
	case a.to.KnowsRecentTypes && e.RecentType && !a.secure: // it would ask for a protected type in clear
		e.TypeInformation, e.PrivateTypeInformation = e.PrivateTypeInformation, nil
	}
	payload, err := d.append(dst)
	if err == nil && a.to.NanosecondDurations {
		builtin.ToNanoseconds(payload[len(dst):])
	}
	return payload, err
}
