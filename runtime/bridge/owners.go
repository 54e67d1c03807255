package bridge

import (
	"context"
	"time"

	"github.com/zdds-go/zdds/runtime/dds"
)

// owner returns the participant of an endpoint, also just after it has left. A program that writes
// one command can be gone before the bridge has looked at its writer.
func (b *Bridge) owner(endpoint dds.GUID) (_ dds.ParticipantInfo, ok bool) {
	if present, ok := b.participant.LookupParticipant(endpoint); ok {
		return present, true
	}
	// The notice of a participant that has left holds its last value.
	known := b.participants.ReadInstance(endpoint.Participant().Bytes())
	if len(known) == 0 {
		return dds.ParticipantInfo{}, false
	}
	return known[0].Value, true
}

// forgetOwners takes the notices that are old.
func (b *Bridge) forgetOwners(ctx context.Context) {
	for sleep(ctx, departureTime) {
		for _, p := range b.participants.Read() {
			if !p.Info.Valid && time.Since(p.Info.ReceivedTime) > departureTime {
				_, _ = b.participants.TakeInstance(ctx, p.Info.Instance, &p.Value) // it fails only as the bridge closes
			}
		}
	}
}
