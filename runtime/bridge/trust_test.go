package bridge_test

import (
	"errors"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"

	"github.com/zdds-go/zdds/runtime/bridge"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/internal/testkit"
	"github.com/zdds-go/zdds/runtime/qos"
)

func TestExamplePermissionsConfineARobot(t *testing.T) {
	for _, user := range []string{"CLOUD", "ROBOT1", "ROBOT2"} {
		t.Setenv(user+"_PASSWORD", "secret")
	}
	users := testkit.Must(server.ProcessConfigFile("../../examples/fleet/nats.conf")).Users
	inVirtualTime(t, func(f *fleet) {
		as := func(user string, exports string, imports bridge.Import) bridge.Config {
			return bridge.Config{NATS: []nats.Option{nats.UserInfo(user, "secret")}, Exports: exporting(exports).Exports, Imports: []bridge.Import{imports}}
		}
		commands := bridge.Import{Pattern: "/*", From: []string{"cloud"}, Naming: bridge.OwnPrefix}
		cloud := f.site("cloud", as("cloud", "/*", bridge.Import{Pattern: "/*", Naming: bridge.SitePrefix}))
		cloud.awaitLog("the link is up")
		robot := f.site("robot1", as("robot1", "/*", commands))
		impostor := f.site("robot2", as("robot1", "/*", commands))
		curious := f.site("robot2", as("robot2", "/none", bridge.Import{Pattern: "/*"}))
		for class, offer := range classes {
			up, down := "rt/up/"+class, "rt/robot1/down/"+class
			wanted := []*site{cloud, robot}
			readers := []*dds.Reader[testkit.Reading]{
				cloud.reader("rt/robot1/up/"+class, qos.Reader{}), robot.reader("rt/down/"+class, qos.Reader{}),
				cloud.reader("rt/robot2/up/"+class, qos.Reader{}), curious.reader(up, qos.Reader{}), curious.reader(down, qos.Reader{}),
			}
			writers := []*dds.Writer[testkit.Reading]{robot.writer(up, offer), cloud.writer(down, offer), impostor.writer(up, offer)}
			time.Sleep(time.Second)
			for _, w := range writers {
				robot.write(w, 1, 1, 100_000)
			}
			for i, r := range readers {
				if got := rest(r, time.Second); slices.Equal(got, []int{1}) != (i < len(wanted)) {
					f.Errorf("the reader of %s has %v", r.Topic(), got)
				}
			}
		}
		impostor.awaitLog("Permissions Violation")
		curious.awaitLog("Permissions Violation")
		if strings.Contains(robot.log.String(), "trouble") {
			f.Error("the robot lacks a permission")
		}
	}, func(o *server.Options) { o.Users = users })
}

func TestServerWithoutJetStreamIsNamed(t *testing.T) {
	inVirtualTime(t, func(f *fleet) {
		f.site("robot", exporting("T")).awaitLog("needs --jetstream")
	}, func(o *server.Options) { o.JetStream = false })
}

func TestBadConfigIsRefused(t *testing.T) {
	for want, spoil := range map[string]func(*bridge.Config){
		"URL is missing":     func(c *bridge.Config) { c.URL = "" },
		"no name for a site": func(c *bridge.Config) { c.Site = "*" },
		"since ROS starts":   func(c *bridge.Config) { c.Site = "rt" },
		"nothing to export":  func(c *bridge.Config) { c.Exports = nil },
		"not a name":         func(c *bridge.Config) { c.Exports[0].Pattern = "" },
		"the rate":           func(c *bridge.Config) { c.Exports[0].MaxRate = -1 },
		`"a/b" is no name`:   func(c *bridge.Config) { c.Imports = []bridge.Import{{Pattern: "T", From: []string{"a/b"}}} },
	} {
		config := exporting("T")
		config.URL, config.Site, config.Logger = "memory", "robot", slog.New(slog.DiscardHandler)
		spoil(&config)
		if _, err := bridge.Start(config); !errors.Is(err, bridge.ErrConfig) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
