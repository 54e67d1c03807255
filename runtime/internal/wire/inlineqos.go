package wire

import "encoding/hex"

// KeyHash identifies an instance on the wire (9.6.4.8).
type KeyHash [16]byte

func (h KeyHash) String() string { return hex.EncodeToString(h[:]) }

// MarshalText gives the hash in hex.
func (h KeyHash) MarshalText() ([]byte, error) { return []byte(h.String()), nil }

// InlineQoS is what a change's parameter list (9.6.4) holds besides its Attributes.
type InlineQoS struct {
	KeyHash    KeyHash
	HasKeyHash bool
	// Unintelligible is set by a parameter that must be understood and is not.
	Unintelligible bool
	RelatedIn      RelatedParameters
}

// RelatedParameters says which parameters hold a related identity.
type RelatedParameters uint8

// Fast DDS and Connext have a vendor parameter for it that predates the standard one.
const (
	StandardRelated RelatedParameters = iota
	LegacyRelated
	BothRelated
)

// The lengths of parameters, with their four-byte headers.
const (
	guidParameterSize     = 4 + 16
	statusParameterSize   = 4 + 4
	identityParameterSize = 4 + 24
	sentinelSize          = 4
)

// InlineSize is the length of the change's parameter list on the wire.
func (d *Data) InlineSize() int {
	size := 0
	if d.HasKeyHash {
		size += guidParameterSize
	}
	if d.Status != 0 {
		size += statusParameterSize
	}
	if d.Extras != nil {
		size += d.extrasSize()
	}
	if size != 0 {
		size += sentinelSize
	}
	return size
}

func (d *Data) extrasSize() (size int) {
	for i := range d.Extras.For {
		if d.Extras.For[i].Entity != EntityUnknown {
			size += guidParameterSize
		}
	}
	if d.Extras.Original != (SampleIdentity{}) {
		size += identityParameterSize
	}
	switch {
	case d.Extras.Related == SampleIdentity{}:
	case d.RelatedIn == BothRelated:
		size += 2 * identityParameterSize
	default:
		size += identityParameterSize
	}
	return size
}

func (d *Data) appendInline(b []byte) []byte {
	if d.HasKeyHash {
		b = le.AppendUint32(b, uint32(PIDKeyHash)|16<<16)
		b = le.AppendUint64(le.AppendUint64(b, le.Uint64(d.KeyHash[:])), le.Uint64(d.KeyHash[8:]))
	}
	if d.Status != 0 {
		b = append(le.AppendUint32(b, uint32(PIDStatusInfo)|4<<16), 0, 0, 0, byte(d.Status))
	}
	if d.Extras != nil {
		b = d.appendExtras(b)
	}
	return le.AppendUint32(b, uint32(PIDSentinel))
}

func (d *Data) appendExtras(b []byte) []byte {
	for _, reader := range d.Extras.For {
		if reader.Entity != EntityUnknown {
			b = appendGUID(le.AppendUint32(b, uint32(pidDirectedWrite)|16<<16), reader)
		}
	}
	b = appendIdentity(b, pidOriginalWriter, d.Extras.Original)
	if d.RelatedIn != LegacyRelated {
		b = appendIdentity(b, pidRelatedSample, d.Extras.Related)
	}
	if d.RelatedIn != StandardRelated { // it comes last, since Fast DDS 2.14 may read no further
		b = appendIdentity(b, pidLegacyRelatedSample, d.Extras.Related)
	}
	return b
}

func appendGUID(b []byte, g GUID) []byte { return g.Entity.append(append(b, g.Prefix[:]...)) }

func appendIdentity(b []byte, id ParameterID, sample SampleIdentity) []byte {
	if sample == (SampleIdentity{}) {
		return b
	}
	return sample.Seq.append(appendGUID(le.AppendUint32(b, uint32(id)|24<<16), sample.Writer))
}

func (d *Data) parseInline(list []byte, o ByteOrder) (rest []byte, err error) {
	// Nearly every list is a key hash alone.
	if len(list) >= 24 && o == LittleEndian &&
		le.Uint32(list) == uint32(PIDKeyHash)|16<<16 && le.Uint16(list[20:]) == uint16(PIDSentinel) {
		d.KeyHash, d.HasKeyHash = KeyHash(list[4:20]), true
		return list[24:], nil
	}
	for {
		var p Parameter
		list, err = p.Parse(list, o)
		if err != nil {
			return nil, err
		}
		if p.ID == PIDSentinel {
			return list, nil
		}
		if !d.readParameter(p, o) {
			return nil, ErrMalformed
		}
	}
}

// readParameter reports false for a parameter that is too short.
func (d *Data) readParameter(p Parameter, o ByteOrder) bool {
	switch size := 4 + len(p.Value); {
	case p.ID == PIDKeyHash && size >= guidParameterSize:
		d.KeyHash, d.HasKeyHash = KeyHash(p.Value), true
	case p.ID == PIDStatusInfo && size >= statusParameterSize:
		d.Status = Status(p.Value[3]) & (Disposed | Unregistered | Filtered)
	case p.ID == pidDirectedWrite && size >= guidParameterSize:
		d.readAddressee(GUIDFrom([16]byte(p.Value)))
	case (p.ID == pidOriginalWriter || p.ID == pidRelatedSample) && size >= identityParameterSize,
		p.ID == pidLegacyRelatedSample && size == identityParameterSize:
		d.readIdentity(p.ID, SampleIdentity{GUIDFrom([16]byte(p.Value)), o.sequenceNumber(p.Value[16:])})
	case p.ID == PIDKeyHash, p.ID == PIDStatusInfo, p.ID == pidDirectedWrite, p.ID == pidOriginalWriter, p.ID == pidRelatedSample:
		return false
	case p.ID.MustUnderstand() && !p.ID.IsVendor():
		d.Unintelligible = true
	}
	return true
}

func (d *Data) extras() *Extras {
	if d.Extras == nil {
		d.Extras = new(Extras)
	}
	return d.Extras
}

func (d *Data) readAddressee(reader GUID) {
	switch {
	case reader.Entity == EntityUnknown:
	case d.Extras == nil:
		d.Extras = ExtrasFor(reader)
	default:
		d.Extras.For = append(d.Extras.For, reader)
	}
}

func (d *Data) readIdentity(id ParameterID, sample SampleIdentity) {
	switch {
	case sample == SampleIdentity{}:
	case id == pidOriginalWriter:
		d.extras().Original = sample
	case id == pidRelatedSample:
		d.extras().Related, d.RelatedIn = sample, StandardRelated
	case d.extras().Related == SampleIdentity{}:
		d.Extras.Related, d.RelatedIn = sample, LegacyRelated
	}
}
