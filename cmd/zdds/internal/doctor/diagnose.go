package doctor

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/zdds-go/zdds/cmd/zdds/internal/shown"
	"github.com/zdds-go/zdds/cmd/zdds/internal/survey"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/security"
)

// Options say what [Diagnose] checks.
type Options struct {
	Config dds.Config
	// Join joins the domain. The caller leaves it.
	Join func(dds.Config) (*survey.Survey, error)
	// DomainGiven says that a flag chose the domain, and not the environment.
	DomainGiven bool
	// Topic is the one topic, ROS service or action to check, or empty for all.
	Topic string
	// Wait is how long to wait for a listed peer that is silent.
	Wait time.Duration
	Note shown.Note
}

// A Diagnosis describes a host and a domain, and what is wrong with them.
type Diagnosis struct {
	Domain int
	// Environment has the variables that bear on discovery and are set, as NAME=VALUE.
	Environment []string
	Network     dds.NetworkReport
	// Multicast says whether it works.
	Multicast string
	Peers     []dds.ParticipantInfo
	Report
}

// Diagnose runs every check.
func Diagnose(ctx context.Context, o *Options) (*Diagnosis, error) {
	d := &Diagnosis{Environment: settings(), Report: Report{Findings: []Finding{}}}
	domain, err := d.listen(ctx, o)
	if err != nil {
		return nil, err
	}
	d.Domain, d.Peers = domain.Domain(), domain.Peers()
	heard := domain.AllHeard()
	plugin, _ := o.Config.Security.(*security.Plugin)
	if !o.DomainGiven {
		d.checkDomainChoice()
	}
	d.checkHost(heard)
	if len(heard)+len(d.Network.Peers) == 0 {
		d.reportNobodyHeard()
	}
	d.checkListedPeers(heard)
	d.CheckParticipants(d.Peers, domain.ParticipantProblems(), plugin != nil)
	d.checkExpiry(plugin)
	topics := domain.Topics()
	graph, about := domain.ROSSnapshot(ctx, topics), o.Topic
	d.CheckROS(d.Peers, graph, topics, about)
	if parts := survey.PartsOf(graph, topics, about); len(parts) > 0 {
		topics, about = parts, ""
	} else if about != "" {
		t := survey.LookUp(topics, about)
		d.checkBothEnds(domain, t, topics)
		topics = []survey.Topic{t}
	}
	d.checkOtherDomains(ctx, o.Config, topics, about, len(heard) == 0)
	d.CheckPairs(ctx, domain.Participant, topics)
	d.CheckStalls(domain.Participant, topics)
	return d, ctx.Err()
}

// listen describes the network, joins the domain, and waits for discovery and for the listed peers.
func (d *Diagnosis) listen(ctx context.Context, o *Options) (_ *survey.Survey, err error) {
	d.Network, err = dds.DescribeNetwork(ctx, o.Config)
	if err != nil {
		return nil, err
	}
	domain, err := o.Join(o.Config)
	if err != nil {
		return nil, err
	}
	deadline := time.Now().Add(o.Wait)
	if err := domain.Discovery.Wait(ctx, 0); err != nil {
		return nil, err
	}
	// A peer that does not hear us still announces itself, but only every several seconds.
	awaited := func() bool {
		return ctx.Err() == nil && time.Now().Before(deadline) && len(d.silentPeers(domain.AllHeard())) > 0
	}
	if !awaited() {
		return domain, nil
	}
	o.Note("waiting up to %v for a listed peer that is silent", o.Wait)
	for awaited() {
		domain.Discovery.Next(ctx, time.Until(deadline))
	}
	return domain, domain.Discovery.Wait(ctx, 0)
}

// checkBothEnds requires a writer and a reader of the topic that the user asks about.
func (d *Diagnosis) checkBothEnds(domain *survey.Survey, t survey.Topic, all []survey.Topic) {
	subject := "topic " + shown.Topic(t.Name)
	if len(t.Writers) == 0 {
		cause, _ := domain.Absence(t, all)
		d.problem(subject, cause)
	} else if len(t.Readers) == 0 {
		d.problem(subject, fmt.Sprintf("it has %s but no reader", shown.Counted(len(t.Writers), "writer")))
	}
}

// checkExpiry notes the files of the tool's own folder that need renewing.
func (d *Diagnosis) checkExpiry(plugin *security.Plugin) {
	for _, e := range plugin.Expiring() {
		d.note(e.File, fmt.Sprintf("it expires on %s, in %s", e.Time.UTC().Format(time.RFC3339), shown.TimeLeft(e.Time)),
			"for a certificate or permissions, run zdds keys renew DIR NAME and copy the folder here; a CA or a revocation list needs replacing")
	}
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
