package ros2

import (
	"encoding/binary"

	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/xtypes/cdr"
)

// discoveryUserData announces the hash of the type of ros_discovery_info, on which each participant lists its nodes.
const discoveryUserData = "typehash=RIHS01_91a0593bacdcc50ea9bdcf849a938b128412cc1ea821245c663bcd26f83c295e;"

var discoveryType = cdr.Type{Name: "rmw_dds_common::msg::dds_::ParticipantEntitiesInfo_", Encoding: cdr.XCDR1, XCDR1: true}

// A Gid is a GUID. Humble pads it with zeros, under the same type name, and misreads the shorter form.
const (
	gidSize       = 16
	humbleGidSize = 24
)

// participantEntities is rmw_dds_common/msg/ParticipantEntitiesInfo, with a Gid of either size.
type participantEntities struct {
	gidSize     int
	participant dds.GUID
	nodes       []nodeEntities
}

type nodeEntities struct {
	namespace, name  string
	readers, writers []dds.GUID
}

func discoveryWriterQoS() qos.Writer {
	return qos.Writer{
		Reliability: qos.Reliable, Durability: qos.TransientLocal, NoAutoDispose: true,
		// Each reader needs only its last sample, and one that has died must not hold up the rest.
		History:  qos.KeepLast(announcementDepth),
		UserData: []byte(discoveryUserData), Representation: qos.XCDR1, Layout: qos.FastDDS2Layout, OmitTypeInformation: true,
	}
}

func discoveryReaderQoS() qos.Reader {
	return qos.Reader{Reliability: qos.Reliable, Durability: qos.TransientLocal, UserData: []byte(discoveryUserData), OmitTypeInformation: true}
}

func (*participantEntities) CDRType() *cdr.Type { return &discoveryType }

func (p *participantEntities) SizeCDR(f cdr.Format) int { return f.Measure(p) }

func (p *participantEntities) MarshalCDR(dst []byte, m cdr.Mode) ([]byte, error) {
	var e cdr.Encoder
	e.Begin(dst, m, &discoveryType)
	if m.KeyOnly() {
		return e.Finish()
	}
	p.writeGid(&e, p.participant)
	e.Length(len(p.nodes))
	for _, n := range p.nodes {
		e.String(n.namespace)
		e.String(n.name)
		for _, list := range [][]dds.GUID{n.readers, n.writers} {
			e.Length(len(list))
			for _, guid := range list {
				p.writeGid(&e, guid)
			}
		}
	}
	return e.Finish()
}

func (p *participantEntities) writeGid(e *cdr.Encoder, guid dds.GUID) {
	var gid [humbleGidSize]byte
	*(*[gidSize]byte)(gid[:]) = guid.Bytes()
	cdr.WriteArray(e, gid[:p.gidSize])
}

// UnmarshalCDR tells the size by the eight bytes after the first GUID. In the shorter form they
// start with a number of nodes, and if that is zero the payload ends there.
func (p *participantEntities) UnmarshalCDR(payload []byte, m cdr.Mode) error {
	const padding = 4 + gidSize
	*p = participantEntities{gidSize: gidSize}
	if m.KeyOnly() {
		return nil
	}
	if len(payload) >= 4+humbleGidSize+4 && binary.BigEndian.Uint64(payload[padding:]) == 0 {
		p.gidSize = humbleGidSize
	}
	var d cdr.Decoder
	d.Begin(payload, m, &discoveryType)
	p.participant = p.readGid(&d)
	const leastNodeSize = 16
	p.nodes = make([]nodeEntities, d.Length(leastNodeSize))
	for i := range p.nodes {
		n := &p.nodes[i]
		d.String(&n.namespace)
		d.String(&n.name)
		n.readers = p.readGids(&d)
		n.writers = p.readGids(&d)
	}
	return d.Finish()
}

func (p *participantEntities) readGids(d *cdr.Decoder) []dds.GUID {
	guids := make([]dds.GUID, d.Length(p.gidSize))
	for i := range guids {
		guids[i] = p.readGid(d)
	}
	return guids
}

func (p *participantEntities) readGid(d *cdr.Decoder) dds.GUID {
	var gid [humbleGidSize]byte
	cdr.ReadArray(d, gid[:p.gidSize])
	return dds.GUID{Prefix: dds.GUIDPrefix(gid[:]), Entity: dds.EntityID(binary.BigEndian.Uint32(gid[len(dds.GUIDPrefix{}):]))}
}
