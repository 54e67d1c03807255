package bridge

import (
	"fmt"
	"sync"

	"github.com/nats-io/nats.go"
)

// The importer follows the announcements of other sites, and starts the targets and feeds that they call for.
type importer struct {
	bridge *Bridge

	mu      sync.Mutex
	targets map[address]*target
	feeds   map[address]*feed
	proxies map[address]*proxy

	sites  sync.Mutex
	ofSite map[string]int
}

func newImporter(b *Bridge) *importer {
	return &importer{
		bridge: b, targets: make(map[address]*target), feeds: make(map[address]*feed), proxies: make(map[address]*proxy),
		ofSite: make(map[string]int),
	}
}

func (im *importer) start() {
	b := im.bridge
	for _, filter := range b.config.announcementFilters() {
		c := &cursor{link: b.link, stream: streamState, filter: filter, snapshot: true}
		c.handle = func(m *nats.Msg, _ place) {
			if at, ok := parseSubject(m.Subject); ok {
				im.announced(at, m.Data)
			}
		}
		b.receiving.start(c.run)
	}
}

func (im *importer) announced(at address, data []byte) {
	a, err := parseAnnouncement(data)
	if err == nil && a.ReplyTypeName != "" {
		im.announcedService(at, a)
		return
	}
	t := im.target(at)
	if t == nil {
		return
	}
	if err != nil {
		t.counters.refuse(err)
		return
	}
	t.announce(a)
	im.mu.Lock()
	defer im.mu.Unlock()
	filter := t.filter(a.class())
	if im.feeds[filter] == nil {
		im.feeds[filter] = startFeed(im, filter)
	}
}

// target returns that of the source with an announcement's address, or nil if it is not imported.
func (im *importer) target(at address) *target {
	im.mu.Lock()
	defer im.mu.Unlock()
	if t := im.targets[at]; t != nil {
		return t
	}
	b := im.bridge
	rule, local := b.config.importing(at.site, at.name, false)
	if rule == nil || !im.admit(at.site) {
		return nil
	}
	t := &target{importer: im, at: at, rule: rule, topic: local, changed: make(chan struct{}, 1)}
	t.counters = b.importCounters(at)
	im.targets[at] = t
	b.receiving.start(t.maintain)
	return t
}

// admit counts one more source of a site, unless it has too many.
func (im *importer) admit(site string) bool {
	im.sites.Lock()
	defer im.sites.Unlock()
	if im.ofSite[site] >= maxTargets {
		im.bridge.link.complain("importing from "+site, fmt.Errorf("it has more than %d writers and services; the rest are ignored", maxTargets))
		return false
	}
	im.ofSite[site]++
	return true
}
