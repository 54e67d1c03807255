package ros2_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/ros2"
)

func TestEnvironment(t *testing.T) {
	const reach = "ROS_AUTOMATIC_DISCOVERY_RANGE="
	for _, test := range []struct {
		env    string
		config dds.Config
		want   string
	}{
		{"", dds.Config{}, "0 subnet [] "},
		{"ROS_DOMAIN_ID=42", dds.Config{}, "42 subnet [] "},
		{"ROS_DOMAIN_ID=010", dds.Config{}, "8 subnet [] "},
		{"ROS_DOMAIN_ID=42", dds.Config{Domain: dds.DomainZero}, "-1 subnet [] "},
		{"ROS_DOMAIN_ID=42 ZDDS_DOMAIN=3", dds.Config{}, "0 subnet [] "},
		{"ROS_DOMAIN_ID=233", dds.Config{}, `ros2: ROS_DOMAIN_ID="233": want a number from 0 to 232`},
		{"ROS_STATIC_PEERS=a;b", dds.Config{}, "0 subnet [a b] "},
		{"ROS_STATIC_PEERS=a", dds.Config{Peers: []string{"c"}}, "0 subnet [c] "},
		{"ROS_STATIC_PEERS=a", dds.Config{Discovery: dds.DiscoverPeers}, "0 peers [a] "},
		{"ROS_STATIC_PEERS=a", dds.Config{Discovery: dds.DiscoverLocalhost}, "0 localhost [] "},
		{"ROS_LOCALHOST_ONLY=1 ROS_STATIC_PEERS=a", dds.Config{}, "0 localhost [] "},
		{"ROS_LOCALHOST_ONLY=true", dds.Config{}, "0 subnet [] "},
		{"ROS_LOCALHOST_ONLY=1", dds.Config{Discovery: dds.DiscoverSubnet}, "0 subnet [] "},
		{reach + "LOCALHOST", dds.Config{}, "0 localhost [] "},
		{reach + "LOCALHOST ROS_STATIC_PEERS=a", dds.Config{}, "0 peers [127.0.0.1 a] "},
		{reach + "SYSTEM_DEFAULT ROS_STATIC_PEERS=a", dds.Config{}, "0 subnet [] "},
		{reach + "OFF ROS_STATIC_PEERS=a", dds.Config{}, fmt.Sprint("0 localhost [] ros_discovery_off_", os.Getpid())},
		{reach + "lan", dds.Config{}, `ros2: ROS_AUTOMATIC_DISCOVERY_RANGE="lan": want SUBNET, LOCALHOST, OFF or SYSTEM_DEFAULT`},
	} {
		t.Run(test.env, func(t *testing.T) {
			for _, setting := range os.Environ() {
				if name, _, _ := strings.Cut(setting, "="); strings.HasPrefix(name, "ROS_") || strings.HasPrefix(name, "ZDDS_") {
					t.Setenv(name, "")
				}
			}
			for setting := range strings.FieldsSeq(test.env) {
				name, value, _ := strings.Cut(setting, "=")
				t.Setenv(name, value)
			}
			c, err := ros2.Configure(test.config)
			got := fmt.Sprintf("%d %v %v %s", c.Domain, c.Discovery, c.Peers, c.DomainTag)
			if err != nil {
				got = err.Error()
			}
			if got != test.want {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}

func TestEnforcedSecurityForbidsPlainText(t *testing.T) {
	t.Setenv("ROS_SECURITY_ENABLE", "true")
	t.Setenv("ROS_SECURITY_STRATEGY", "Enforce")
	// The domain is no good, so that no socket opens whatever happens.
	if _, err := ros2.NewParticipant(dds.Config{Domain: 999}); !strings.Contains(fmt.Sprint(err), "Config.Security") {
		t.Errorf("got %v", err)
	}
}
