package main

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/zdds-go/zdds/internal/rosnames"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/ros2"
)

type rosListing struct {
	Nodes    []nodeEntry      `json:"nodes,omitempty"`
	Services []interfaceEntry `json:"services,omitempty"`
	Actions  []interfaceEntry `json:"actions,omitempty"`
}

type nodeEntry struct {
	Name        string   `json:"name"`
	Participant dds.GUID `json:"participant"`
}

// An interfaceEntry is the servers and clients that share both the name of a service or an action and a type's.
type interfaceEntry struct {
	Name    string       `json:"name"`
	Type    string       `json:"type"`
	Servers []ownerEntry `json:"servers"`
	Clients []ownerEntry `json:"clients"`
}

type ownerEntry struct {
	Node        string   `json:"node,omitempty"`
	Participant dds.GUID `json:"participant"`
}

func newROSListing(graph ros2.Snapshot) rosListing {
	l := rosListing{Services: interfaceEntries(graph.Services), Actions: interfaceEntries(graph.Actions)}
	for _, n := range graph.Nodes {
		l.Nodes = append(l.Nodes, nodeEntry(n))
	}
	return l
}

func interfaceEntries(interfaces []ros2.Interface) (entries []interfaceEntry) {
	for _, i := range interfaces {
		var types []string
		for _, e := range slices.Concat(i.Providers, i.Users) {
			types = append(types, e.Type)
		}
		slices.Sort(types)
		for _, typ := range slices.Compact(types) {
			entries = append(entries, interfaceEntry{i.Name, typ, owners(i.Providers, typ), owners(i.Users, typ)})
		}
	}
	return entries
}

func owners(endpoints []ros2.Endpoint, typ string) []ownerEntry {
	entries := []ownerEntry{}
	for _, e := range endpoints {
		if e.Type == typ {
			entries = append(entries, ownerEntry{e.Node, e.GUID.Participant()})
		}
	}
	return entries
}

func (l *rosListing) addNodes(out *page) {
	rows := [][]string{{"NODE", "PARTICIPANT"}}
	for _, n := range l.Nodes {
		rows = append(rows, []string{n.Name, n.Participant.Prefix.String()})
	}
	if len(l.Nodes) > 0 {
		out.table(rows)
	}
}

func (l *rosListing) addInterfaces(out *page, long bool) {
	services := l.Services
	if !long {
		services = slices.DeleteFunc(slices.Clone(services), func(s interfaceEntry) bool { return rosnames.IsStandardService(s.Type) })
	}
	addInterfaceTable(out, "SERVICE", services, long)
	addInterfaceTable(out, "ACTION", l.Actions, long)
}

func addInterfaceTable(out *page, kind string, entries []interfaceEntry, long bool) {
	rows := [][]string{{kind, "TYPE", "SERVERS", "CLIENTS"}}
	addOwners := func(role string, owners []ownerEntry) {
		for _, o := range owners {
			rows = append(rows, []string{"  " + role, cmp.Or(o.Node, o.Participant.Prefix.String())})
		}
	}
	for _, e := range entries {
		rows = append(rows, []string{e.Name, e.Type, strconv.Itoa(len(e.Servers)), strconv.Itoa(len(e.Clients))})
		if long {
			addOwners("server", e.Servers)
			addOwners("client", e.Clients)
		}
	}
	if len(entries) > 0 {
		out.table(rows)
	}
}
