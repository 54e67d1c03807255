package dds

import (
	"fmt"
	"net/netip"
	"strconv"

	"github.com/zdds-go/zdds/runtime/internal/similar"
)

// surroundings are what may explain why endpoints find no others. One serves all of a participant's.
type surroundings struct {
	domain string
	topics *similar.Names
}

// surroundings describes the domain as it is now, or as it was when the participant closed.
func (p *Participant) surroundings() *surroundings {
	var peers, silent int
	var topics []string
	p.discovery.Inspect(func() {
		topics = p.discovery.View().Topics()
		for peer := range p.discovery.View().Participants() {
			if peer.Local {
				continue
			}
			peers++
			if !peer.Peer.Answered() {
				silent++
			}
		}
	})
	text := fmt.Sprintf("among %s in domain %d", counted(peers, "peer"), p.Domain())
	if tag := p.config.DomainTag; tag != "" {
		text += fmt.Sprintf(" with tag %q", tag)
	}
	text += fmt.Sprintf(" (interfaces: %s)", listed(p.interfaces(), ", "))
	if silent > 0 {
		text += fmt.Sprintf("; %s did not answer, which suggests a firewall", counted(silent, "peer"))
	}
	if refused := p.refusals(); len(refused) > 0 {
		text += fmt.Sprintf("; security keeps out %s, such as %v", counted(len(refused), "peer"), refused[0])
	}
	return &surroundings{text, similar.NewNames(topics)}
}

func (s *surroundings) describe(topic string) string {
	names := s.topics.Like(topic)
	if len(names) == 0 {
		return s.domain
	}
	for i, name := range names {
		names[i] = strconv.Quote(name)
	}
	return s.domain + "; similar topics: " + listed(names, ", ")
}

// interfaces names the announced addresses by their interfaces.
func (p *Participant) interfaces() (names []string) {
	all, _ := p.config.Network.Interfaces() // without them the addresses stand alone
	owners := make(map[netip.Addr]string)
	for _, i := range all {
		for _, prefix := range i.Addresses {
			owners[prefix.Addr()] = i.Name + " "
		}
	}
	for _, l := range p.engine.Conn.Addresses().DiscoveryUnicast {
		address := l.AddrPort().Addr()
		names = append(names, owners[address]+address.String())
	}
	return names
}
