package transport

import (
	"context"
	"net"
	"net/netip"
	"reflect"
	"sync"
	"time"

	"github.com/zdds-go/zdds/runtime/internal/clock"
)

// system is the real machine. Its other methods have a version for Linux and a portable
// one, which the build tag zdds_portable selects on Linux too.
type system struct{}

// System returns the machine that the program runs on.
func System() Host { return system{} }

func (system) WallTime() time.Time { return time.Now() }

func (system) NewAlarm() (clock.Alarm, error) { return clock.SystemAlarm() }

func (system) Resolve(ctx context.Context, name string) ([]netip.Addr, error) {
	return net.DefaultResolver.LookupNetIP(ctx, "ip", name)
}

func (system) PathTo(a netip.Addr) (Path, bool) {
	const anyPort = 9 // connecting a UDP socket sends nothing
	c, err := net.DialUDP("udp", nil, net.UDPAddrFromAddrPort(netip.AddrPortFrom(a, anyPort)))
	if err != nil {
		return Path{}, false
	}
	defer c.Close()
	return Path{Source: c.LocalAddr().(*net.UDPAddr).AddrPort().Addr().Unmap().WithZone(""), MTU: pathMTU(c, a)}, true
}

// watchByListing serves where the system gives no notice of changes.
func (s system) watchByListing(changed func()) (stop func(), err error) {
	last, err := s.Interfaces()
	if err != nil {
		return nil, err
	}
	done := make(chan struct{})
	var watcher sync.WaitGroup
	watcher.Go(func() {
		tick := time.Tick(listPeriod)
		for {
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
	return func() {
		close(done)
		watcher.Wait()
	}, nil
}

func describeInterface(i net.Interface) Interface {
	const up = net.FlagUp | net.FlagRunning
	return Interface{
		Index: i.Index, Name: i.Name, MTU: i.MTU,
		Up: i.Flags&up == up, Loopback: i.Flags&net.FlagLoopback != 0, Multicast: i.Flags&net.FlagMulticast != 0,
	}
}
