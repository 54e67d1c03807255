package qosxml

import (
	"errors"
	"strings"

	"github.com/zdds-go/zdds/internal/xmltree"
)

// kind is the kind of entity that some policies are for.
type kind uint8

const (
	profileKind kind = iota // a profile, which holds the others
	writerKind
	readerKind
	publisherKind
	subscriberKind
	topicKind
	participantKind
	// otherKind is for what is misspelt.
	otherKind
)

var kinds = map[string]kind{
	"datawriterqos": writerKind, "writerqos": writerKind, "datareaderqos": readerKind, "readerqos": readerKind,
	"publisherqos": publisherKind, "subscriberqos": subscriberKind, "topicqos": topicKind,
	"participantqos": participantKind, "domainparticipantqos": participantKind,
	"participantfactoryqos": participantKind, "domainparticipantfactoryqos": participantKind,
}

// node is a profile, or the QoS of one kind of entity.
type node struct {
	place
	kind kind
	// name is in full, and empty if it has none. scope is the full name of what holds it.
	name, scope string
	// members are a profile's QoS.
	members []*node
}

func parse(files []*file) (*Profiles, error) {
	p := &Profiles{named: map[string][]*node{}, variables: map[string]string{}}
	for _, f := range files {
		if err := f.parse(); err != nil {
			return nil, err
		}
		if err := p.addFile(place{f.root, f}); err != nil {
			return nil, err
		}
	}
	return p, nil
}

func (p *Profiles) addFile(root place) error {
	for _, variables := range root.children("configuration_variables") {
		p.addVariables(variables)
	}
	sections := root.children("qos_library", "qos_profile", "profiles")
	if root.Is("qos_library", "qos_profile", "profiles") {
		sections = []place{root}
	}
	if len(sections) == 0 {
		return root.errorf("<%s> holds no QoS profiles: it has no <qos_library> or <profiles>", root.Name)
	}
	var errs []error
	for _, section := range sections {
		switch {
		case section.Is("profiles"):
			errs = append(errs, p.addFastDDS(section))
		case section.Is("qos_profile"):
			errs = append(errs, p.addProfile(section, ""))
		default:
			errs = append(errs, p.addLibrary(section))
		}
	}
	return errors.Join(errs...)
}

func (p *Profiles) addVariables(list place) {
	for _, child := range list.children() {
		names, values := child.children("name"), child.children("value")
		if child.Is("value") {
			p.addVariables(child)
		} else if len(names) > 0 && len(values) > 0 {
			p.variables[names[0].Text] = values[0].Text
		}
	}
}

func (p *Profiles) addLibrary(library place) error {
	name, err := p.attr(library, "name")
	if err != nil {
		return err
	}
	for _, child := range library.children() {
		if err := p.addProfile(child, name); err != nil {
			return err
		}
	}
	return nil
}

// addProfile adds a profile, or a QoS that stands alone and so is one.
func (p *Profiles) addProfile(at place, library string) error {
	kind, known := kinds[xmltree.Fold(at.Name)]
	if !known && !at.Is("qos_profile") {
		return at.errorf("<%s> is not a <qos_profile>, nor a QoS such as <datawriter_qos>", at.Name)
	}
	profile := &node{place: at, kind: kind, scope: library}
	if err := p.addName(profile, "name"); err != nil {
		return err
	}
	if profile.name == "" {
		return at.errorf("<%s> has no name", at.Name)
	}
	p.profiles = append(p.profiles, profile)
	if known {
		return nil
	}
	for _, child := range at.children() {
		if child.Is("base_name") {
			continue
		}
		member := &node{place: child, kind: otherKind, scope: profile.name}
		if kind, known := kinds[xmltree.Fold(child.Name)]; known {
			member.kind = kind
		}
		profile.members = append(profile.members, member)
		if err := p.addName(member, "name"); err != nil {
			return err
		}
	}
	return nil
}

// addFastDDS adds the profiles of writers and readers. No other kind has a say in their QoS.
func (p *Profiles) addFastDDS(section place) error {
	section.file.fastDDS = true
	for _, child := range section.children("data_writer", "publisher", "data_reader", "subscriber") {
		profile := &node{place: child, kind: readerKind}
		if child.Is("data_writer", "publisher") {
			profile.kind = writerKind
		}
		if err := p.addName(profile, "profile_name"); err != nil {
			return err
		}
		if profile.name == "" {
			return child.errorf("<%s> has no profile_name", child.Name)
		}
		p.profiles = append(p.profiles, profile)
	}
	return nil
}

// addName gives n the name in an attribute, if it has that.
func (p *Profiles) addName(n *node, attribute string) error {
	name, err := p.attr(n.place, attribute)
	if name == "" {
		return err
	}
	n.name = join(n.scope, name)
	for _, other := range p.named[n.name] {
		if other.kind == n.kind {
			return n.errorf("%q is already defined, at %s:%d", n.name, other.file.name, other.line())
		}
	}
	p.named[n.name] = append(p.named[n.name], n)
	return nil
}

func join(scope, name string) string { return strings.TrimPrefix(scope+"::"+name, "::") }
