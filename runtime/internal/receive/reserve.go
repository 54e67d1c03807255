package receive

import (
	"runtime"
	"sync/atomic"
	"time"
)

// Reserving says when a Loop keeps one of Go's processors while it sleeps, so that no goroutine can delay it.
type Reserving uint8

// The ways to reserve.
const (
	// ReserveSurplus takes only a processor beyond the number of cores, which the program could not keep busy.
	ReserveSurplus Reserving = iota
	ReserveAlways
	ReserveNever
)

// reservedProcessors counts those that all the participants of the process are keeping.
var reservedProcessors atomic.Int32

// Reserve is called before Start. One of the Group's loops at a time keeps a processor, while datagrams flow.
func (g *Group) Reserve(r Reserving) { g.reserving, g.mayReserve = r, r.reservable() > 0 }

// reservable returns how many processors the process may have reserved, one for this Group included.
func (r Reserving) reservable() int32 {
	switch r {
	case ReserveSurplus:
		return int32(runtime.GOMAXPROCS(0) - runtime.NumCPU())
	case ReserveAlways:
		return int32(runtime.GOMAXPROCS(0) - 1)
	}
	return 0
}

// hold waits a little without giving up the processor, if the Loop is to reserve one, and reports whether it has.
func (l *Loop) hold(idle time.Duration) bool {
	g := l.group
	if !g.mayReserve || idle > flowingTime || !l.source.Spinnable() || !g.reserved.CompareAndSwap(false, true) {
		return false
	}
	defer g.reserved.Store(false)
	reserved := reservedProcessors.Add(1)
	defer reservedProcessors.Add(-1)
	if reserved > g.reserving.reservable() {
		return false
	}
	runtime.Gosched() // for the goroutines that the last batch woke
	return l.source.Hold()
}
