//go:build interop

package main

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"
)

// A virtual machine's host moves its cores about, and sometimes they share no cache. That changes a large
// sample's cost threefold for every contender, so only runs under one placement can be compared.

// placement is the round trip of a cache line between two cores, before a run and after it.
type placement [2]time.Duration

// near reports whether both round trips are within a factor of two of another.
func (p placement) near(trip time.Duration) bool {
	return max(p[0], p[1]) <= 2*trip && trip <= 2*min(p[0], p[1])
}

// coreTrip times a cache line's round trip between the first two cores. It is zero if there is only one.
func coreTrip() time.Duration {
	const batches, trips = 15, 100
	cores := allowedCores()
	if len(cores) < 2 || runtime.GOMAXPROCS(0) < 2 {
		return 0
	}
	var turn atomic.Int32
	var times [2][]time.Duration
	var sides sync.WaitGroup
	for side := range int32(2) {
		sides.Go(func() {
			runtime.LockOSThread() // and the thread ends with the goroutine
			_ = pinTo(cores[side]) // the threads are on two cores anyway while both spin
			for next := side; next < 2*batches*trips; {
				began := time.Now()
				for range trips {
					for turn.Load() != next {
					}
					turn.Store(next + 1)
					next += 2
				}
				times[side] = append(times[side], time.Since(began)/trips)
			}
		})
	}
	sides.Wait()
	return middle(times[0])
}

func allowedCores() (cores []int) {
	var all unix.CPUSet
	_ = unix.SchedGetaffinity(0, &all) // which leaves it empty on failure
	for core := 0; len(cores) < all.Count(); core++ {
		if all.IsSet(core) {
			cores = append(cores, core)
		}
	}
	return cores
}

// pinTo keeps the calling thread on some cores.
func pinTo(cores ...int) error {
	var set unix.CPUSet
	for _, core := range cores {
		set.Set(core)
	}
	return unix.SchedSetaffinity(0, &set)
}

// usualTrip returns the median of the round trips between cores around all the row's runs.
func (o outcome) usualTrip() time.Duration {
	var trips []time.Duration
	for _, e := range o.entries {
		for _, f := range e.runs {
			trips = append(trips, f.placement[:]...)
		}
	}
	return middle(trips)
}

// comparable returns the runs that were made under a placement. Those that went wrong count under any.
func (e entry) comparable(trip time.Duration) []figures {
	return slices.DeleteFunc(slices.Clone(e.runs), func(f figures) bool { return !f.placement.near(trip) && !f.failed && !f.lost })
}

// keepComparable leaves out the runs under other placements than the usual one, unless a contender has no others.
func (o outcome) keepComparable() {
	trip := o.usualTrip()
	for i, e := range o.entries {
		if runs := e.comparable(trip); len(runs) > 0 {
			o.entries[i].runs = runs
		}
	}
}
