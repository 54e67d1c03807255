package web

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/zdds-go/zdds/cmd/zdds/internal/shown"
	"github.com/zdds-go/zdds/runtime/dds"
)

// maxListedKeys bounds those in one reply. The page can narrow them by their text.
const maxListedKeys = 100

type topicReply struct {
	IDL       string           `json:"idl"`
	Endpoints []endpointDetail `json:"endpoints"`
}

type endpointDetail struct {
	GUID dds.GUID `json:"guid"`
	Type string   `json:"type"`
	QoS  string   `json:"qos"`
}

// inspect returns the topic's inspector, locked, or else answers that there are too many.
func (s *Server) inspect(w http.ResponseWriter, t *topicView) (_ *inspector, ok bool) {
	n, ok := s.inspected.renew(t.source.Name, func() *inspector {
		return &inspector{config: &s.config, name: t.source.Name, topic: t.source, instances: map[dds.Instance]*instance{}, plots: map[plotKey]*plot{}}
	})
	if !ok {
		http.Error(w, "Too many topics are open. Close some pages.", http.StatusTooManyRequests)
		return nil, false
	}
	n.mu.Lock()
	n.topic = t.source
	return n, true
}

func (s *Server) serveTopic(w http.ResponseWriter, _ *http.Request, t *topicView) {
	n, ok := s.inspect(w, t)
	if !ok {
		return
	}
	answer := topicReply{IDL: n.idl}
	n.mu.Unlock()
	for _, e := range t.source.Writers {
		answer.Endpoints = append(answer.Endpoints, endpointDetail{e.GUID, shown.Type(e.TypeName), shown.Offered(e.QoS).Detail()})
	}
	for _, e := range t.source.Readers {
		answer.Endpoints = append(answer.Endpoints, endpointDetail{e.GUID, shown.Type(e.TypeName), shown.Requested(e.QoS).Detail()})
	}
	reply(w, answer)
}

type valuesReply struct {
	Typed   bool   `json:"typed"`
	Trouble string `json:"trouble,omitempty"`
	Keyed   bool   `json:"keyed"`
	// Total counts the keys that are kept, and Matching those with the wanted text. Overflowed says that there are more.
	Total      int        `json:"total"`
	Matching   int        `json:"matching"`
	Overflowed bool       `json:"overflowed,omitempty"`
	Keys       []keyEntry `json:"keys"`

	// The rest is of the key that was asked for, or else of the first.
	Chosen *keyEntry  `json:"chosen,omitempty"`
	Fields []field    `json:"fields"`
	Image  bool       `json:"image,omitempty"`
	Plot   *plotReply `json:"plot,omitempty"`
}

type keyEntry struct {
	ID    string            `json:"id"`
	Key   string            `json:"key"`
	State dds.InstanceState `json:"state"`
	// Age is in seconds. Updated changes with each value.
	Age     float64 `json:"age"`
	Updated int64   `json:"updated"`
	Summary string  `json:"summary"`
}

func (s *Server) serveValues(w http.ResponseWriter, r *http.Request, t *topicView) {
	n, ok := s.inspect(w, t)
	if !ok {
		return
	}
	answer := n.values(r.FormValue("match"), r.FormValue("key"), r.FormValue("field"))
	n.mu.Unlock()
	reply(w, answer)
}

func (n *inspector) values(match, key, plotted string) valuesReply {
	listed := slices.DeleteFunc(slices.Collect(maps.Values(n.instances)), func(i *instance) bool {
		return !strings.Contains(strings.ToLower(i.key), strings.ToLower(match))
	})
	// Shorter keys come first, so that numbers are in order.
	slices.SortFunc(listed, func(a, b *instance) int {
		return cmp.Or(cmp.Compare(len(a.key), len(b.key)), cmp.Compare(a.key, b.key), slices.Compare(a.id[:], b.id[:]))
	})
	answer := valuesReply{
		Typed: n.idl != "", Trouble: n.trouble, Total: len(n.instances), Matching: len(listed), Keys: []keyEntry{}, Fields: []field{},
		Overflowed: n.full(),
	}
	for _, i := range listed[:min(len(listed), maxListedKeys)] {
		answer.Keys, answer.Keyed = append(answer.Keys, i.entry()), i.value.CDRType().Keyed
	}
	chosen := n.find(key)
	if chosen == nil && len(listed) > 0 {
		chosen = listed[0]
	}
	if chosen != nil {
		answer.Chosen, answer.Keyed = new(chosen.entry()), chosen.value.CDRType().Keyed
		answer.Fields, answer.Image = fieldsOf(&chosen.value, maxFields), isImage(&chosen.value)
		answer.Plot = n.plot(chosen, plotted)
	}
	return answer
}

func (n *inspector) find(key string) *instance {
	for id, i := range n.instances {
		if id.String() == key {
			return i
		}
	}
	return nil
}

func (i *instance) entry() keyEntry {
	const summarized = 12
	var parts []string
	for _, f := range fieldsOf(&i.value, summarized) {
		if !f.key {
			parts = append(parts, f.Path+" "+f.Text)
		}
	}
	return keyEntry{i.id.String(), i.key, i.state, time.Since(i.updated).Seconds(), i.updated.UnixMicro(), abridge(strings.Join(parts, ", "))}
}
