package ros2

import (
	"errors"
	"path"
	"strings"
)

// remapKind is what a rule applies to. A rule may have both of the first two.
type remapKind uint8

const (
	remapTopic remapKind = 1 << iota
	remapService
	remapNode
	remapNamespace
)

// A remapRule is the argument of --remap: [node:]match:=replacement.
type remapRule struct {
	node               string // empty for all
	kind               remapKind
	match, replacement string
}

func (r *remapRule) applies(kind remapKind, node string) bool {
	return r.kind&kind != 0 && (r.node == "" || r.node == node)
}

func parseRemapRule(text string) (r remapRule, err error) {
	match, replacement, ok := strings.Cut(text, ":=")
	if !ok {
		return r, errors.New("want [node:]from:=to")
	}
	if node, rest, ok := strings.Cut(match, ":"); ok && !strings.HasPrefix(rest, "//") {
		r.node, match = node, rest
		if err := checkNodeName(node); err != nil {
			return r, err
		}
	}
	r.kind, r.replacement = remapTopic|remapService, replacement
	switch scheme, rest, _ := strings.Cut(match, "://"); scheme {
	case "__node", "__name":
		r.kind = remapNode
		return r, checkNodeName(replacement)
	case "__ns":
		r.kind = remapNamespace
		return r, checkNamespace(replacement)
	case "rostopic":
		r.kind, match = remapTopic, rest
	case "rosservice":
		r.kind, match = remapService, rest
	}
	r.match = match
	if _, err := expand(match, "/", "node"); err != nil {
		return r, err
	}
	_, err = expand(replacement, "/", "node")
	return r, err
}

// replacement returns what the first rule of a kind makes of a node's name or namespace.
func (a *arguments) replacement(kind remapKind, node, otherwise string) string {
	for _, r := range a.remappings {
		if r.applies(kind, node) {
			return r.replacement
		}
	}
	return otherwise
}

// expand makes a name absolute, for a node.
func expand(name, namespace, node string) (string, error) {
	prefix := strings.TrimSuffix(namespace, "/")
	full := strings.NewReplacer("{node}", node, "{ns}", prefix, "{namespace}", prefix).Replace(name)
	if rest, private := strings.CutPrefix(full, "~"); private && (rest == "" || rest[0] == '/') {
		full = path.Join(namespace, node) + rest
	} else if !strings.HasPrefix(full, "/") {
		full = prefix + "/" + full
	}
	return full, checkName(full)
}

// resolve expands a name, and applies the first rule that matches it.
func (n *Node) resolve(name string, kind remapKind) (string, error) {
	full, err := expand(name, n.namespace, n.name)
	if err != nil {
		return "", err
	}
	for _, r := range n.args.remappings {
		if !r.applies(kind, n.name) {
			continue
		}
		if match, _ := expand(r.match, n.namespace, n.name); match == full {
			return expand(r.replacement, n.namespace, n.name)
		}
	}
	return full, nil
}

// ResolveTopic returns the full name that the node gives a topic: /arm/driver/state for ~/state, unless that is remapped.
func (n *Node) ResolveTopic(name string) (string, error) { return n.resolve(name, remapTopic) }
