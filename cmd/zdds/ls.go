package main

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/zdds-go/zdds/cmd/zdds/internal/shown"
	"github.com/zdds-go/zdds/cmd/zdds/internal/survey"
	"github.com/zdds-go/zdds/internal/rosnames"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/ros2"
)

type lsCommand struct {
	Long bool `short:"l" help:"List each writer, reader, server and client, and the services that every node has."`
	JSON bool `help:"Print everything as one JSON object."`
	Wait span `placeholder:"TIME" help:"Listen for at least this long, as on a slow or lossy link."`
}

func (*lsCommand) Help() string {
	return "It returns once discovery settles. Only policies that differ from the usual are shown."
}

type listing struct {
	Domain       int                `json:"domain"`
	Participants []participantEntry `json:"participants"`
	Topics       []topicEntry       `json:"topics"`
	rosListing
}

type participantEntry struct {
	GUID     dds.GUID `json:"guid"`
	Vendor   string   `json:"vendor"`
	Name     string   `json:"name,omitempty"`
	Host     string   `json:"host,omitempty"`
	Program  string   `json:"program,omitempty"`
	PID      int      `json:"pid,omitempty"`
	Address  string   `json:"address"`
	UserData string   `json:"user_data,omitempty"`
	process  string
}

// A topicEntry is the endpoints that share both a topic's name and a type's.
type topicEntry struct {
	Name    string          `json:"name"`
	Type    string          `json:"type"`
	ROSName string          `json:"ros_name,omitempty"`
	ROSType string          `json:"ros_type,omitempty"`
	Writers []endpointEntry `json:"writers"`
	Readers []endpointEntry `json:"readers"`
}

type endpointEntry struct {
	GUID            dds.GUID       `json:"guid"`
	Participant     dds.GUID       `json:"participant"`
	Keyed           bool           `json:"keyed"`
	TypeInformation bool           `json:"type_information"`
	QoS             shown.Policies `json:"qos"`
}

func (c *lsCommand) Run(ctx context.Context, s *session) error {
	domain, err := s.survey()
	if err != nil {
		return err
	}
	if err := domain.Discovery.Wait(ctx, time.Duration(c.Wait)); err != nil {
		return err
	}
	l := listing{Domain: domain.Domain(), Participants: participantEntries(domain.Peers()), Topics: []topicEntry{}}
	topics := domain.Topics()
	for _, t := range topics {
		l.Topics = append(l.Topics, topicEntries(t)...)
	}
	graph := domain.ROSSnapshot(ctx, topics)
	l.rosListing = newROSListing(graph)
	if blind := domain.BlindSpot(); blind != "" {
		defer s.note("%s", blind)
	}
	if c.JSON {
		return printJSON(s.stdout, l)
	}
	var out page
	if len(l.Participants) > 0 {
		out.table(participantRows(l.Participants))
	}
	l.addNodes(&out)
	own := slices.DeleteFunc(l.Topics, func(t topicEntry) bool {
		return survey.CarriedBy(graph, t.Name) != "" || t.Name == rosnames.DiscoveryTopic && !c.Long
	})
	if len(own) > 0 {
		out.table(c.topicRows(own))
	}
	l.addInterfaces(&out, c.Long)
	return out.print(s.stdout)
}

func participantEntries(peers []dds.ParticipantInfo) []participantEntry {
	entries := []participantEntry{}
	for _, p := range peers {
		entry := participantEntry{p.GUID, p.VendorName, p.Name, p.Host, p.Program, p.ProcessID, "unreachable", string(p.UserData), shown.Process(p)}
		if p.Route.SharedMemory {
			entry.Address = "shared memory"
		} else if p.Route.Address.IsValid() {
			entry.Address = p.Route.Address.String()
		}
		entries = append(entries, entry)
	}
	return entries
}

func participantRows(participants []participantEntry) [][]string {
	rows := [][]string{{"PARTICIPANT", "VENDOR", "PROGRAM", "HOST", "ADDRESS"}}
	for _, p := range participants {
		rows = append(rows, []string{p.GUID.Prefix.String(), p.Vendor, p.process, cmp.Or(p.Host, "-"), p.Address})
	}
	return rows
}

func topicEntries(t survey.Topic) (entries []topicEntry) {
	entryOf := func(e dds.EndpointInfo, q shown.Policies) (*topicEntry, endpointEntry) {
		i := slices.IndexFunc(entries, func(entry topicEntry) bool { return entry.Type == e.TypeName })
		if i < 0 {
			entry := topicEntry{Name: t.Name, Type: e.TypeName, Writers: []endpointEntry{}, Readers: []endpointEntry{}}
			entry.ROSName, _ = ros2.ROSTopic(entry.Name)
			entry.ROSType, _ = ros2.ROSType(entry.Type)
			i, entries = len(entries), append(entries, entry)
		}
		return &entries[i], endpointEntry{e.GUID, e.GUID.Participant(), e.Keyed, e.HasTypeInformation, q}
	}
	for _, w := range t.Writers {
		entry, e := entryOf(w.EndpointInfo, shown.Offered(w.QoS))
		entry.Writers = append(entry.Writers, e)
	}
	for _, r := range t.Readers {
		entry, e := entryOf(r.EndpointInfo, shown.Requested(r.QoS))
		entry.Readers = append(entry.Readers, e)
	}
	return entries
}

func (c *lsCommand) topicRows(topics []topicEntry) [][]string {
	rows := [][]string{{"TOPIC", "TYPE", "WRITERS", "READERS", "QOS"}}
	for _, t := range topics {
		row := []string{shown.Topic(t.Name), shown.Type(t.Type), strconv.Itoa(len(t.Writers)), strconv.Itoa(len(t.Readers))}
		if !c.Long {
			rows = append(rows, append(row, t.summary()))
			continue
		}
		rows = append(rows, row)
		for _, w := range t.Writers {
			rows = append(rows, []string{"  writer", w.GUID.String(), "", "", w.QoS.Detail()})
		}
		for _, r := range t.Readers {
			rows = append(rows, []string{"  reader", r.GUID.String(), "", "", r.QoS.Detail()})
		}
	}
	return rows
}

// summary gives the QoS of a topic's endpoints once, or by role if they differ.
func (t *topicEntry) summary() string {
	distinct := func(endpoints []endpointEntry) string {
		var texts []string
		for _, e := range endpoints {
			texts = append(texts, e.QoS.Summary())
		}
		slices.Sort(texts)
		texts = slices.Compact(texts)
		if len(texts) > 2 {
			return "various (see --long)"
		}
		return strings.Join(texts, " or ")
	}
	writers, readers := distinct(t.Writers), distinct(t.Readers)
	if writers == "" || readers == "" || writers == readers {
		return cmp.Or(writers, readers)
	}
	return "writers: " + writers + "; readers: " + readers
}
