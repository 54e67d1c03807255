//go:build !linux

package record

import "time"

// sleepExactly relies on Go's own timers, which only Linux rounds to milliseconds.
func sleepExactly(d time.Duration) { time.Sleep(d) }
