package qosxml

import (
	"fmt"
	"slices"
	"strings"
)

// side says whether a QoS is wanted for a writer, a reader or both.
type side uint8

const (
	writerSide side = 1 << iota
	readerSide
	bothSides = writerSide | readerSide
)

func (s side) String() string {
	if s == writerSide {
		return "writer"
	}
	return "reader"
}

// kinds are those whose policies bear on an endpoint of the side.
func (s side) kinds() []kind {
	if s == writerSide {
		return []kind{topicKind, publisherKind, writerKind, participantKind, otherKind}
	}
	return []kind{topicKind, subscriberKind, readerKind, participantKind, otherKind}
}

func (n *node) serves(side side) bool {
	return n.kind == profileKind || slices.Contains(side.kinds(), n.kind)
}

// choose returns the profile that a caller means.
func (p *Profiles) choose(side side, name string) (*node, error) {
	if profile := builtin(name); profile != nil {
		return profile, nil
	}
	for _, profile := range p.named[name] {
		if profile.serves(side) {
			return profile, nil
		}
	}
	var all, fitting []*node
	for _, profile := range p.profiles {
		if !profile.serves(side) {
			continue
		}
		all = append(all, profile)
		isDefault, err := p.isDefault(profile)
		switch {
		case err != nil:
			return nil, err
		case name == "" && isDefault:
			fitting = []*node{profile} // the last one wins
		case name != "" && strings.HasSuffix(profile.name, "::"+name):
			fitting = append(fitting, profile)
		}
	}
	switch {
	case len(fitting) == 1:
		return fitting[0], nil
	case len(fitting) > 1:
		return nil, fmt.Errorf("several libraries have a profile %q; choose among %s", name, list(fitting))
	case len(all) == 0:
		return nil, fmt.Errorf("there is no profile for a %v", side)
	case name != "":
		return nil, fmt.Errorf("there is no profile %q for a %v; choose among %s", name, side, list(all))
	case len(all) > 1:
		return nil, fmt.Errorf("no profile is the default for a %v; choose among %s", side, list(all))
	}
	return all[0], nil
}

func (p *Profiles) isDefault(profile *node) (bool, error) {
	attribute := "is_default_qos"
	if profile.file.fastDDS {
		attribute = "is_default_profile"
	}
	text, err := p.attr(profile.place, attribute)
	if text == "" {
		return false, err
	}
	set, known := booleans[word(text)]
	if !known {
		return false, profile.errorf("%s is %q, not true or false", attribute, text)
	}
	return set, nil
}

func list(profiles []*node) string {
	const most = 20
	var names []string
	for _, profile := range profiles[:min(len(profiles), most)] {
		names = append(names, profile.name)
	}
	if len(profiles) > most {
		return fmt.Sprintf("%q and %d more", names, len(profiles)-most)
	}
	return fmt.Sprintf("%q", names)
}
