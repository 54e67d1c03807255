package doctor

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net/netip"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/zdds-go/zdds/cmd/zdds/internal/shown"
	"github.com/zdds-go/zdds/cmd/zdds/internal/survey"
	"github.com/zdds-go/zdds/runtime/dds"
)

// maxOtherDomains bounds the participants that doctor opens at once.
const maxOtherDomains = 32

const oneDomain = "give both programs one domain: Config.Domain or ZDDS_DOMAIN for zdds, ROS_DOMAIN_ID for ROS 2, and --domain for this tool"

// checkDomainChoice says when the tool has followed ROS into a domain that other programs would not join.
func (d *Diagnosis) checkDomainChoice() {
	if d.Domain == 0 || strings.TrimSpace(os.Getenv("ZDDS_DOMAIN")) != "" {
		return
	}
	d.note(fmt.Sprint("domain ", d.Domain),
		"ROS_DOMAIN_ID chose it, but a program that calls dds.NewParticipant does not read that variable, and joins domain 0",
		fmt.Sprintf("to bring such a program here, set ZDDS_DOMAIN=%d, or have it call ros2.NewParticipant", d.Domain),
		"to see what it sees, run zdds doctor --domain 0")
}

// An otherDomain is what was heard in one of the host's other domains.
type otherDomain struct {
	number, participants int
	topics               []survey.Topic
}

// checkOtherDomains looks there for what some topics lack, or for anybody at all if alone is set.
func (d *Diagnosis) checkOtherDomains(ctx context.Context, config dds.Config, topics []survey.Topic, asked string, alone bool) {
	lacking := slices.DeleteFunc(slices.Clone(topics), func(t survey.Topic) bool { return len(t.Writers) > 0 && len(t.Readers) > 0 })
	if len(lacking) == 0 && !alone {
		return
	}
	for _, other := range d.surveyOtherDomains(ctx, config) {
		if alone && other.participants > 0 {
			d.note(fmt.Sprint("domain ", other.number), "it is in use on this host, and has "+shown.Counted(other.participants, "participant"),
				fmt.Sprint("to look there, run zdds doctor --domain ", other.number))
		}
		for _, t := range lacking {
			there := survey.LookUp(other.topics, cmp.Or(asked, t.Name))
			if found := counterparts(t, there); found != "" {
				d.note("topic "+shown.Topic(there.Name), fmt.Sprintf("it has %s in domain %d, and this is domain %d", found, other.number, d.Domain), oneDomain)
			}
		}
	}
}

// counterparts describes the endpoints that a topic has there and lacks here, or is empty.
func counterparts(here, there survey.Topic) string {
	var found []string
	if len(here.Writers) == 0 && len(there.Writers) > 0 {
		found = append(found, shown.Counted(len(there.Writers), "writer"))
	}
	if len(here.Readers) == 0 && len(there.Readers) > 0 {
		found = append(found, shown.Counted(len(there.Readers), "reader"))
	}
	return strings.Join(found, " and ")
}

func (d *Diagnosis) surveyOtherDomains(ctx context.Context, config dds.Config) []otherDomain {
	numbers := slices.Clone(d.Network.Domains)
	if numbers == nil {
		numbers = []int{0}
	}
	numbers = slices.DeleteFunc(numbers, func(n int) bool { return n == d.Domain })
	// The listed peers, the port and its forwarding are those of the domain that is being checked.
	config.Peers, config.Port, config.Advertise = []string{}, dds.AnyPort, []netip.Addr{}
	config.Logger = slog.New(slog.DiscardHandler)
	if d.Network.Discovery == dds.DiscoverPeers {
		config.Discovery = dds.DiscoverLocalhost
	}
	others := make([]otherDomain, min(len(numbers), maxOtherDomains))
	var surveying sync.WaitGroup
	for i := range others {
		surveying.Go(func() { others[i] = surveyDomain(ctx, config, numbers[i]) })
	}
	surveying.Wait()
	return others
}

// surveyDomain finds nothing in a domain that cannot be joined, as when the keys do not allow it.
func surveyDomain(ctx context.Context, config dds.Config, number int) otherDomain {
	config.Domain = cmp.Or(number, dds.DomainZero)
	p, err := dds.NewParticipant(config)
	if err != nil {
		return otherDomain{}
	}
	defer p.Close()
	domain, err := survey.New(p)
	if err != nil || domain.Discovery.Wait(ctx, 0) != nil {
		return otherDomain{}
	}
	return otherDomain{number, len(domain.AllHeard()), domain.Topics()}
}
