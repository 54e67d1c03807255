// Package software tells packages outside the runtime's core which implementation a participant runs.
// It stands apart from package vendors, which package dds imports.
package software

import (
	"github.com/zdds-go/zdds/internal/vendors"
	"github.com/zdds-go/zdds/runtime/dds"
)

// Of returns what a participant announces of its software.
func Of(p dds.ParticipantInfo) vendors.Implementation {
	return vendors.Implementation{Vendor: vendors.ID(p.Vendor), ProtocolMinor: p.Protocol.Minor, Product: p.Release}
}
