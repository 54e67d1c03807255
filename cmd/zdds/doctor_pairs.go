package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/xtypes"
	"github.com/zdds-go/zdds/xtypes/typematch"
)

// A party is what decides, besides QoS, whom an endpoint matches.
type party struct {
	dds.EndpointInfo
	owner     dds.ParticipantInfo
	model     xtypes.Named
	unfetched error // why there is no model
}

func (p *party) String() string {
	return fmt.Sprintf("%v (%s)", p.GUID, processOf(p.owner))
}

// fetchParties describes the endpoints of the topics that have both writers and readers.
func fetchParties(ctx context.Context, domain *survey, topics []*topic) map[dds.GUID]*party {
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	parties := make(map[dds.GUID]*party)
	var fetching sync.WaitGroup
	for _, t := range topics {
		if len(t.writers) == 0 || len(t.readers) == 0 {
			continue
		}
		for _, e := range t.endpoints() {
			p := &party{EndpointInfo: e, unfetched: typematch.ErrNameOnly}
			p.owner, _ = domain.LookupParticipant(e.GUID)
			if parties[e.GUID] = p; e.HasTypeInformation {
				fetching.Go(func() {
					remote, err := domain.FetchEndpointType(ctx, e.GUID)
					p.model, p.unfetched = remote.Model, err
				})
			}
		}
	}
	fetching.Wait()
	return parties
}

// An obstacle keeps a writer's samples from a reader.
type obstacle struct{ cause, mend string }

// checkPairs reports each obstacle once for a topic, with the first pair that it stands between.
func (d *diagnosis) checkPairs(ctx context.Context, domain *survey, topics []*topic) {
	parties := fetchParties(ctx, domain, topics)
	for _, t := range topics {
		found, pairs := make(map[obstacle]int), make(map[obstacle]int)
		for _, r := range t.readers {
			served := slices.ContainsFunc(t.writers, func(w dds.Publication) bool { return qos.SharePartition(w.QoS.Partitions, r.QoS.Partitions) })
			for _, w := range t.writers {
				writer, reader := parties[w.GUID], parties[r.GUID]
				between := obstacles(&w.QoS, &r.QoS, writer, reader)
				if len(between) == 0 {
					d.Compatible++
				}
				for _, o := range between {
					if pairs[o]++; pairs[o] == 1 {
						found[o] = len(d.Findings)
						d.note(fmt.Sprintf("topic %s: writer %v does not reach reader %v", shownTopic(t.name), writer, reader), o.cause, o.mend)
					}
					// Partitions are there to keep some apart, so that is a problem only for a reader left alone.
					if !served || qos.SharePartition(w.QoS.Partitions, r.QoS.Partitions) {
						d.Findings[found[o]].Problem = true
					}
				}
			}
		}
		for o, n := range pairs {
			if n > 1 {
				d.Findings[found[o]].Subject += ", and likewise " + counted(n-1, "more pair")
			}
		}
	}
}

func obstacles(offered *qos.Writer, requested *qos.Reader, writer, reader *party) (found []obstacle) {
	if !qos.SharePartition(offered.Partitions, requested.Partitions) {
		return []obstacle{{
			fmt.Sprintf("Partition: the writer is in %s and the reader in %s", partitionList(offered.Partitions), partitionList(requested.Partitions)),
			"give them one in common",
		}}
	}
	for _, m := range qos.Mismatches(*offered, *requested) {
		found = append(found, obstacle{fmt.Sprintf("%v: the writer offers %s and the reader requests %s", m.Policy, m.Offered, m.Requested), m.Mend})
	}
	return append(found, typeObstacles(offered, requested, writer, reader)...)
}

func typeObstacles(offered *qos.Writer, requested *qos.Reader, writer, reader *party) []obstacle {
	pair := typematch.Pair{
		Writer: writer.forMatching(), Reader: reader.forMatching(),
		Policy: typematch.Policy(requested.TypeConsistency), XCDR2: offered.Representation == qos.XCDR2,
		WideEnums: offered.Layout != qos.StandardLayout,
	}
	compared := cmp.Or(writer.unfetched, reader.unfetched)
	if compared == nil {
		compared = xtypes.Assignable(reader.model, writer.model, pair.Consistency())
	}
	const oneDefinition = "generate both from one definition"
	mismatch, differs := errors.AsType[*xtypes.Mismatch](compared)
	switch refusal := pair.Judge(func() error { return compared }); {
	case refusal != nil:
		return []obstacle{{refusal.Cause, refusal.Mend}}
	case hashesDiffer(offered.UserData, requested.UserData):
		return []obstacle{{fmt.Sprintf("their hashes of %q differ, so they match but samples are misread", shownType(writer.TypeName)), oneDefinition}}
	case differs:
		return []obstacle{{fmt.Sprintf("their type names match, but samples may be misread: %v", mismatch), oneDefinition}}
	}
	return nil
}

func (p *party) forMatching() typematch.Endpoint {
	e := typematch.Endpoint{
		TypeName: p.TypeName, Keyed: p.Keyed, ZDDS: p.owner.Vendor == vendorZDDS,
		MatchesByName: p.owner.Vendor == vendorFastDDS, Int8AsChar: describesInt8AsChar(p.owner),
	}
	if e.ZDDS && p.model != nil {
		e.Visibility = typematch.VisibilityOf(p.TypeName, p.model)
	} else if p.HasTypeInformation {
		e.Visibility = typematch.Public
	}
	return e
}

func partitionList(partitions []string) string {
	if len(partitions) == 0 {
		return "the default one"
	}
	return fmt.Sprintf("%q", partitions)
}
