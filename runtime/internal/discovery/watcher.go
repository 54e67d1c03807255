package discovery

import (
	"slices"

	"github.com/zdds-go/zdds/runtime/qos"
)

// passesOver reports whether a mismatch is no news to a local endpoint, because the reader is a watcher.
// No one reader suits all writers, so whoever watches a topic has one for each kind. The watcher itself
// still hears of what a reader of another kind would not mend.
func passesOver(local, other *Endpoint, result MatchResult) bool {
	_, reader := writerFirst(local, other)
	if !reader.Subscription.QoS.Role.Watches() || result.State != IncompatibleQoS && result.State != InconsistentType {
		return false
	}
	ofKind := func(m qos.Mismatch) bool {
		return m.Policy == qos.PolicyDurability || m.Policy == qos.PolicyOwnership || m.Policy == qos.PolicyReliability || m.Policy == qos.PolicyLatencyBudget
	}
	return local != reader || slices.ContainsFunc(result.Policies, ofKind)
}
