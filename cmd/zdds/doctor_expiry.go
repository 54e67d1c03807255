package main

import (
	"fmt"
	"time"

	"github.com/zdds-go/zdds/runtime/security"
)

// checkExpiry notes the files of the tool's own folder that need renewing.
func (d *diagnosis) checkExpiry(plugin *security.Plugin) {
	for _, e := range plugin.Expiring() {
		d.note(e.File, fmt.Sprintf("it expires on %s, in %s", e.Time.UTC().Format(time.RFC3339), timeLeft(e.Time)),
			"for a certificate or permissions, run zdds keys renew DIR NAME and copy the folder here; a CA or a revocation list needs replacing")
	}
}

func timeLeft(until time.Time) string {
	left := time.Until(until)
	if left >= 2*day {
		return counted(int(left/day), "day")
	}
	return left.Round(time.Minute).String()
}
