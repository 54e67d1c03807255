package ros2_test

import (
	"context"
	"log/slog"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/ddstest"
	"github.com/zdds-go/zdds/runtime/internal/testkit"
	"github.com/zdds-go/zdds/runtime/ros2"
)

// A lab is a network in virtual time.
type lab struct {
	*testing.T
	ctx     context.Context
	network *ddstest.Network
}

func inLab(t *testing.T, test func(l lab)) { inLabWith(t, ddstest.Config{}, test) }

func inLabWith(t *testing.T, config ddstest.Config, test func(l lab)) {
	synctest.Test(t, func(t *testing.T) { test(lab{t, testkit.Within(t, time.Hour), ddstest.NewNetwork(config)}) })
}

func (l lab) participant() *dds.Participant {
	return testkit.Join(l, dds.Config{Network: l.network.Host()})
}

// node makes one on a host of its own. The arguments follow --ros-args.
func (l lab) node(name string, args ...string) *ros2.Node {
	l.Helper()
	n, err := l.tryNode(name, ros2.NodeConfig{Args: append([]string{"--ros-args"}, args...)})
	testkit.Check(l, err)
	return n
}

func (l lab) tryNode(name string, config ros2.NodeConfig) (*ros2.Node, error) {
	if config.DDS.Network == nil {
		config.DDS.Network = l.network.Host()
	}
	config.DDS.Logger = slog.New(slog.NewTextHandler(l.Output(), nil))
	n, err := ros2.NewNode(name, config)
	if err == nil {
		l.Cleanup(func() { testkit.Check(l, n.Close()) })
	}
	return n, err
}

func same[T any](t testing.TB, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}
