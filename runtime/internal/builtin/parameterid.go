package builtin

import "github.com/zdds-go/zdds/runtime/internal/wire"

// The standard parameters that are named in more than one place. The others have their ids in their tables.
const (
	pidMinSeparation   wire.ParameterID = 0x0004
	pidReliability     wire.ParameterID = 0x001a
	pidLiveliness      wire.ParameterID = 0x001b
	pidDeadline        wire.ParameterID = 0x0023
	pidLatencyBudget   wire.ParameterID = 0x0027
	pidLifespan        wire.ParameterID = 0x002b
	pidUserData        wire.ParameterID = 0x002c
	pidContentFilter   wire.ParameterID = 0x0035
	pidParticipantGUID wire.ParameterID = 0x0050
	pidEndpointGUID    wire.ParameterID = 0x005a
	pidDomainTag       wire.ParameterID = 0x4014
)

// Security's parameters pass through unread.
const (
	firstSecurityID wire.ParameterID = 0x1001
	lastSecurityID  wire.ParameterID = 0x1007
)

// All the vendor parameters of zdds. They are clear of the ranges that other vendors read from anybody.
const (
	pidMark                   wire.ParameterID = 0xa701
	pidSharedMemory           wire.ParameterID = 0xa702
	pidPrivateTypeInformation wire.ParameterID = 0xa703
	pidLayout                 wire.ParameterID = 0xa704
	pidDataMulticast          wire.ParameterID = 0xa705
	pidStalled                wire.ParameterID = 0xa706
	pidLease                  wire.ParameterID = 0xa707
	pidTypeFeatures           wire.ParameterID = 0xa708
	pidRepresentations        wire.ParameterID = 0xa709
	pidBestAvailable          wire.ParameterID = 0xa70a
	pidAnswerAtSource         wire.ParameterID = 0xa720
	pidRole                   wire.ParameterID = 0xa721
	pidPrivateFilter          wire.ParameterID = 0xa730 // as pidContentFilter, for a filter that only zdds may apply
	pidLineage                wire.ParameterID = 0xa740
)
