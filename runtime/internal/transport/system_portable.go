//go:build !linux || zdds_portable

package transport

import (
	"net"
	"net/netip"
	"reflect"
	"sync"
	"time"
)

// watchEvery is how often interfaces are listed where the system gives no notice.
const watchEvery = 3 * time.Second

func (system) Interfaces() ([]Interface, error) {
	found, err := net.Interfaces()
	if err != nil {
		return nil, err
	}
	var list []Interface
	for _, i := range found {
		addresses, err := i.Addrs()
		if err != nil {
			continue // it has just gone
		}
		described := describeInterface(i)
		for _, a := range addresses {
			if p, err := netip.ParsePrefix(a.String()); err == nil {
				described.Addresses = append(described.Addresses, p)
			}
		}
		list = append(list, described)
	}
	return list, nil
}

func (s system) Watch(changed func()) (stop func(), err error) {
	last, err := s.Interfaces()
	if err != nil {
		return nil, err
	}
	done := make(chan struct{})
	var watcher sync.WaitGroup
	watcher.Go(func() {
		for tick := time.Tick(watchEvery); ; {
			select {
			case <-done:
				return
			case <-tick:
			}
			if now, err := s.Interfaces(); err == nil && !reflect.DeepEqual(now, last) {
				last = now
				changed()
			}
		}
	})
	return func() { close(done); watcher.Wait() }, nil
}

func pathMTU(*net.UDPConn, netip.Addr) int { return 0 }
