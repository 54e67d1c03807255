package ros2_test

import (
	"fmt"
	"log/slog"
	"strings"
	"testing"

	"github.com/zdds-go/zdds/runtime/dds"
	kit "github.com/zdds-go/zdds/runtime/internal/testkit"
	"github.com/zdds-go/zdds/runtime/ros2"
	"github.com/zdds-go/zdds/runtime/security"
	"github.com/zdds-go/zdds/runtime/security/keystore"
)

func TestSecurityVariables(t *testing.T) {
	keystoreOf := func(enclave string) string {
		dir := t.TempDir()
		kit.Check(t, keystore.Create(dir, keystore.Options{}))
		kit.Must(keystore.Add(dir, keystore.Participant{Name: enclave}))
		return dir
	}
	named, root := keystoreOf("/robot/arm"), keystoreOf("/")
	for _, c := range []struct {
		enable, strategy, keystore, enclave string
		want                                string
	}{
		{"true", "Enforce", named, "/robot/arm", "secured"},
		{"true", "", named, "/robot/arm", "secured"},
		{"true", "Enforce", root, "", "secured"},
		{"true", "Enforce", named, "", `error: ros2: ROS_SECURITY_STRATEGY=Enforce`},
		{"true", "Enforce", "", "/robot/arm", "ROS_SECURITY_KEYSTORE is not set"},
		{"true", "Permissive", named, "/robot/leg", "level=WARN"},
		{"false", "Enforce", named, "/robot/arm", "plain and silent"},
	} {
		t.Setenv("ROS_SECURITY_ENABLE", c.enable)
		t.Setenv("ROS_SECURITY_STRATEGY", c.strategy)
		t.Setenv("ROS_SECURITY_KEYSTORE", c.keystore)
		t.Setenv("ROS_SECURITY_ENCLAVE_OVERRIDE", c.enclave)
		var log strings.Builder
		config, err := ros2.Configure(dds.Config{Logger: slog.New(slog.NewTextHandler(&log, nil))})
		got := "plain and silent"
		switch {
		case err != nil:
			got = fmt.Sprint("error: ", err)
		case log.Len() > 0:
			got = log.String()
		case config.Security != nil:
			got = "secured"
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%+v: %s", c, got)
		}

		own := new(security.Plugin)
		if config, err := ros2.Configure(dds.Config{Security: own}); err != nil || config.Security != own {
			t.Errorf("%+v: the program's own plugin gives way: %v", c, err)
		}
	}
}
