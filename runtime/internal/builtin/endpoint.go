package builtin

import (
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/zdds-go/zdds/internal/vendors"
	"github.com/zdds-go/zdds/runtime/internal/durable"
	"github.com/zdds-go/zdds/runtime/internal/wire"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/xtypes/typeobject"
)

// Endpoint is what writers and readers announce alike.
type Endpoint struct {
	GUID     wire.GUID
	Topic    string
	TypeName string
	// Unicast and Multicast are empty for an endpoint that uses its participant's.
	Unicast, Multicast []wire.Locator
	// Type is the type whose information a local endpoint announces, or nil. It never travels.
	Type *typeobject.Description

	// Order is the byte order of the parameter list, and so of the type information and of Security.
	Order wire.ByteOrder
	// TypeInformation is XCDR2 with no payload header.
	TypeInformation []byte
	// PrivateTypeInformation is the same in a vendor parameter, for types that would harm other vendors.
	PrivateTypeInformation []byte
	// RecentType says that Cyclone DDS 11 may be shown the private information.
	RecentType bool
	// Features are what a zdds endpoint's type has that vendors encode differently.
	Features vendors.Features
	// Security holds the parameters 0x1001 to 0x1007.
	Security []wire.Parameter
}

// Publication is what a writer announces. Policies that never travel are zero once parsed.
type Publication struct {
	Endpoint
	QoS qos.Writer
	// Representations are the encodings that a zdds writer chooses from for each reader.
	// Zero means that every reader gets the same encoding and the same layout.
	Representations qos.Representation
	// Lineage is that of a zdds writer that has a store.
	Lineage durable.Lineage
}

// Subscription is what a reader announces. Policies that never travel are zero once parsed.
type Subscription struct {
	Endpoint
	QoS qos.Reader
	// Stalled says that its history has long been full, so that it holds its writers back.
	// It travels in a vendor parameter, and takes no part in matching.
	Stalled bool
	// ExpectsInlineQoS is only written, since our writers always send what a reader needs.
	ExpectsInlineQoS bool
	// PrivateFilter says that QoS.Filter is only for writers of the reader's own vendor to apply.
	PrivateFilter bool
}

// table leaves out our vendor parameters unless own is set.
func (e *Endpoint) table(own bool) []parameter {
	table := []parameter{
		{pidEndpointGUID, "endpoint GUID", always, func(c *codec) { c.guid(&e.GUID) }},
		{pidParticipantGUID, "participant GUID", always, func(c *codec) {
			guid := e.GUID.Participant()
			c.guid(&guid)
		}},
		text(0x0005, "topic name", &e.Topic),
		text(0x0007, "type name", &e.TypeName),
		locators(0x002f, &e.Unicast),
		locators(0x0030, &e.Multicast),
		{0x0075, "type information", when(len(e.TypeInformation) > 0), func(c *codec) { c.raw(&e.TypeInformation) }},
	}
	if own {
		table = append(table, parameter{pidPrivateTypeInformation, "type information",
			when(len(e.PrivateTypeInformation) > 0), func(c *codec) { c.raw(&e.PrivateTypeInformation) }},
			parameter{pidTypeFeatures, "type features", when(e.Features != 0 || e.RecentType), func(c *codec) {
				c.uint16((*uint16)(&e.Features))
				c.flag(&e.RecentType, true)
			}})
	}
	return table
}

func (p *Publication) table(own bool) []parameter {
	q := &p.QoS
	shared := sharedPolicies{
		&q.Reliability, &q.MaxBlockingTime, &q.Durability, &q.History, &q.Deadline, &q.LatencyBudget, &q.Liveliness, &q.Lease,
		&q.Ownership, &q.DestinationOrder, &q.Presentation, &q.Partitions, &q.UserData, &q.TopicData, &q.GroupData,
	}
	table := slices.Concat(p.Endpoint.table(own), shared.table(), []parameter{
		period(pidLifespan, "Lifespan", &q.Lifespan),
		{0x0006, "Strength", when(q.Strength != 0), func(c *codec) { word(c, &q.Strength) }},
		representation(&q.Representation, true),
	})
	if own {
		table = append(table, parameter{pidLayout, "Layout", when(q.Layout != qos.StandardLayout),
			func(c *codec) { enum(c, &q.Layout, qos.FastDDS3Layout) }},
			parameter{pidLineage, "lineage", when(p.Lineage.Seal != durable.Seal{}), func(c *codec) {
				c.fixed(p.Lineage.Seal[:])
				c.require(p.Lineage.Seal != durable.Seal{})
				sequence(c, &p.Lineage.Predecessors, identitySize+len(durable.Proof{}), func(c *codec, v *durable.Predecessor) {
					c.identity(&v.SampleIdentity)
					c.fixed(v.Proof[:])
				})
			}},
			parameter{pidRepresentations, "representations", when(p.Representations != 0), func(c *codec) {
				enum(c, &p.Representations, qos.XCDR1|qos.XCDR2)
				c.require(p.Representations&qos.XML == 0)
			}})
	}
	return table
}

func (s *Subscription) table(own bool) []parameter {
	q := &s.QoS
	unusedBlockingTime := defaultBlockingTime
	shared := sharedPolicies{
		&q.Reliability, &unusedBlockingTime, &q.Durability, &q.History, &q.Deadline, &q.LatencyBudget, &q.Liveliness, &q.Lease,
		&q.Ownership, &q.DestinationOrder, &q.Presentation, &q.Partitions, &q.UserData, &q.TopicData, &q.GroupData,
	}
	table := slices.Concat(s.Endpoint.table(own), shared.table(), []parameter{
		duration(pidMinSeparation, "MinSeparation", &q.MinSeparation),
		representation(&q.Representation, false),
		typeConsistency(&q.TypeConsistency),
		s.contentFilter(pidContentFilter),
	})
	if s.ExpectsInlineQoS {
		table = append(table, parameter{0x0043, "expects inline QoS", always, func(c *codec) { c.flag(&s.ExpectsInlineQoS, true) }})
	}
	if own {
		table = append(table,
			s.contentFilter(pidPrivateFilter),
			parameter{pidStalled, "stall", when(s.Stalled), func(c *codec) { c.flag(&s.Stalled, true) }},
			parameter{pidRole, "Role", when(q.Role.Watches()), func(c *codec) { enum(c, &q.Role, qos.CountedWatcher) }},
			// It follows the standard parameter, which says Reliable.
			parameter{pidBestAvailable, "Reliability", when(q.Reliability == qos.BestAvailable), func(c *codec) {
				enum(c, &q.Reliability, qos.BestAvailable)
			}})
	}
	return table
}

// Append appends the publication as a payload. A zero Representation is announced as XCDR1.
func (p *Publication) Append(b []byte) ([]byte, error) { return p.append(b, p.table(true)) }

// Append appends the subscription as a payload. A zero Representation is announced as XCDR1.
func (s *Subscription) Append(b []byte) ([]byte, error) { return s.append(b, s.table(true)) }

func (e *Endpoint) append(b []byte, table []parameter) ([]byte, error) {
	return appendList(appendHeader(b, e.Order), e.Order, table, e.Security)
}

const defaultBlockingTime = 100 * time.Millisecond

// ParsePublication reads a payload that the participant from sent.
// QoS.Layout is what the writer announces if it is ours, and otherwise its vendor's.
func ParsePublication(payload []byte, from *Participant) (*Publication, error) {
	defaults := qos.Writer{Reliability: qos.Reliable, MaxBlockingTime: defaultBlockingTime, Representation: qos.XCDR1, Layout: from.Quirks().Layout}
	return parseEndpoint(&publicationParsers, Publication{QoS: defaults}, withFractions(payload, from), from.ZDDS)
}

// ParseSubscription reads a payload that the participant from sent. QoS.Layout is its vendor's.
func ParseSubscription(payload []byte, from *Participant) (*Subscription, error) {
	defaults := qos.Reader{Reliability: qos.BestEffort, Representation: qos.XCDR1, Layout: from.Quirks().Layout}
	return parseEndpoint(&subscriptionParsers, Subscription{QoS: defaults}, withFractions(payload, from), from.ZDDS)
}

// parser keeps a table that is bound to its value, since making one costs more than using it.
type parser[T any] struct {
	value T
	own   bool
	table []parameter
}

var publicationParsers, subscriptionParsers sync.Pool

func parseEndpoint[T any, P interface {
	*T
	table(own bool) []parameter
	parse(payload []byte, table []parameter) error
}](pool *sync.Pool, defaults T, payload []byte, own bool) (*T, error) {
	p, ok := pool.Get().(*parser[T])
	if !ok || p.own != own {
		p = &parser[T]{own: own}
		p.table = P(&p.value).table(own)
	}
	defer pool.Put(p)
	p.value = defaults
	if err := P(&p.value).parse(payload, p.table); err != nil {
		return nil, err
	}
	return new(p.value), nil
}

func (e *Endpoint) parse(payload []byte, table []parameter) error {
	list, order, err := parseHeader(payload)
	if err != nil {
		return err
	}
	e.Order = order
	e.Security, err = parseList(list, order, table)
	if err != nil {
		return err
	}
	if e.GUID.Entity == wire.EntityUnknown || e.Topic == "" || e.TypeName == "" {
		return fmt.Errorf("%w: an endpoint needs a GUID, a topic name and a type name", wire.ErrMalformed)
	}
	return nil
}
