// Package qos describes how writers and readers behave: DDS's quality of service.
//
// [Writer] and [Reader] are plain structs. Their zero values work like a
// channel: delivery is as reliable as the other end allows, every sample is kept until it is
// taken, and a writer that runs too far ahead blocks. Set only the fields that should differ:
//
//	qos.Writer{Durability: qos.TransientLocal, History: qos.KeepLast(1)}
//
// A zero duration means "none" throughout: no deadline, no expiry, no time limit.
//
// A writer offers its policies and a reader requests its own. They match when they
// share a partition ([SharePartition]) and the offer is at least the request ([Mismatches]).
package qos

import (
	"slices"
	"time"
)

// Writer is the quality of service that a writer offers.
// Fields marked "live" can change after the writer is created.
type Writer struct {
	Reliability Reliability
	Durability  Durability
	// History says which samples are kept. Unset, each is kept until it is acknowledged;
	// a durable writer then keeps the last of each instance for late joiners.
	History History
	Limits  Limits
	// MaxBlockingTime bounds a write's wait for room. Zero leaves that to its context.
	MaxBlockingTime time.Duration

	// Deadline is the longest pause promised between samples of an instance. Live.
	Deadline time.Duration
	// Lifespan is how long after its timestamp a sample expires. Live.
	Lifespan time.Duration
	// LatencyBudget takes part in matching only. Live.
	LatencyBudget time.Duration

	// Liveliness says what shows that the writer is alive.
	Liveliness Liveliness
	// Lease is how long the writer counts as alive after each such sign.
	Lease time.Duration

	Ownership Ownership
	// Strength ranks exclusive writers: the strongest live one owns an instance. Live.
	Strength int32
	// NoAutoDispose leaves an instance undisposed when it is unregistered or the writer closes. Live.
	NoAutoDispose bool

	DestinationOrder DestinationOrder
	Presentation     Presentation
	// Partitions may hold the wildcards *, ? and [...]. None means the partition "". Live.
	Partitions []string
	// UserData, TopicData and GroupData are announced to peers, and mean nothing to DDS. Live.
	UserData, TopicData, GroupData []byte

	// Representation is the one encoding to write. Zero chooses by the type: XCDR1 if it is final
	// throughout and has no optionals, and otherwise XCDR2. Readers that need the other are sent that.
	Representation Representation
	// Layout, unless zero, is how wide strings and enums are encoded for every reader.
	// Zero goes by each reader's vendor.
	Layout Layout
	// TypeName replaces the type's IDL name in discovery.
	TypeName string
	// OmitTypeInformation announces the type by name alone.
	OmitTypeInformation bool
	// NoSharedMemory sends through the network even to readers on this host.
	NoSharedMemory bool
	// BatchDelay lets a sample wait this long for others to share its datagram, which saves CPU at
	// both ends. WaitAcked and Close send at once. It is not announced. Live.
	BatchDelay time.Duration
}

// Reader is the quality of service that a reader requests.
// Fields marked "live" can change after the reader is created.
type Reader struct {
	Reliability Reliability
	Durability  Durability
	// History says which samples are kept until they are taken. Unset, all are.
	History History
	Limits  Limits
	// Filter selects values by their content. Writers that can apply it send no others. Live.
	Filter Filter `json:",omitzero"`

	// Deadline is the longest pause expected between samples of an instance. Live.
	Deadline time.Duration
	// MinSeparation is the time-based filter: at most one sample of an instance in each such period. Live.
	MinSeparation time.Duration
	// LatencyBudget takes part in matching only. Live.
	LatencyBudget time.Duration

	// Liveliness is the weakest kind accepted of a writer.
	Liveliness Liveliness
	// Lease is the longest lease accepted of a writer.
	Lease time.Duration

	Ownership Ownership
	// PurgeDisposedAfter discards a disposed instance's untaken samples after this long. Live.
	PurgeDisposedAfter time.Duration
	// PurgeNoWritersAfter does the same for an instance that has no writers. Live.
	PurgeNoWritersAfter time.Duration
	// KeylessNotices has a topic with no key hand out notices too, such as when its last writer
	// has gone. Their values are all zero, so a program that sets it must check Valid.
	KeylessNotices bool

	DestinationOrder DestinationOrder
	Presentation     Presentation
	// Partitions may hold the wildcards *, ? and [...]. None means the partition "". Live.
	Partitions []string
	// UserData, TopicData and GroupData are announced to peers, and mean nothing to DDS. Live.
	UserData, TopicData, GroupData []byte

	// Representation is the set of encodings accepted. Zero means all that the type allows.
	Representation Representation
	// Layout, unless zero, is how every writer is taken to encode wide strings and enums.
	// Zero goes by what a zdds writer announces, and by the vendor of any other.
	Layout Layout
	// TypeConsistency says how far a writer's type may differ from the reader's.
	TypeConsistency TypeConsistency
	// TypeName replaces the type's IDL name in discovery.
	TypeName string
	// OmitTypeInformation announces the type by name alone.
	OmitTypeInformation bool
	// IgnoreLocal keeps the reader from matching its own participant's writers.
	IgnoreLocal bool
	// Role can make the reader a watcher, which never holds a writer back.
	Role Role
}

// Clone returns a copy that shares no memory with w.
func (w Writer) Clone() Writer {
	w.Partitions = slices.Clone(w.Partitions)
	w.UserData, w.TopicData, w.GroupData = slices.Clone(w.UserData), slices.Clone(w.TopicData), slices.Clone(w.GroupData)
	return w
}

// Clone returns a copy that shares no memory with r.
func (r Reader) Clone() Reader {
	r.Partitions, r.Filter.Parameters = slices.Clone(r.Partitions), slices.Clone(r.Filter.Parameters)
	r.UserData, r.TopicData, r.GroupData = slices.Clone(r.UserData), slices.Clone(r.TopicData), slices.Clone(r.GroupData)
	return r
}
