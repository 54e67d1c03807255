package main

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/zdds-go/zdds/cmd/zdds/internal/doctor"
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

type diagnosis struct {
	Domain       int                `json:"domain"`
	Environment  []string           `json:"environment"`
	Network      dds.NetworkReport  `json:"network"`
	Multicast    string             `json:"multicast"`
	Participants []participantEntry `json:"participants"`
	doctor.Report
}

func (d *diagnosis) problem(subject, cause string, mends ...string) {
	d.Problem(subject, cause, mends...)
}

func (d *diagnosis) note(subject, cause string, mends ...string) {
	d.Note(subject, cause, mends...)
}

func (c *doctorCommand) Run(ctx context.Context, s *session) error {
	d := diagnosis{Environment: settings(), Report: doctor.Report{Findings: []doctor.Finding{}}}
	config, err := s.config()
	if err != nil {
		return err
	}
	domain, err := c.listen(ctx, s, config, &d)
	if err != nil {
		return err
	}
	peers := domain.peers()
	d.Domain, d.Participants = domain.Domain(), participantEntries(peers)
	heard := domain.allHeard()
	d.checkDomainChoice(&s.flags)
	d.checkHost(heard)
	if len(heard)+len(d.Network.Peers) == 0 {
		d.reportSolitude()
	}
	d.checkListedPeers(heard)
	d.CheckParticipants(peers, domain.participantProblems(), s.plugin != nil)
	d.checkExpiry(s.plugin)
	topics := domain.topics()
	graph, about := domain.rosSnapshot(ctx, topics), c.Topic
	d.CheckROS(peers, graph, forDoctor(topics), about)
	if parts := partsOf(graph, topics, about); len(parts) > 0 {
		topics, about = parts, ""
	} else if about != "" {
		t := lookUp(topics, c.Topic)
		if subject := "topic " + shownTopic(t.name); len(t.writers) == 0 {
			cause, _ := domain.absence(t, topics)
			d.problem(subject, cause)
		} else if len(t.readers) == 0 {
			d.problem(subject, fmt.Sprintf("it has %s but no reader", counted(len(t.writers), "writer")))
		}
		topics = []*topic{t}
	}
	d.checkOtherDomains(ctx, config, topics, about, len(heard) == 0)
	d.checkPairs(ctx, domain, topics)
	d.checkStalls(domain, topics)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if c.JSON {
		err = printJSON(s.stdout, d)
	} else {
		err = d.page().print(s.stdout)
	}
	if err == nil && d.problems() > 0 {
		return errProblems
	}
	return err
}

func (d *diagnosis) checkPairs(ctx context.Context, domain *survey, topics []*topic) {
	d.CheckPairs(ctx, domain.Participant, forDoctor(topics))
}

func (d *diagnosis) checkStalls(domain *survey, topics []*topic) {
	d.CheckStalls(domain.Participant, forDoctor(topics))
}

func forDoctor(topics []*topic) (all []doctor.Topic) {
	for _, t := range topics {
		all = append(all, doctor.Topic{Name: t.name, Writers: t.writers, Readers: t.readers})
	}
	return all
}

// listen describes the network, joins the domain, and waits for discovery and for the listed peers.
func (c *doctorCommand) listen(ctx context.Context, s *session, config dds.Config, d *diagnosis) (_ *survey, err error) {
	if config.Logger != nil {
		config.Logger = slog.New(slog.DiscardHandler) // the report says it all
	}
	d.Network, err = dds.DescribeNetwork(ctx, config)
	if err != nil {
		return nil, err
	}
	p, err := s.joinWith(config)
	if err != nil {
		return nil, err
	}
	domain, err := newSurvey(p)
	if err != nil {
		return nil, err
	}
	deadline := time.Now().Add(time.Duration(c.Wait))
	if err := domain.discovery.Wait(ctx, 0); err != nil {
		return nil, err
	}
	// A peer that does not hear us still announces itself, but only every several seconds.
	awaited := func() bool {
		return ctx.Err() == nil && time.Now().Before(deadline) && len(d.silentPeers(domain.allHeard())) > 0
	}
	if !awaited() {
		return domain, nil
	}
	s.note("waiting up to %v for a listed peer that is silent", time.Duration(c.Wait))
	for awaited() {
		domain.discovery.Next(ctx, time.Until(deadline))
	}
	return domain, domain.discovery.Wait(ctx, 0)
}

// settings returns the variables of the environment that bear on discovery.
func settings() []string {
	found := []string{}
	for _, name := range []string{
		"ZDDS_DOMAIN", "ZDDS_DISCOVERY", "ZDDS_INTERFACES", "ZDDS_PEERS", "ZDDS_PORT", "ZDDS_ADVERTISE", "ZDDS_SHM", "ZDDS_KEYS",
		"ROS_DOMAIN_ID", "ROS_LOCALHOST_ONLY", "ROS_AUTOMATIC_DISCOVERY_RANGE", "ROS_STATIC_PEERS", "RMW_IMPLEMENTATION",
		"ROS_SECURITY_ENABLE", "ROS_SECURITY_STRATEGY", "ROS_SECURITY_KEYSTORE", "ROS_SECURITY_ENCLAVE_OVERRIDE",
	} {
		if value := os.Getenv(name); value != "" {
			found = append(found, name+"="+value)
		}
	}
	return found
}

func (d *diagnosis) problems() int {
	return len(slices.DeleteFunc(slices.Clone(d.Findings), func(f doctor.Finding) bool { return !f.Problem }))
}

func (d *diagnosis) page() *page {
	out, n := new(page), &d.Network
	overview := [][]string{
		{"Domain", strconv.Itoa(d.Domain)},
		{"Discovery", n.Discovery.String()},
		{"Announced", joined(n.Announced)},
		{"Multicast", d.Multicast},
		{"Socket buffer", formatBytes(float64(n.SocketBuffer)) + " of " + formatBytes(float64(n.SocketBufferWanted)) + " wanted"},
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
		interfaces = append(interfaces, []string{i.Name, cmp.Or(joined(i.Addresses), "-"), strconv.Itoa(i.MTU), state})
	}
	out.table(interfaces)
	if len(d.Participants) > 0 {
		out.table(participantRows(d.Participants))
	}

	for _, f := range d.Findings {
		out.line("")
		out.line("%s: %s", map[bool]string{true: "PROBLEM", false: "Note"}[f.Problem], f.Subject)
		out.line("  cause: %s", f.Cause)
		for _, mend := range f.Mends {
			out.line("  mend:  %s", mend)
		}
	}
	out.line("")
	out.line("%s, %s, %s.", counted(len(d.Participants), "participant"), counted(d.Compatible, "compatible pair"), counted(d.problems(), "problem"))
	return out
}
