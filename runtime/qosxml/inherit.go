package qosxml

import (
	"cmp"
	"slices"
	"strings"

	"github.com/zdds-go/zdds/internal/fnmatch"
)

// maxBases is how many times one QoS may inherit, directly or not.
const maxBases = 1000

// A resolver works out what a profile sets for one kind of entity.
type resolver struct {
	*Profiles
	kind     kind
	settings settings
	// open are the nodes whose bases are being applied.
	open  []*node
	bases int
	// via is the element of the user's that led to the built-in profile being applied.
	via place
}

func newResolver(p *Profiles, kind kind) *resolver {
	return &resolver{Profiles: p, kind: kind, settings: settings{}}
}

func (r *resolver) resolve(profile *node, topic string) (settings, error) {
	r.via = profile.place
	return r.settings, r.apply(profile, topic)
}

// apply lays a node's bases, and then its own settings, over those so far.
func (r *resolver) apply(n *node, topic string) error {
	if n.kind != profileKind && n.kind != r.kind {
		return nil
	}
	if slices.Contains(r.open, n) {
		return n.errorf("%q inherits from itself", cmp.Or(n.name, n.scope))
	}
	r.open = append(r.open, n)
	defer func() { r.open = r.open[:len(r.open)-1] }()

	members, filter, err := r.membersFor(n, topic)
	if err != nil {
		return err
	}
	// A QoS inherits from the one that its filter selects in the base, whatever the topic.
	if err := r.applyBases(n, filter); err != nil {
		return err
	}
	if n.kind != profileKind {
		r.settings.add(n, r.via)
	}
	for _, member := range members {
		if err := r.apply(member, filter); err != nil {
			return err
		}
	}
	return nil
}

// membersFor returns a profile's QoS for a topic, and their filter. If it has none, that is the topic.
// The first with a filter that fits goes before those with no filter.
func (r *resolver) membersFor(profile *node, topic string) (members []*node, filter string, _ error) {
	for _, member := range profile.members {
		if member.kind != r.kind {
			continue
		}
		filter, err := r.attr(member.place, "topic_filter")
		if err != nil {
			return nil, "", err
		}
		if filter == "" {
			members = append(members, member)
		}
		for pattern := range strings.SplitSeq(filter, ",") {
			pattern = strings.TrimSpace(pattern)
			if !fnmatch.Valid(pattern) {
				return nil, "", member.errorf("topic_filter %q is not a pattern of *, ? and [...]", filter)
			}
			if pattern != "" && (pattern == topic || fnmatch.Match(pattern, topic)) {
				return []*node{member}, pattern, nil
			}
		}
	}
	if members == nil {
		return nil, topic, nil
	}
	// Of several that have names, the others are there to be inherited from.
	if unnamed := slices.DeleteFunc(slices.Clone(members), func(n *node) bool { return n.name != "" }); len(unnamed) > 0 {
		return unnamed, "*", nil
	}
	return members[:1], "*", nil
}

// applyBases applies the base that an attribute names, and then those that an element lists.
func (r *resolver) applyBases(n *node, topic string) error {
	name, err := r.attr(n.place, "base_name")
	if err != nil {
		return err
	}
	names := []string{name}
	for _, element := range n.children("base_name") {
		listed, err := value{element, r.Profiles}.list()
		if err != nil {
			return err
		}
		names = append(names, listed...)
	}
	for _, name := range names {
		if err := r.applyBase(n, name, topic); err != nil {
			return err
		}
	}
	return nil
}

func (r *resolver) applyBase(n *node, name, topic string) error {
	if name == "" {
		return nil
	}
	r.bases++
	if r.bases > maxBases {
		return n.errorf("a QoS inherits more often than the limit of %d", maxBases)
	}
	if n.file != builtinFile {
		r.via = n.place
	}
	base := r.lookUp(n, name)
	switch {
	case base != nil && n.kind != profileKind && base.kind != profileKind && base.kind != n.kind:
		return n.errorf("<%s> cannot inherit from %q, which is a <%s>", n.Name, name, base.Name)
	case base != nil:
		return r.apply(base, topic)
	case !setsNoPolicy.MatchString(name):
		return n.errorf("base_name %q is not in the files that were loaded, nor a built-in profile that zdds knows", name)
	case r.kind == participantKind:
		r.settings[name] = setting{name: name, origin: n.place}
	}
	return nil
}

// lookUp finds a name in the scopes around n, innermost first, and then among the built-in profiles.
func (r *resolver) lookUp(n *node, name string) *node {
	if n.file == builtinFile {
		return builtins().named[name][0]
	}
	for scope := n.scope; ; scope = scope[:max(strings.LastIndex(scope, "::"), 0)] {
		found := r.named[join(scope, strings.TrimPrefix(name, "::"))]
		if i := slices.IndexFunc(found, func(base *node) bool { return base.kind == n.kind }); i >= 0 {
			return found[i]
		}
		if len(found) > 0 {
			return found[0]
		}
		if scope == "" {
			return builtin(name)
		}
	}
}
