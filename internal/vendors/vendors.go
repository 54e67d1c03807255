// Package vendors holds what is particular to each implementation of DDS,
// so that other code asks about a behaviour and never about a vendor.
package vendors

import (
	"fmt"
	"slices"
	"strings"
)

// ID is a VendorId of RTPS.
type ID uint16

// The vendors that are treated specially. They are untyped, so that they also fit the ids of packages wire and dds.
const (
	ZDDS    = 0x7a64 // our default, which the OMG has not registered
	Connext = 0x0101
	OpenDDS = 0x0103
	FastDDS = 0x010f
	Cyclone = 0x0110
	DustDDS = 0x0114
)

var names = map[ID]string{
	Connext: "Connext DDS",
	0x0102:  "OpenSplice DDS",
	OpenDDS: "OpenDDS",
	0x0104:  "MilSoft DDS",
	0x0105:  "InterCOM DDS",
	0x0106:  "CoreDX DDS",
	0x0107:  "Lakota DDS",
	0x0108:  "ICOUP DDS",
	0x0109:  "Diamond DDS",
	0x010a:  "Connext DDS Micro",
	0x010b:  "Vortex Cafe",
	0x010c:  "Vortex Gateway",
	0x010d:  "Vortex Lite",
	0x010e:  "Qeo",
	FastDDS: "Fast DDS",
	Cyclone: "Cyclone DDS",
	0x0111:  "GurumDDS",
	0x0112:  "RustDDS",
	0x0113:  "ZRDDS",
	DustDDS: "Dust DDS",
	0x0115:  "Safe DDS",
	0x0120:  "Vortex Cloud",
	ZDDS:    "zdds",
}

// Name returns the product that uses id, or else the id in hex.
func Name(id ID) string {
	if name, ok := names[id]; ok {
		return name
	}
	return fmt.Sprintf("vendor 0x%04x", uint16(id))
}

// Implementation is what a participant announces of its software.
type Implementation struct {
	Vendor ID
	// ProtocolMinor is the x of RTPS 2.x.
	ProtocolMinor uint8
	Product       ProductVersion
}

// ProductVersion is a release as major, minor, patch and revision. Zero means unknown.
type ProductVersion [4]byte

// FastDDSOnCDR2 stands for Fast DDS 2.12 to 2.14, the releases of 2 that encode with Fast CDR 2.
// They announce no version, but are the first to announce a network configuration.
var FastDDSOnCDR2 = ProductVersion{2, 12}

func (v ProductVersion) before(w ProductVersion) bool { return slices.Compare(v[:], w[:]) < 0 }

// AnnouncesProductVersion reports whether parameter 0x8000 is a ProductVersion under id.
func AnnouncesProductVersion(id ID) bool { return id == Connext || id == FastDDS }

// The properties by which zdds tells its host and process. Cyclone DDS uses the same.
const (
	HostProperty      = "__Hostname"
	ProcessIDProperty = "__Pid"
	ProgramProperty   = "__ProcessName"
)

// The names under which vendors announce the same facts.
var (
	HostProperties      = []string{HostProperty, "fastdds.physical_data.host", "dds.sys_info.hostname"}
	ProcessIDProperties = []string{ProcessIDProperty, "fastdds.physical_data.process", "dds.sys_info.process_id"}
	ProgramProperties   = []string{ProgramProperty, "dds.sys_info.executable_filepath"}
)

// HostName trims the number that Fast DDS adds to its host property.
func HostName(property string) string {
	name, _, _ := strings.Cut(property, ":")
	return name
}
