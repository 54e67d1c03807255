package dds

import (
	"net/netip"
	"time"

	"github.com/zdds-go/zdds/runtime/internal/history"
)

// A Sample is a value and what is known of it.
type Sample[T any] struct {
	Value T
	Info  SampleInfo
}

// SampleInfo describes a sample.
type SampleInfo struct {
	// Valid is false for a notice that an instance was disposed, lost its writers, or is alive again
	// because its writer is back. The value then holds only the key.
	Valid bool
	// State is what a notice announces, or else the instance's state when the sample was taken.
	State InstanceState
	// New is set until a sample of the instance's present generation has been read or taken.
	New bool
	// Read is set if Read has returned the sample before.
	Read bool
	// Instance is the same for all samples with one key.
	Instance Instance
	// DisposedGeneration and NoWritersGeneration count how often the instance had come back
	// to life from each state when the sample arrived.
	DisposedGeneration, NoWritersGeneration uint32

	// Writer wrote the sample. Writer.Participant() is the GUID of its participant.
	Writer GUID
	// Address is where that participant receives data.
	Address netip.AddrPort
	// Sequence is the writer's number for the sample.
	Sequence int64
	// SourceTime is by the writer's clock, and ReceivedTime by the reader's. In a quick burst up to
	// eight samples share a time, so tell them apart by Sequence.
	SourceTime, ReceivedTime time.Time
	// Related names the sample that this one answers, and Original the one that it passes on,
	// if the writer has said so.
	Related, Original SampleIdentity `json:",omitzero"`
}

// Identity names the sample. A reply passes it as WriteOptions.Related.
func (i SampleInfo) Identity() SampleIdentity { return SampleIdentity{i.Writer, i.Sequence} }

// set gives each array a statement of its own. Otherwise it is copied twice, which stalls the processor.
func (i *SampleInfo) set(s *history.Sample) {
	i.Valid, i.State, i.New, i.Read = s.Valid, InstanceState(s.State), s.New, s.Read
	i.Instance = Instance(s.Instance.Hash)
	i.DisposedGeneration, i.NoWritersGeneration = s.Generations.Disposed, s.Generations.NoWriters
	i.Writer.Prefix = GUIDPrefix(s.Origin.Writer.Prefix)
	i.Writer.Entity, i.Address, i.Sequence = EntityID(s.Origin.Writer.Entity), s.Origin.Address, int64(s.Seq)
	i.SourceTime, i.ReceivedTime = s.Timestamp.Time(), s.ReceivedAt.Time()
	i.Related = SampleIdentity{}
	i.Original = SampleIdentity{}
	if s.Extras != nil {
		i.Related.set(&s.Extras.Related)
		i.Original.set(&s.Extras.Original)
	}
}

// InstanceState says whether an instance exists.
type InstanceState uint8

// The states of an instance.
const (
	Alive     = InstanceState(history.Alive)
	Disposed  = InstanceState(history.Disposed)  // a writer has said that it no longer exists
	NoWriters = InstanceState(history.NoWriters) // every writer has unregistered it or gone
)

func (s InstanceState) String() string {
	switch s {
	case Alive:
		return "alive"
	case Disposed:
		return "disposed"
	}
	return "no writers"
}

// MarshalText gives the same text as String.
func (s InstanceState) MarshalText() ([]byte, error) { return []byte(s.String()), nil }
