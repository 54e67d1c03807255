//go:build interop

package main

import (
	"encoding/hex"
	"fmt"
	"strings"

	"github.com/zdds-go/zdds/interop/peers/probe"
	"github.com/zdds-go/zdds/xtypes/cdr"
)

// routePayloads returns routes to write in turn. Every string differs from the last route's,
// so that a reader gains nothing by keeping strings.
func routePayloads(t *trial) string {
	var payloads []string
	for n := range 4 {
		route := probe.Route{Vehicle: fmt.Sprint("forklift-", n)}
		for stop := range 15 {
			route.Waypoints = append(route.Waypoints, probe.Waypoint{
				Label: fmt.Sprintf("aisle %d, shelf %d", n, stop), X: float64(stop), Y: 1.5, Floor: 2, Ranges: make([]float32, stop%7),
			})
		}
		payload, err := cdr.Marshal(&route, cdr.XCDR1)
		t.check(err)
		payloads = append(payloads, hex.EncodeToString(payload))
	}
	return strings.Join(payloads, ",")
}
