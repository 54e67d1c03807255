package transport

import (
	"context"
	"reflect"
	"time"
)

// view is the host's interfaces at one time.
type view struct{ all, usable interfaces }

// useInterfaces starts using a new list of interfaces, and reports whether the usable ones differ.
func (c *conn) useInterfaces(all interfaces) bool {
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
	echoDue := time.After(echoTimeout)
	for {
		select {
		case <-ctx.Done():
			return
		case <-echoDue:
			c.echoOverdue.Store(true)
			if c.Discovery != DiscoverPeers && !c.multicastSenders.contains(ipv4Family.loopback) {
				c.notify()
			}
			continue
		case <-hostChanged:
		case <-retry:
		}
		retry = nil
		all, err := c.host.Interfaces()
		if err != nil {
			c.Logger.Debug("cannot list network interfaces", "error", err)
			retry = time.After(listRetry)
			continue
		}
		changed := c.useInterfaces(all)
		if changed {
			c.Logger.Debug("network interfaces changed", "addresses", c.Addresses().DiscoveryUnicast)
		}
		c.notify() // routes may differ even if interfaces do not
		select {
		case <-ctx.Done():
		case <-time.After(watchPause):
		}
	}
}
