package bridge

import (
	"maps"
	"sync"
	"time"

	"github.com/zdds-go/zdds/runtime/dds"
)

// owners finds the participant of an endpoint, also just after it has left. A program that writes
// one command can be gone before the bridge has looked at its writer.
type owners struct {
	participant *dds.Participant
	reader      *dds.Reader[dds.ParticipantInfo]

	mu       sync.Mutex
	departed map[dds.GUIDPrefix]departure
}

type departure struct {
	dds.ParticipantInfo
	at time.Time
}

func (o *owners) open(p *dds.Participant) (err error) {
	o.participant, o.departed = p, make(map[dds.GUIDPrefix]departure)
	o.reader, err = dds.NewParticipantReader(p)
	return err
}

func (o *owners) of(endpoint dds.GUID) (dds.ParticipantInfo, bool) {
	if owner, ok := o.participant.LookupParticipant(endpoint); ok {
		return owner, true
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	o.noteDepartures()
	d, ok := o.departed[endpoint.Prefix]
	return d.ParticipantInfo, ok
}

// forgetOld keeps the reader's queue and the record short.
func (o *owners) forgetOld() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.noteDepartures()
	maps.DeleteFunc(o.departed, func(_ dds.GUIDPrefix, d departure) bool { return time.Since(d.at) > departureTime })
}

func (o *owners) noteDepartures() {
	for {
		var p dds.ParticipantInfo
		info, ok := o.reader.TryTake(&p)
		if !ok {
			return
		}
		if !info.Valid {
			o.departed[p.GUID.Prefix] = departure{p, time.Now()}
		}
	}
}
