package main

import (
	"github.com/zdds-go/zdds/internal/vendors"
	"github.com/zdds-go/zdds/runtime/dds"
)

// implementationOf leaves out the product's version, which the public API does not give.
func implementationOf(p dds.ParticipantInfo) vendors.Implementation {
	return vendors.Implementation{Vendor: vendors.ID(p.Vendor), ProtocolMinor: p.Protocol.Minor}
}
