package bridge

import (
	"context"
	"sync"

	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/qos"
)

// readers are the domain's, by topic, so that a new writer knows whom to wait for, and a service its type of request.
type readers struct {
	mu      sync.Mutex
	byTopic map[string]map[dds.GUID]dds.Subscription
}

func (all *readers) follow(ctx context.Context, p *dds.Participant) error {
	subscriptions, err := dds.NewSubscriptionReader(p)
	if err != nil {
		return err
	}
	for sample, err := range subscriptions.Samples(ctx) {
		if err != nil {
			return err
		}
		if r := &sample.Value; !r.Local {
			all.update(r, sample.Info.Valid)
		}
	}
	return nil
}

func (all *readers) update(r *dds.Subscription, present bool) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.byTopic[r.Topic] == nil {
		all.byTopic[r.Topic] = make(map[dds.GUID]dds.Subscription)
	}
	all.byTopic[r.Topic][r.GUID] = *r
	if !present {
		delete(all.byTopic[r.Topic], r.GUID)
	}
	if len(all.byTopic[r.Topic]) == 0 {
		delete(all.byTopic, r.Topic)
	}
}

// typeName returns that of a participant's reader of a topic, or "".
func (all *readers) typeName(topic string, participant dds.GUID) string {
	all.mu.Lock()
	defer all.mu.Unlock()
	for guid, r := range all.byTopic[topic] {
		if guid.Participant() == participant {
			return r.TypeName
		}
	}
	return ""
}

// expected counts the readers that a writer's WaitMatched should, and says whether one is best effort.
func (all *readers) expected(topic string, offer qos.Writer) (n int, bestEffort bool) {
	all.mu.Lock()
	defer all.mu.Unlock()
	for _, r := range all.byTopic[topic] {
		if r.QoS.Role != qos.Watcher && qos.SharePartition(offer.Partitions, r.QoS.Partitions) && len(qos.Mismatches(offer, r.QoS)) == 0 {
			n++
			bestEffort = bestEffort || r.QoS.Reliability == qos.BestEffort
		}
	}
	return n, bestEffort
}
