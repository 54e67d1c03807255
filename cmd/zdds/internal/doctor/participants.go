package doctor

import (
	"fmt"
	"slices"

	"github.com/zdds-go/zdds/cmd/zdds/internal/shown"
	"github.com/zdds-go/zdds/internal/vendors"
	"github.com/zdds-go/zdds/runtime/dds"
)

// handshakeWriter is the built-in endpoint that every secured participant has.
const handshakeWriter dds.Capabilities = 1 << 22

// CheckParticipants reports those that are heard but cannot be talked with. heard is in order of GUID.
func (d *Report) CheckParticipants(heard []dds.ParticipantInfo, problems []dds.Problem, haveKeys bool) {
	for _, problem := range problems {
		i, found := slices.BinarySearchFunc(heard, problem.Other, func(p dds.ParticipantInfo, guid dds.GUID) int { return p.GUID.Compare(guid) })
		if !found {
			d.problem(fmt.Sprint("participant ", problem.Other.Prefix), problem.Reason)
			continue
		}
		p := heard[i]
		subject := fmt.Sprintf("participant %v (%s)", p.GUID.Prefix, shown.Process(p))
		switch secured := p.Capabilities.Has(handshakeWriter); {
		case secured && !haveKeys:
			d.problem(subject, "it uses DDS-Security, and does not answer a participant that has no keys",
				"give a participant's folder with --keys, or Config.Security in Go")
		case secured || p.Answered:
			d.problem(subject, problem.Reason)
		default:
			d.problem(subject,
				fmt.Sprintf("it is reachable only one way: it is heard, but does not answer what is sent to %s", shown.Joined(p.DiscoveryUnicast)),
				"let those UDP ports through its firewall, and check the route to it",
				"if that address is not on a network that the two hosts share, "+interfaceSetting(p.Vendor))
		}
	}
}

// interfaceSetting says how a vendor is told which address to announce.
func interfaceSetting(vendor dds.VendorID) string {
	switch vendor {
	case vendors.Cyclone:
		return `give it <General><Interfaces><NetworkInterface name="NAME"/></Interfaces></General>, or behind address translation <ExternalNetworkAddress>`
	case vendors.FastDDS:
		return "name the right one in its transport's interfaceWhiteList"
	}
	return "choose its interface (for zdds, ZDDS_INTERFACES, or ZDDS_ADVERTISE behind address translation)"
}
