package doctor

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/zdds-go/zdds/cmd/zdds/internal/shown"
	"github.com/zdds-go/zdds/cmd/zdds/internal/survey"
	"github.com/zdds-go/zdds/internal/rosnames"
	"github.com/zdds-go/zdds/internal/userdata"
	"github.com/zdds-go/zdds/internal/vendors"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/ros2"
)

// A rosCheck looks for the faults of a ROS system that DDS itself sees nothing wrong with.
type rosCheck struct {
	*Report
	graph        ros2.Snapshot
	topics       map[string]survey.Topic
	participants map[dds.GUID]dds.ParticipantInfo
	// only is the service or action to check, or empty for all.
	only string
}

// CheckROS reports the faults of a ROS system. Unless only is empty, it checks no other service or action than that.
func (d *Report) CheckROS(peers []dds.ParticipantInfo, graph ros2.Snapshot, topics []survey.Topic, only string) {
	if rmw := os.Getenv("RMW_IMPLEMENTATION"); strings.Contains(rmw, "zenoh") {
		d.problem("RMW_IMPLEMENTATION is "+rmw, "nodes that run with it do not speak DDS, so zdds cannot reach them",
			"run them with rmw_fastrtps_cpp or rmw_cyclonedds_cpp")
	}
	c := rosCheck{d, graph, map[string]survey.Topic{}, map[dds.GUID]dds.ParticipantInfo{}, only}
	for _, t := range topics {
		c.topics[t.Name] = t.WithoutWatchers()
	}
	for _, p := range peers {
		c.participants[p.GUID] = p
	}
	c.checkDistributions()
	c.checkNodeNames()
	for _, service := range graph.Services {
		c.checkInterface("service", service, service.Name)
	}
	for _, action := range graph.Actions {
		c.checkInterface("action", action, action.Name+rosnames.SendGoalSuffix, action.Name+rosnames.CancelGoalSuffix, action.Name+rosnames.GetResultSuffix)
	}
}

func (c *rosCheck) vendorOf(endpoint dds.GUID) dds.VendorID {
	return c.participants[endpoint.Participant()].Vendor
}

// owner names an endpoint's node, or else a node or the program of its participant.
func (c *rosCheck) owner(e ros2.Endpoint) string {
	for _, n := range c.graph.Nodes {
		if n.Participant == e.GUID.Participant() {
			return cmp.Or(e.Node, n.Name)
		}
	}
	return fmt.Sprintf("%v (%s)", e.GUID.Prefix, shown.Process(c.participants[e.GUID.Participant()]))
}

// checkDistributions goes by the readers of ros_discovery_info, which announce a type hash from Iron on.
func (c *rosCheck) checkDistributions() {
	var older, newer string
	for _, r := range c.topics[rosnames.DiscoveryTopic].Readers {
		switch {
		case c.vendorOf(r.GUID) == vendors.ZDDS: // it suits both
		case userdata.AnnouncedHash(r.QoS.UserData) == "":
			older = c.owner(ros2.Endpoint{GUID: r.GUID})
		default:
			newer = c.owner(ros2.Endpoint{GUID: r.GUID})
		}
	}
	if older != "" && newer != "" {
		c.problem(fmt.Sprintf("%s is of Humble or earlier, and %s of Iron or later", older, newer),
			"the older misreads the newer's list of nodes: on Fast DDS it can take gigabytes of memory, and on Cyclone DDS ros2 node list fails",
			"use one distribution", "or give each a ROS_DOMAIN_ID of its own")
	}
}

func (c *rosCheck) checkNodeNames() {
	nodes := c.graph.Nodes // in order of name
	for i := 1; i < len(nodes) && c.only == ""; i++ {
		if nodes[i].Name == nodes[i-1].Name && (i == 1 || nodes[i].Name != nodes[i-2].Name) {
			c.note("node "+nodes[i].Name, "several nodes have this name, so any of them may answer for its parameters",
				"rename all but one, with --ros-args -r __node:=NAME")
		}
	}
}

// checkInterface checks a service, or an action and the services that it is made of.
func (c *rosCheck) checkInterface(kind string, i ros2.Interface, services ...string) {
	if c.only != "" && rosnames.Full(c.only) != i.Name {
		return
	}
	subject := kind + " " + i.Name
	switch {
	case len(i.Providers) == 0 && c.only != "":
		c.problem(subject, fmt.Sprintf("it has %s but no server", shown.Counted(len(i.Users), "client")))
	case len(i.Providers) == 0:
		c.note(subject, fmt.Sprintf("%s has a client of it, and there is no server", c.owner(i.Users[0])))
	case len(i.Providers) > 1 && !rosnames.IsStandardService(i.Providers[0].Type):
		c.note(subject, fmt.Sprintf("%s and %s both serve it, and both act on each request of a ROS client", c.owner(i.Providers[0]), c.owner(i.Providers[1])),
			"stop one, or give it another name or namespace")
	}
	c.checkMiddlewares(subject, i)
	if slices.ContainsFunc(slices.Concat(i.Providers, i.Users), c.isOn(vendors.FastDDS)) {
		for _, service := range services {
			c.checkRequestReaders(subject, service)
		}
	}
}

func (c *rosCheck) isOn(vendor dds.VendorID) func(ros2.Endpoint) bool {
	return func(e ros2.Endpoint) bool { return c.vendorOf(e.GUID) == vendor }
}

func (c *rosCheck) checkMiddlewares(subject string, i ros2.Interface) {
	for _, pair := range [][2]dds.VendorID{{vendors.Cyclone, vendors.FastDDS}, {vendors.FastDDS, vendors.Cyclone}} {
		client, server := slices.IndexFunc(i.Users, c.isOn(pair[0])), slices.IndexFunc(i.Providers, c.isOn(pair[1]))
		if client >= 0 && server >= 0 {
			c.problem(fmt.Sprintf("%s: client %s cannot call server %s", subject, c.owner(i.Users[client]), c.owner(i.Providers[server])),
				fmt.Sprintf("the client is on %s and the server on %s, whose RMWs match but misread each other's requests and replies",
					c.participants[i.Users[client].GUID.Participant()].VendorName, c.participants[i.Providers[server].GUID.Participant()].VendorName),
				"give both the same RMW_IMPLEMENTATION")
		}
	}
}

// checkRequestReaders finds a participant that reads more requests than it has servers for.
func (c *rosCheck) checkRequestReaders(subject, service string) {
	servers := map[dds.GUID]int{}
	for _, w := range c.topics[rosnames.ReplyTopic(service)].Writers {
		servers[w.GUID.Participant()]++
	}
	for _, r := range c.topics[rosnames.RequestTopic(service)].Readers {
		servers[r.GUID.Participant()]--
		if servers[r.GUID.Participant()] < 0 {
			c.problem(fmt.Sprintf("%s: %s reads its requests and is no server", subject, c.owner(ros2.Endpoint{GUID: r.GUID})),
				"clients on Fast DDS then take it for unavailable", "stop that program, or keep it from reading "+rosnames.RequestTopic(service))
			return
		}
	}
}
