package qosxml

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/zdds-go/zdds/internal/xmltree"
)

// A setting is the element that has the last word on a field, or one that sets no field of zdds's.
type setting struct {
	place
	// key is that of [fields], and name is the path as the file spells it.
	key, name string
	// origin is the user's element that it comes from.
	origin place
}

func (s setting) ignored() Ignored { return Ignored{s.name, s.origin.file.name, s.origin.line()} }

// settings are by key.
type settings map[string]setting

func (s settings) inOrder() []setting {
	return slices.SortedFunc(maps.Values(s), func(a, b setting) int {
		return cmp.Or(cmp.Compare(a.origin.file.name, b.origin.file.name), cmp.Compare(a.origin.Offset, b.origin.Offset), cmp.Compare(a.name, b.name))
	})
}

// add adds what the QoS of an entity sets itself.
func (s settings) add(n *node, via place) {
	if n.kind == otherKind {
		s.set(n.place, "?"+n.Name, n.Name, via)
		return
	}
	for _, child := range n.children() {
		switch {
		case child.Is("base_name"):
		case n.file.fastDDS && child.Is("qos", "topic"):
			for _, policy := range child.children() {
				s.addPolicy(policy, n.Name+"/"+child.Name, via)
			}
		default:
			s.addPolicy(child, n.Name, via)
		}
	}
}

func (s settings) addPolicy(policy place, path string, via place) {
	key := strings.TrimSuffix(xmltree.Fold(policy.Name), "qos") // as in Fast DDS's historyQos
	path += "/" + policy.Name
	if !knownPolicies[key] || policy.Text != "" {
		s.set(policy, key, path, via)
		return
	}
	for _, field := range policy.children() {
		s.set(field, key+"/"+xmltree.Fold(field.Name), path+"/"+field.Name, via)
	}
}

func (s settings) set(at place, key, name string, via place) {
	origin := at
	if at.file == builtinFile {
		origin = via
	}
	s[key] = setting{at, key, name, origin}
}
