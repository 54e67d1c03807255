package transport

import (
	"context"
	"reflect"
	"time"
)

// watchPause bounds the work on a host whose interfaces or routes change all the time.
const watchPause = 50 * time.Millisecond

// view is the host's interfaces at one time.
type view struct{ all, usable interfaces }

// adopt starts using a new list of interfaces, and reports whether the usable ones differ.
func (c *conn) adopt(all interfaces) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	v := &view{all, c.usable(all, c.IPv6)}
	for _, s := range c.stacks {
		c.rejoin(s, v.usable)
	}
	old := c.view.Swap(v)
	return old == nil || !reflect.DeepEqual(old.usable, v.usable)
}

func (c *conn) watch(ctx context.Context, hostChanged <-chan struct{}) {
	var retry <-chan time.Time
	for echoDue := time.After(echoTimeout); ; {
		select {
		case <-ctx.Done():
			return
		case <-echoDue:
			if c.echoOverdue.Store(true); c.Discovery != DiscoverPeers && !c.multicastSenders.contains(ipv4Family.loopback) {
				c.notify()
			}
			continue
		case <-hostChanged:
		case <-retry:
		}
		all, err := c.host.Interfaces()
		if retry = nil; err != nil {
			c.Logger.Debug("cannot list network interfaces", "error", err)
			retry = time.After(time.Second)
			continue
		}
		if c.adopt(all) {
			c.Logger.Debug("network interfaces changed", "addresses", c.Addresses().DiscoveryUnicast)
		}
		c.notify() // routes may differ even if interfaces do not
		select {
		case <-ctx.Done():
		case <-time.After(watchPause):
		}
	}
}
