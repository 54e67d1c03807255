package qos

import "strconv"

// Policy identifies a policy by its QosPolicyId in DDS 1.4 and XTypes 1.3.
type Policy uint8

// The policies that can keep a writer and a reader from matching.
const (
	PolicyDurability         Policy = 2
	PolicyPresentation       Policy = 3
	PolicyDeadline           Policy = 4
	PolicyLatencyBudget      Policy = 5
	PolicyOwnership          Policy = 6
	PolicyLiveliness         Policy = 8
	PolicyPartition          Policy = 10
	PolicyReliability        Policy = 11
	PolicyDestinationOrder   Policy = 12
	PolicyDataRepresentation Policy = 23
	PolicyTypeConsistency    Policy = 24
)

var policyNames = [...]string{
	PolicyDurability:         "Durability",
	PolicyPresentation:       "Presentation",
	PolicyDeadline:           "Deadline",
	PolicyLatencyBudget:      "LatencyBudget",
	PolicyOwnership:          "Ownership",
	PolicyLiveliness:         "Liveliness",
	PolicyPartition:          "Partition",
	PolicyReliability:        "Reliability",
	PolicyDestinationOrder:   "DestinationOrder",
	PolicyDataRepresentation: "DataRepresentation",
	PolicyTypeConsistency:    "TypeConsistency",
}

func (p Policy) String() string {
	if int(p) < len(policyNames) && policyNames[p] != "" {
		return policyNames[p]
	}
	return strconv.Itoa(int(p))
}
