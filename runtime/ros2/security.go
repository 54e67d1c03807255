package ros2

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"

	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/security"
)

// rootEnclave is that of a ROS program that names none.
const rootEnclave = "/"

// configureSecurity applies SROS 2's variables, as rcl reads them, to a config that has no Security.
func configureSecurity(config dds.Config, enclave string) (dds.Config, error) {
	if config.Security != nil || variable("ROS_SECURITY_ENABLE") != "true" {
		return config, nil
	}
	plugin, err := loadEnclave(cmp.Or(variable("ROS_SECURITY_ENCLAVE_OVERRIDE"), enclave))
	switch {
	case err == nil:
		config.Security = plugin
	case variable("ROS_SECURITY_STRATEGY") == "Enforce":
		return config, fmt.Errorf("ros2: ROS_SECURITY_STRATEGY=Enforce forbids plain text, and Config.Security is not set: %w", err)
	default:
		cmp.Or(config.Logger, slog.Default()).Warn("ROS_SECURITY_ENABLE is true, but this participant goes on in plain text", "error", err)
	}
	return config, nil
}

func loadEnclave(enclave string) (*security.Plugin, error) {
	keystore := variable("ROS_SECURITY_KEYSTORE")
	if keystore == "" {
		return nil, errors.New("ROS_SECURITY_KEYSTORE is not set")
	}
	plugin, err := security.Load(filepath.Join(keystore, "enclaves", enclave))
	if err != nil {
		return nil, fmt.Errorf("enclave %q (ROS_SECURITY_ENCLAVE_OVERRIDE chooses it): %w", enclave, err)
	}
	return plugin, nil
}
