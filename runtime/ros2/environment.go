package ros2

import (
	"cmp"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// NewParticipant joins the domain that ROS nodes in this environment join. See [Configure].
func NewParticipant(config dds.Config) (*dds.Participant, error) {
	config, err := Configure(config)
	if err != nil {
		return nil, err
	}
	return dds.NewParticipant(config)
}

// Configure applies ROS_DOMAIN_ID, ROS_LOCALHOST_ONLY, ROS_AUTOMATIC_DISCOVERY_RANGE and
// ROS_STATIC_PEERS to what neither config nor a ZDDS_ variable sets. A bad value is an error.
//
// With ROS_SECURITY_ENABLE=true and no config.Security, it loads the enclave
// ROS_SECURITY_ENCLAVE_OVERRIDE, or "/", from ROS_SECURITY_KEYSTORE. If it cannot, that is an
// error under ROS_SECURITY_STRATEGY=Enforce, and otherwise a warning.
//
// Like the ZDDS_ variables, these have no say over a Config with a Network.
func Configure(config dds.Config) (dds.Config, error) { return configure(config, rootEnclave) }

// newEnclaveParticipant makes a node's participant, which tells its enclave as ROS's do.
func newEnclaveParticipant(config dds.Config, enclave string) (*dds.Participant, error) {
	config, err := configure(config, enclave)
	if err != nil {
		return nil, err
	}
	if config.UserData == nil {
		config.UserData = []byte("enclave=" + enclave + ";")
	}
	return dds.NewParticipant(config)
}

func configure(config dds.Config, enclave string) (dds.Config, error) {
	if config.Network != nil {
		return config, nil
	}
	config, err := configureSecurity(config, enclave)
	if err != nil {
		return config, err
	}
	if text := variable("ROS_DOMAIN_ID"); text != "" && config.Domain == 0 && variable("ZDDS_DOMAIN") == "" {
		domain, err := strconv.ParseUint(text, 0, 8) // ROS reads 010 as 8 too
		if err != nil || domain > wire.MaxDomain {
			return config, fmt.Errorf("ros2: ROS_DOMAIN_ID=%q: want a number from 0 to %d", text, wire.MaxDomain)
		}
		config.Domain = int(domain)
	}
	found, err := configureDiscovery(config)
	if config.Discovery == 0 && variable("ZDDS_DISCOVERY") == "" {
		return found, err
	}
	if config.Discovery != dds.DiscoverLocalhost && variable("ZDDS_DISCOVERY") != "localhost" {
		config.Peers = found.Peers // the range is chosen, but the peers may not be
	}
	return config, nil
}

func configureDiscovery(config dds.Config) (dds.Config, error) {
	reach := cmp.Or(variable("ROS_AUTOMATIC_DISCOVERY_RANGE"), "SUBNET")
	static := variable("ROS_STATIC_PEERS")
	if variable("ROS_LOCALHOST_ONLY") == "1" {
		reach, static = "LOCALHOST", ""
	}
	peers := config.Peers
	if peers == nil {
		peers = strings.FieldsFunc(cmp.Or(variable("ZDDS_PEERS"), static), func(r rune) bool { return strings.ContainsRune(";, ", r) })
	}
	switch {
	case reach == "SYSTEM_DEFAULT":
	case reach == "SUBNET":
		config.Peers = peers
	case reach == "LOCALHOST" && len(peers) == 0:
		config.Discovery = dds.DiscoverLocalhost
	case reach == "LOCALHOST":
		config.Discovery, config.Peers = dds.DiscoverPeers, append([]string{"127.0.0.1"}, peers...)
	case reach == "OFF":
		config.Discovery = dds.DiscoverLocalhost
		config.DomainTag = cmp.Or(config.DomainTag, fmt.Sprint("ros_discovery_off_", os.Getpid()))
	default:
		return config, fmt.Errorf("ros2: ROS_AUTOMATIC_DISCOVERY_RANGE=%q: want SUBNET, LOCALHOST, OFF or SYSTEM_DEFAULT", reach)
	}
	return config, nil
}

func variable(name string) string { return strings.TrimSpace(os.Getenv(name)) }
