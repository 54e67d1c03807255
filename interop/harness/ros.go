//go:build interop

package harness

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// The values of RMW_IMPLEMENTATION.
const (
	RMWCyclone = "rmw_cyclonedds_cpp"
	RMWFastDDS = "rmw_fastrtps_cpp"
)

// ROS is an installed ROS 2, and the RMW that its programs run on.
type ROS struct{ Setup, RMW string }

// EachROS runs a test on both RMWs of each setup.sh in INTEROP_ROS, or skips it if there is none.
func EachROS(t *testing.T, test func(*testing.T, ROS)) {
	setups := strings.Fields(os.Getenv("INTEROP_ROS"))
	if len(setups) == 0 {
		t.Skip("it needs a ROS 2; run make interop-ros")
	}
	for _, setup := range setups {
		for _, rmw := range []string{RMWCyclone, RMWFastDDS} {
			t.Run(filepath.Base(filepath.Dir(setup))+"-"+rmw, func(t *testing.T) { test(t, ROS{setup, rmw}) })
		}
	}
}

// StartROS starts a program in a ROS's environment.
func (h *Host) StartROS(ros ROS, program string, args ...string) *Process {
	h.t.Helper()
	env := []string{"RMW_IMPLEMENTATION=" + ros.RMW, "PYTHONUNBUFFERED=1"}
	return h.Start(env, "sh", append([]string{"-c", `. "$0"; exec "$@"`, ros.Setup, program}, args...)...)
}
