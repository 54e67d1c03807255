package main

import (
	"github.com/zdds-go/zdds/internal/vendors"
	"github.com/zdds-go/zdds/runtime/dds"
)

func implementationOf(p dds.ParticipantInfo) vendors.Implementation {
	return vendors.Implementation{Vendor: vendors.ID(p.Vendor), ProtocolMinor: p.Protocol.Minor, Product: p.Release}
}
