package discovery

import (
	"slices"
	"strings"

	"github.com/zdds-go/zdds/runtime/internal/filter"
	"github.com/zdds-go/zdds/runtime/internal/rtps"
	"github.com/zdds-go/zdds/runtime/qos"
)

// filterFor returns a reader's content filter as a local writer is to apply it, or nil. Every
// reader filters for itself too (RTPS 8.7.3.1), so in any doubt the writer sends all.
func filterFor(writer, reader *Endpoint, otherVersion bool) rtps.Filter {
	s, peer, offered := reader.Subscription, reader.Owner.Data, &writer.Publication.QoS
	source, quirks := s.QoS.Filter, peer.Quirks()
	switch {
	case source.Expression == "", filter.NeedsEveryWrite(&s.QoS), s.PrivateFilter && !peer.ZDDS, quirks.SharesStream:
		return nil
	case offered.Liveliness == qos.ManualByTopic && offered.Lease != 0: // its writes show that it is alive
		return nil
	case otherVersion && s.QoS.TypeConsistency.IgnoreMemberNames:
		return nil
	case quirks.UnquotedParameters && slices.ContainsFunc(source.Parameters, func(p string) bool { return strings.ContainsAny(p, "'`") }):
		return nil
	}
	f, err := writer.Local.CompileFilter(source)
	if err != nil || !peer.ZDDS && !f.Unambiguous {
		return nil
	}
	return writer.Local.Writer.Filter(f, !peer.ZDDS || otherVersion)
}

// mayWithhold reports whether another vendor's writer may apply a local reader's filter.
func mayWithhold(writer, reader *Endpoint) bool {
	s, peer := reader.Subscription, writer.Owner.Data
	return s.QoS.Filter.Expression != "" && !s.PrivateFilter && !peer.ZDDS && !peer.Quirks().IgnoresFilters
}
