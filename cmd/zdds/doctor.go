package main

import (
	"cmp"
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/zdds-go/zdds/cmd/zdds/internal/doctor"
	"github.com/zdds-go/zdds/cmd/zdds/internal/shown"
	"github.com/zdds-go/zdds/runtime/dds"
)

type doctorCommand struct {
	Topic string `arg:"" optional:"" help:"Check only this topic, which must have a writer and a reader, or this ROS service or action."`
	JSON  bool   `help:"Print the report as one JSON object."`
	Wait  span   `default:"10s" placeholder:"TIME" help:"Wait so long for a listed peer that is silent (${default})."`
}

func (*doctorCommand) Help() string {
	return `It checks the interfaces, multicast, socket buffers, each of --peers, each participant that it hears, each writer and reader that share a topic, whether a zdds reader holds its writers back, and whether ROS nodes can work together. If a topic lacks a writer or a reader, it looks in this host's other domains. Run it with the flags and the environment of the program that is in trouble. It exits with status 4 if it finds a problem.`
}

// diagnosis is the report in the order of its JSON.
type diagnosis struct {
	Domain       int                `json:"domain"`
	Environment  []string           `json:"environment"`
	Network      dds.NetworkReport  `json:"network"`
	Multicast    string             `json:"multicast"`
	Participants []participantEntry `json:"participants"`
	doctor.Report
}

func (c *doctorCommand) Run(ctx context.Context, s *session) error {
	config, err := s.quietConfig()
	if err != nil {
		return err
	}
	found, err := doctor.Diagnose(ctx, &doctor.Options{
		Config: config, Join: s.surveyWith, DomainGiven: s.flags.Domain != nil, Topic: c.Topic, Wait: time.Duration(c.Wait), Note: s.note,
	})
	if err != nil {
		return err
	}
	d := diagnosis{found.Domain, found.Environment, found.Network, found.Multicast, participantEntries(found.Peers), found.Report}
	if c.JSON {
		err = printJSON(s.stdout, d)
	} else {
		err = d.page().print(s.stdout)
	}
	if err == nil && d.Problems() > 0 {
		return errProblems
	}
	return err
}

func (d *diagnosis) page() *page {
	out, n := new(page), &d.Network
	overview := [][]string{
		{"Domain", strconv.Itoa(d.Domain)},
		{"Discovery", n.Discovery.String()},
		{"Announced", shown.Joined(n.Announced)},
		{"Multicast", d.Multicast},
		{"Socket buffer", shown.Bytes(float64(n.SocketBuffer)) + " of " + shown.Bytes(float64(n.SocketBufferWanted)) + " wanted"},
	}
	if len(d.Environment) > 0 {
		overview = append(overview, []string{"Environment", strings.Join(d.Environment, " ")})
	}
	out.table(overview)

	interfaces := [][]string{{"INTERFACE", "ADDRESSES", "MTU", "STATE"}}
	for _, i := range n.Interfaces {
		state := "used, and hears its own multicast"
		if i.Unused != "" {
			state = "not used: " + i.Unused
		} else if i.NoMulticast != "" {
			state = "used without multicast: " + i.NoMulticast
		}
		interfaces = append(interfaces, []string{i.Name, cmp.Or(shown.Joined(i.Addresses), "-"), strconv.Itoa(i.MTU), state})
	}
	out.table(interfaces)
	if len(d.Participants) > 0 {
		out.table(participantRows(d.Participants))
	}

	for _, f := range d.Findings {
		label := "Note"
		if f.Problem {
			label = "PROBLEM"
		}
		out.line("")
		out.line("%s: %s", label, f.Subject)
		out.line("  cause: %s", f.Cause)
		for _, mend := range f.Mends {
			out.line("  mend:  %s", mend)
		}
	}
	out.line("")
	out.line("%s, %s, %s.", shown.Counted(len(d.Participants), "participant"), shown.Counted(d.Compatible, "compatible pair"), shown.Counted(d.Problems(), "problem"))
	return out
}
