package wire

import "slices"

// Attributes are all that travels with a change besides its key and value. The same record goes
// from a write to the wire, and from the wire to the reader's history.
type Attributes struct {
	Seq SequenceNumber
	// Timestamp is the source time. It travels in the INFO_TS ahead of the change.
	Timestamp Timestamp
	// Extras is nil for nearly every change. What it points to never changes.
	Extras *Extras
	Status Status
}

// Extras are the attributes that few changes have. Those that are absent are zero.
type Extras struct {
	// Related is the sample that this one answers (DDS-RPC 7.8.2).
	Related SampleIdentity
	// Original is the sample that this one passes on (8.7.9).
	Original SampleIdentity
	// For lists the only readers that may see the change (8.7.7). An unknown entity stands for
	// all the readers of a participant, and is not sent.
	For []GUID
}

// SampleIdentity names one change throughout a domain.
type SampleIdentity struct {
	Writer GUID
	Seq    SequenceNumber
}

// ExtrasFor returns the Extras of a change that is for one reader. It allocates only once, because every request and reply needs them.
func ExtrasFor(reader GUID) *Extras {
	both := &struct {
		Extras
		readers [1]GUID
	}{readers: [1]GUID{reader}}
	both.For = both.readers[:]
	return &both.Extras
}

// ForParticipant returns the attributes of a value that only one participant may see.
func ForParticipant(to GUIDPrefix) Attributes {
	return Attributes{Extras: ExtrasFor(GUID{Prefix: to})}
}

// Directed reports whether the change is for some readers only.
func (a *Attributes) Directed() bool { return a.Extras != nil && len(a.Extras.For) != 0 }

// IsFor reports whether a reader may see the change. With an unknown entity, it reports
// whether any reader of that participant may.
func (a *Attributes) IsFor(reader GUID) bool {
	return !a.Directed() || slices.ContainsFunc(a.Extras.For, func(to GUID) bool {
		return to.Prefix == reader.Prefix && (to.Entity == reader.Entity || to.Entity == EntityUnknown || reader.Entity == EntityUnknown)
	})
}

// Status says what a change does to its instance (9.6.4.9). Zero means that it carries a value.
type Status uint8

// The bits of a Status.
const (
	Disposed     Status = 1
	Unregistered Status = 2
	Filtered     Status = 4 // the writer withheld the value from this reader
)
