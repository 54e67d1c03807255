package matching

import (
	"cmp"
	"fmt"

	"github.com/zdds-go/zdds/internal/vendors"
	"github.com/zdds-go/zdds/runtime/qos"
)

// Offer returns what a writer offers to one reader: its QoS, with the encoding and the layout that
// it sends that reader. available is the encodings that it can choose from, and is zero for a
// writer that sends all readers the same bytes.
func Offer(q qos.Writer, available qos.Representation, to vendors.Implementation, requested *qos.Reader) qos.Writer {
	quirks := to.Quirks()
	if to.Vendor == vendors.ZDDS { // only zdds can be sent an encoding that it was not announced
		quirks.Representation = requested.Representation
	}
	return OfferToVendor(q, available, quirks)
}

// OfferToVendor is [Offer] for all the readers of a vendor, whose participants are told of
// a writer before their readers are known.
func OfferToVendor(q qos.Writer, available qos.Representation, to vendors.Quirks) qos.Writer {
	if available == 0 {
		return q
	}
	if usable := available & to.Representation; usable != 0 && usable&q.Representation == 0 {
		q.Representation = usable
	}
	q.Layout = cmp.Or(q.Layout, to.Layout)
	return q
}

// Unreadable returns the features of a type that a vendor has no encoding for, in what it is offered
// or itself offers. Another encoding or layout than the vendor's own shows a later release, which has.
func Unreadable(features vendors.Features, vendor vendors.Quirks, encoding qos.Representation, layout qos.Layout) vendors.Features {
	if encoding != qos.XCDR1 || layout != vendor.Layout {
		return 0
	}
	return features & vendor.Lacks
}

// formatConflict returns nil unless one of a pair would misread the other's bytes.
func formatConflict(w Writer, r Reader) *Conflict {
	const mend = "change the type, or upgrade that program to Fast DDS 2.12 or later"
	if lacked := Unreadable(w.Features, r.Implementation.Quirks(), w.QoS.Representation, w.QoS.Layout); lacked != 0 {
		return &Conflict{fmt.Sprintf("the reader is Fast DDS 2.11 or earlier, which cannot read %v in any encoding", lacked), mend}
	}
	// A payload's header shows whether it is really mutable, so the reader reports such samples as it drops them.
	features := r.Features &^ vendors.Mutable
	if lacked := Unreadable(features, w.Implementation.Quirks(), w.QoS.Representation, cmp.Or(r.QoS.Layout, w.QoS.Layout)); lacked != 0 {
		return &Conflict{fmt.Sprintf("the writer is Fast DDS 2.11 or earlier, which cannot write %v, so its samples would be misread", lacked), mend}
	}
	// A reader that accepts only XCDR2 has chosen it, and with it the standard's layout.
	inDoubt := r.Features & (vendors.EnumCollection | vendors.DelimitedCollection)
	if inDoubt != 0 && w.Implementation.Quirks().MayOmitCollectionHeaders && w.QoS.Representation == qos.XCDR2 && r.QoS.Representation != qos.XCDR2 {
		return &Conflict{
			fmt.Sprintf("the writer is Connext with XCDR2, which by default leaves out the length header of %v, so its samples could be misread", inDoubt),
			"have it write XCDR1; or if its XTypes compliance mask follows the standard, set the reader's Representation to XCDR2",
		}
	}
	return nil
}
