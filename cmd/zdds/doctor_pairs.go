package main

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/xtypes"
)

// A party is what decides, besides QoS, whom an endpoint matches.
type party struct {
	dds.EndpointInfo
	owner dds.ParticipantInfo
	model xtypes.Named // nil if it cannot be fetched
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
			p := &party{EndpointInfo: e}
			p.owner, _ = domain.LookupParticipant(e.GUID)
			if parties[e.GUID] = p; e.HasTypeInformation {
				fetching.Go(func() {
					remote, _ := domain.FetchEndpointType(ctx, e.GUID) // names decide then
					p.model = remote.Model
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
	const oneDefinition = "generate both from one definition"
	switch byModel := writer.comparesModels() && reader.comparesModels(); {
	case !byModel && writer.TypeName != reader.TypeName:
		return append(found, obstacle{
			fmt.Sprintf("the writer's type is %q and the reader's is %q", writer.TypeName, reader.TypeName), "use one type, or register both under one name",
		})
	case writer.Keyed != reader.Keyed:
		return append(found, obstacle{"one type has a key and the other has none", "mark the same members @key"})
	case hashesDiffer(offered.UserData, requested.UserData):
		return append(found, obstacle{
			fmt.Sprintf("their hashes of %q differ, so they match but samples are misread", shownType(writer.TypeName)), oneDefinition,
		})
	case requested.TypeConsistency.RequireTypeInformation && !writer.HasTypeInformation:
		return append(found, obstacle{
			"TypeConsistency: the reader requires type information, and the writer announces only its type's name",
			"let the writer announce its type, or clear the reader's RequireTypeInformation",
		})
	case writer.model == nil || reader.model == nil:
		return found
	}
	policy := requested.TypeConsistency
	err := xtypes.Assignable(reader.model, writer.model, xtypes.Consistency{
		DisallowCoercion: policy.DisallowCoercion, IgnoreMemberNames: policy.IgnoreMemberNames, PreventWidening: policy.PreventWidening,
		CheckSequenceBounds: policy.CheckSequenceBounds, CheckStringBounds: policy.CheckStringBounds,
		XCDR1: offered.Representation != qos.XCDR2, Int8AsChar: describesInt8AsChar(writer.owner) || describesInt8AsChar(reader.owner),
	})
	if err != nil {
		found = append(found, obstacle{fmt.Sprintf("the reader's type cannot be read from the writer's: %v", err), oneDefinition})
	}
	return found
}

// comparesModels is false for an endpoint that others match by its type's name.
func (p *party) comparesModels() bool { return p.model != nil && p.owner.Vendor != vendorFastDDS }

func partitionList(partitions []string) string {
	if len(partitions) == 0 {
		return "the default one"
	}
	return fmt.Sprintf("%q", partitions)
}
