package record

import (
	"cmp"
	"maps"
	"slices"

	"github.com/zdds-go/zdds/runtime/dds"
)

// A durableHistory gathers what durable writers hold when a replay starts in the middle.
type durableHistory struct {
	held  map[*Channel]map[dds.Instance][]heldSample
	count int
}

type heldSample struct {
	*Sample
	order int
}

func (h *durableHistory) add(s *Sample, instance dds.Instance, depth int) {
	if h.held == nil {
		h.held = map[*Channel]map[dds.Instance][]heldSample{}
	}
	if h.held[s.Channel] == nil || s.event == eventGone {
		h.held[s.Channel] = map[dds.Instance][]heldSample{}
	}
	instances := h.held[s.Channel]
	if s.Kind != dds.KindWrite && (instance != dds.Instance{} || depth < maxDepth) {
		delete(instances, instance)
		return
	}
	kept := *s
	kept.Payload = slices.Clone(s.Payload)
	h.count++
	samples := append(instances[instance], heldSample{&kept, h.count})
	instances[instance] = samples[max(len(samples)-depth, 0):]
}

// samples returns them in their order.
func (h *durableHistory) samples() (samples []*Sample) {
	var all []heldSample
	for _, instances := range h.held {
		all = append(all, slices.Concat(slices.Collect(maps.Values(instances))...)...)
	}
	slices.SortFunc(all, func(a, b heldSample) int { return cmp.Compare(a.order, b.order) })
	for _, s := range all {
		samples = append(samples, s.Sample)
	}
	return samples
}
