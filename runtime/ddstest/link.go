package ddstest

import (
	"cmp"
	"math"
	"math/rand/v2"
	"time"
)

// Link is the quality of one direction between two hosts. The zero value is perfect and
// instant, as traffic within a host always is.
type Link struct {
	// Loss, Duplicate and Reorder are the chances, from 0 to 1, that a datagram is lost,
	// arrives twice, or is held back by up to Delay and a millisecond more.
	Loss, Duplicate, Reorder float64
	// Delay is the time on the way. Jitter adds up to as much again at random, keeping order.
	Delay, Jitter time.Duration
	// Scatter adds up to as much at random to each datagram by itself, so that they overtake
	// each other, as with the jitter of Linux's netem.
	Scatter time.Duration
	// Bandwidth is in bytes a second; zero means no limit.
	Bandwidth int
	// Queue is how many bytes may wait for bandwidth before more are dropped; zero means 256 KiB.
	Queue int
}

const (
	ipHeader, udpHeader = 20, 8
	defaultQueue        = 256 << 10
)

// path is the state of one direction between two hosts.
type path struct {
	link     *Link // nil for the network's
	blocked  bool
	random   *rand.Rand
	busyTill time.Time // when the queue will be empty
	latest   time.Time // the last arrival in order
}

func (n *Network) path(from, to *Host) *path {
	key := [2]*Host{from, to}
	if n.paths[key] == nil {
		n.paths[key] = &path{random: rand.New(rand.NewPCG(n.config.Seed, uint64(from.id)<<32|uint64(to.id)))}
	}
	return n.paths[key]
}

// arrivals returns when a datagram sent now arrives: never, once or twice.
func (p *path) arrivals(config *Config, size int, now time.Time) []time.Time {
	link := cmp.Or(p.link, &config.Link)
	if p.blocked {
		return nil
	}
	at := now
	if link.Bandwidth > 0 {
		at = later(now, p.busyTill)
		if at.Sub(now).Seconds()*float64(link.Bandwidth) > float64(cmp.Or(link.Queue, defaultQueue)) {
			return nil
		}
		at = at.Add(time.Duration(size+ipHeader+udpHeader) * time.Second / time.Duration(link.Bandwidth))
		p.busyTill = at
	}
	fragments := math.Ceil(float64(size+udpHeader) / float64(config.MTU-ipHeader))
	if p.random.Float64() >= math.Pow(1-link.Loss, fragments) {
		return nil
	}
	at = later(at.Add(link.Delay+p.upTo(link.Jitter)), p.latest)
	p.latest = at
	if link.Scatter > 0 {
		at = at.Add(p.upTo(link.Scatter))
	}
	if p.random.Float64() < link.Reorder {
		at = at.Add(p.upTo(link.Delay + time.Millisecond))
	}
	if p.random.Float64() < link.Duplicate {
		return []time.Time{at, at.Add(p.upTo(link.Delay))}
	}
	return []time.Time{at}
}

func (p *path) upTo(d time.Duration) time.Duration {
	return time.Duration(p.random.Float64() * float64(d))
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
