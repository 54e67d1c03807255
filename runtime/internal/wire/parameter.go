package wire

// ParameterID says what a parameter holds.
type ParameterID uint16

// The parameters that frame a list or travel with data. Discovery has the others.
const (
	PIDSentinel   ParameterID = 0x0001
	PIDKeyHash    ParameterID = 0x0070
	PIDStatusInfo ParameterID = 0x0071
	pidListEnd    ParameterID = 0x3f02 // XTypes' sentinel

	pidDirectedWrite       ParameterID = 0x0057
	pidOriginalWriter      ParameterID = 0x0061
	pidRelatedSample       ParameterID = 0x0083
	pidLegacyRelatedSample ParameterID = 0x800f // of Fast DDS and Connext
)

// IsVendor reports whether id means something only under the sender's vendor id.
func (id ParameterID) IsVendor() bool { return id&0x8000 != 0 }

// MustUnderstand reports whether a receiver that does not know id has to drop the whole list.
func (id ParameterID) MustUnderstand() bool { return id&0x4000 != 0 }

// MaxParameterSize is the longest value that a parameter can hold.
const MaxParameterSize = 0xfffc

// Parameter is one entry of a parameter list (9.4.2.11).
type Parameter struct {
	ID    ParameterID
	Value []byte
}

// Parse reads the first parameter of list and returns what follows it.
// The list ends where ID is PIDSentinel.
func (p *Parameter) Parse(list []byte, o ByteOrder) (rest []byte, err error) {
	if len(list) < 4 {
		return nil, ErrMalformed
	}
	p.ID = ParameterID(o.Uint16(list))
	if p.ID == PIDSentinel || p.ID&^0x4000 == pidListEnd {
		p.ID, p.Value = PIDSentinel, nil
		return list[4:], nil
	}
	end := 4 + int(o.Uint16(list[2:]))
	if end > len(list) {
		return nil, ErrMalformed
	}
	p.Value = list[4:end]
	return list[end:], nil
}

// Append appends the parameter, padded. Its value is at most MaxParameterSize long.
func (p Parameter) Append(b []byte, o ByteOrder) []byte {
	b = o.AppendUint16(o.AppendUint16(b, uint16(p.ID)), uint16(Pad4(len(p.Value))))
	return appendPadding(append(b, p.Value...), len(p.Value))
}
