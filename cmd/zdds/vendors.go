package main

import "github.com/zdds-go/zdds/runtime/dds"

const (
	vendorFastDDS dds.VendorID = 0x010f
	vendorCyclone dds.VendorID = 0x0110
	vendorZDDS    dds.VendorID = 0x7a64
)

// describesInt8AsChar knows Cyclone DDS 0.10 by its version of RTPS.
func describesInt8AsChar(p dds.ParticipantInfo) bool {
	return p.Vendor == vendorCyclone && p.Protocol.Minor < 5
}
