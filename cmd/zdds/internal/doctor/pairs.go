package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/zdds-go/zdds/cmd/zdds/internal/shown"
	"github.com/zdds-go/zdds/cmd/zdds/internal/survey"
	"github.com/zdds-go/zdds/internal/matching"
	"github.com/zdds-go/zdds/internal/partition"
	"github.com/zdds-go/zdds/internal/rostype"
	"github.com/zdds-go/zdds/internal/software"
	"github.com/zdds-go/zdds/internal/vendors"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/xtypes"
	"github.com/zdds-go/zdds/xtypes/typematch"
)

// An endpoint holds what decides, besides QoS, whom a writer or a reader matches.
type endpoint struct {
	dds.EndpointInfo
	owner     dds.ParticipantInfo
	model     xtypes.Named
	unfetched error // why there is no model
}

func (p *endpoint) String() string {
	return fmt.Sprintf("%v (%s)", p.GUID, shown.Process(p.owner))
}

// fetchEndpoints describes the endpoints of the topics that have both writers and readers.
func fetchEndpoints(ctx context.Context, domain *dds.Participant, topics []survey.Topic) map[dds.GUID]*endpoint {
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	endpoints := make(map[dds.GUID]*endpoint)
	var fetching sync.WaitGroup
	for _, t := range topics {
		if len(t.Writers) == 0 || len(t.Readers) == 0 {
			continue
		}
		for _, e := range t.Endpoints() {
			p := &endpoint{EndpointInfo: e, unfetched: typematch.ErrNameOnly}
			p.owner, _ = domain.LookupParticipant(e.GUID)
			endpoints[e.GUID] = p
			if e.HasTypeInformation {
				fetching.Go(func() {
					remote, err := domain.FetchEndpointType(ctx, e.GUID)
					p.model, p.unfetched = remote.Model, err
				})
			}
		}
	}
	fetching.Wait()
	return endpoints
}

// A conflictingPair is a writer whose samples do not reach a reader.
type conflictingPair struct {
	matching.Conflict
	writer, reader *endpoint
	// meant says that they are in different partitions, and that the reader has other writers.
	meant bool
}

// CheckPairs reports the writers whose samples do not reach a reader of their topic. It fetches their types.
func (d *Report) CheckPairs(ctx context.Context, domain *dds.Participant, topics []survey.Topic) {
	endpoints := fetchEndpoints(ctx, domain, topics)
	for _, t := range topics {
		t = t.WithoutWatchers()
		if len(t.Writers) != 0 && len(t.Readers) != 0 {
			d.reportConflicts(t, d.findConflicts(t, endpoints))
		}
	}
}

// findConflicts checks the pairs that share a partition. Partitions are there to keep the rest
// apart, so it takes one of those only for an endpoint that is left alone.
func (d *Report) findConflicts(t survey.Topic, endpoints map[dds.GUID]*endpoint) (found []conflictingPair) {
	var writers partition.Index[int]
	for i, w := range t.Writers {
		writers.Add(w.QoS.Partitions, i)
	}
	apart := func(w *dds.Publication, r *dds.Subscription, meant bool) {
		found = append(found, conflictingPair{matching.PartitionConflict(w.QoS.Partitions, r.QoS.Partitions), endpoints[w.GUID], endpoints[r.GUID], meant})
	}
	paired := make(map[int]bool) // of the writers
	for _, r := range t.Readers {
		sharing := writers.Sharing(r.QoS.Partitions)
		if len(sharing) == 0 {
			apart(&t.Writers[0], &r, false)
			paired[0] = true
		}
		for _, i := range slices.Sorted(maps.Keys(sharing)) {
			paired[i] = true
			writer, reader := endpoints[t.Writers[i].GUID], endpoints[r.GUID]
			offered := matching.Offer(t.Writers[i].QoS, t.Writers[i].Representations, software.Of(reader.owner), &r.QoS)
			between := conflicts(&offered, &r.QoS, writer, reader)
			if len(between) == 0 {
				d.Compatible++
			}
			for _, c := range between {
				found = append(found, conflictingPair{c, writer, reader, false})
			}
		}
	}
	for i := range t.Writers {
		if !paired[i] {
			apart(&t.Writers[i], &t.Readers[0], true)
		}
	}
	return found
}

// reportConflicts reports each conflict once for a topic, with the first pair that has it.
func (d *Report) reportConflicts(t survey.Topic, pairs []conflictingPair) {
	at, count := make(map[matching.Conflict]int), make(map[matching.Conflict]int)
	for _, p := range pairs {
		if count[p.Conflict] == 0 {
			at[p.Conflict] = len(d.Findings)
			d.note(fmt.Sprintf("topic %s: writer %v does not reach reader %v", shown.Topic(t.Name), p.writer, p.reader), p.Cause, p.Mend)
		}
		count[p.Conflict]++
		f := &d.Findings[at[p.Conflict]]
		f.Problem = f.Problem || !p.meant
		f.Topic, f.Endpoints = t.Name, append(f.Endpoints, p.writer.GUID, p.reader.GUID)
	}
	for c, n := range count {
		if n > 1 {
			d.Findings[at[c]].Subject += ", and likewise " + shown.Counted(n-1, "more pair")
		}
	}
}

// conflicts lists all that is wrong with a pair that shares a partition.
func conflicts(offered *qos.Writer, requested *qos.Reader, writer, reader *endpoint) (found []matching.Conflict) {
	for _, m := range qos.Mismatches(*offered, *requested) {
		found = append(found, matching.Conflict{Cause: m.Cause(), Mend: m.Mend})
	}
	if c := typeConflict(offered, requested, writer, reader); c != nil {
		found = append(found, *c)
	}
	return found
}

// typeConflict also finds the types that match by their names, and yet differ.
func typeConflict(offered *qos.Writer, requested *qos.Reader, writer, reader *endpoint) *matching.Conflict {
	w := matching.Writer{Endpoint: writer.forMatching(), QoS: *offered}
	r := matching.Reader{Endpoint: reader.forMatching(), QoS: requested}
	compared := cmp.Or(writer.unfetched, reader.unfetched)
	if compared == nil {
		compared = xtypes.Assignable(reader.model, writer.model, matching.Consistency(w, r))
	}
	if c := matching.TypeConflict(w, r, func(xtypes.Consistency) error { return compared }); c != nil {
		return c
	}
	const oneDefinition = "generate both from one definition"
	if rostype.HashesDiffer(offered.UserData, requested.UserData) {
		cause := fmt.Sprintf("their hashes of %q differ, so they match but samples are misread", shown.Type(writer.TypeName))
		return &matching.Conflict{Cause: cause, Mend: oneDefinition}
	}
	if mismatch, differs := errors.AsType[*xtypes.Mismatch](compared); differs {
		return &matching.Conflict{Cause: fmt.Sprintf("their type names match, but samples may be misread: %v", mismatch), Mend: oneDefinition}
	}
	return nil
}

func (p *endpoint) forMatching() matching.Endpoint {
	e := matching.Endpoint{TypeName: p.TypeName, Keyed: p.Keyed, Implementation: software.Of(p.owner)}
	if p.owner.Vendor == vendors.ZDDS && p.model != nil {
		e.Visibility, e.Features = typematch.VisibilityOf(p.TypeName, p.model), vendors.FeaturesOf(p.model)
	} else if p.HasTypeInformation {
		e.Visibility = typematch.Public
	}
	return e
}

// CheckStalls reports the readers that announce that they stay full.
func (d *Report) CheckStalls(domain *dds.Participant, topics []survey.Topic) {
	for _, t := range topics {
		for _, r := range t.Readers {
			if !r.Stalled {
				continue
			}
			reader := &endpoint{EndpointInfo: r.EndpointInfo}
			reader.owner, _ = domain.LookupParticipant(r.GUID)
			d.problem(fmt.Sprintf("topic %s: reader %v is stalled", shown.Topic(t.Name), reader),
				"its history stays full, so it holds back its writers, and with them their other readers",
				"make its program take its samples", "or give it a keep-last history")
			f := &d.Findings[len(d.Findings)-1]
			f.Topic, f.Endpoints = t.Name, []dds.GUID{r.GUID}
		}
	}
}
