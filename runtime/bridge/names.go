package bridge

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/zdds-go/zdds/internal/fnmatch"
	"github.com/zdds-go/zdds/internal/rosnames"
)

// A name is a topic's on the wire, such as rt/odom. A ROS service has the name of a topic with its ROS name.

const (
	// With every byte escaped, these leave room in the 4 KiB that NATS allows a line of its protocol.
	maxSiteBytes = 64
	maxNameBytes = 512
	maxIDBytes   = 32
)

func checkSite(site string) error {
	if site == "" || len(site) > maxSiteBytes || strings.ContainsAny(site, "/\x00"+fnmatch.Wildcards) || !utf8.ValidString(site) {
		return fmt.Errorf("%q is no name for a site, which has 1 to %d bytes of text without /, *, ? or [", site, maxSiteBytes)
	}
	// As a prefix, such a name would turn the site's DDS topics into any other site's ROS topics.
	if slices.Contains([]string{rosnames.TopicPrefix, rosnames.RequestPrefix, rosnames.ReplyPrefix}, site+"/") {
		return fmt.Errorf("%q is no name for a site, since ROS starts the names of its topics with it", site)
	}
	return nil
}

func checkPattern(pattern string) error {
	if pattern == "" || len(pattern) > maxNameBytes || !fnmatch.Valid(pattern) {
		return fmt.Errorf("%q is not a name or a pattern", pattern)
	}
	return nil
}

// matches reports whether a pattern fits a name, or the action that the name is a part of.
func matches(pattern, name string, service bool) bool {
	ros := isROS(pattern)
	if service && !ros || isROSInternal(name) {
		return false
	}
	action, _, isPart := strings.Cut(name, rosnames.ActionInfix)
	return fnmatch.Match(rosnames.Pattern(pattern), name) || ros && isPart && fnmatch.Match(rosnames.Pattern(pattern), action)
}

// isROSInternal reports whether a topic does harm when it is copied. Requests and replies name
// their clients, and the graph of one ROS release can crash the nodes of another.
func isROSInternal(name string) bool {
	return rosnames.IsService(name) || name == rosnames.DiscoveryTopic
}

// serviceOfReplies returns the name of the service whose replies a topic carries, if any.
func serviceOfReplies(topic string) (name string, ok bool) {
	service, ok := rosnames.ServiceOfReplies(topic)
	return rosnames.Topic(service), ok
}

func isROS(pattern string) bool { return pattern[0] == '/' }

func rosName(name string) string { return "/" + strings.TrimPrefix(name, rosnames.TopicPrefix) }

func withPrefix(site, name string) string {
	if rest, ros := strings.CutPrefix(name, rosnames.TopicPrefix); ros {
		return rosnames.TopicPrefix + site + "/" + rest
	}
	return site + "/" + name
}

func withoutPrefix(site, name string) (string, bool) {
	if rest, ros := strings.CutPrefix(name, rosnames.TopicPrefix+site+"/"); ros {
		return rosnames.TopicPrefix + rest, true
	}
	return strings.CutPrefix(name, site+"/")
}

// export returns the first rule that exports a name in a form, or nil.
func (c *Config) export(name string, service, asJSON bool) *Export {
	for i, e := range c.Exports {
		if e.JSON == asJSON && matches(e.Pattern, name, service) {
			return &c.Exports[i]
		}
	}
	return nil
}

// importing returns the first rule that imports what a site has under a name, or nil, and the name here.
func (c *Config) importing(site, name string, service bool) (rule *Import, local string) {
	for i, rule := range c.Imports {
		local, ok := name, site != c.Site && (len(rule.From) == 0 || slices.Contains(rule.From, site))
		if ok && rule.Naming == OwnPrefix {
			local, ok = withoutPrefix(c.Site, name)
		}
		if !ok || !matches(rule.Pattern, local, service) || service && rule.Naming == SitePartition {
			continue
		}
		if rule.Naming == SitePrefix {
			local = withPrefix(site, name)
		}
		return &c.Imports[i], local
	}
	return nil, ""
}

// sitePartitions returns the partitions of a site's writer under [SitePartition].
func sitePartitions(site string, partitions []string) []string {
	if len(partitions) == 0 {
		return []string{site}
	}
	within := make([]string, len(partitions))
	for i, name := range partitions {
		within[i] = site
		if name != "" {
			within[i] += "/" + name
		}
	}
	return within
}

// announcementFilters returns subjects that cover what the Imports ask for. Only the whole
// elements before a pattern's first wildcard can narrow them.
func (c *Config) announcementFilters() (filters []string) {
	for _, rule := range c.Imports {
		fixed := rosnames.Pattern(rule.Pattern)
		if rule.Naming == OwnPrefix {
			fixed = withPrefix(c.Site, fixed)
		}
		tail := nameTokens(fixed) + ".>"
		if at := strings.IndexAny(fixed, fnmatch.Wildcards+`\`); at >= 0 {
			tail = ">"
			if slash := strings.LastIndexByte(fixed[:at], '/'); slash >= 0 {
				tail = nameTokens(fixed[:slash]) + ".>"
			}
		}
		sites := []string{anySite}
		if len(rule.From) > 0 {
			sites = rule.From
		}
		for _, site := range sites {
			filters = append(filters, join(root, siteFilter(site), classAnnouncement, tail))
		}
	}
	slices.Sort(filters)
	return slices.Compact(filters)
}
