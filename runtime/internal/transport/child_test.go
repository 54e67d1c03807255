package transport_test

import (
	"cmp"
	"encoding/gob"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/zdds-go/zdds/runtime/internal/transport"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// childVariable makes the test binary a peer. Its value holds the words that runChild looks for.
const childVariable = "ZDDS_TEST_CHILD"

// startChild runs a peer in another process, and returns where it receives.
func (n node) startChild(t testing.TB, role string) (*os.Process, transport.Peer) {
	t.Helper()
	cmd := exec.Command(os.Args[0])
	cmd.Env, cmd.Stderr = append(os.Environ(), childVariable+"="+role), os.Stderr
	in, _ := cmd.StdinPipe()
	out, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	var peer transport.Peer
	if err := cmp.Or(gob.NewEncoder(in).Encode(n.peer(here)), gob.NewDecoder(out).Decode(&peer)); err != nil {
		t.Fatal(err)
	}
	return cmd.Process, peer
}

// runChild echoes datagrams until its parent goes. With "sink" it echoes only short ones,
// with "udp" it offers no shared memory, and with "spin" it polls before it waits.
func runChild(role string) {
	cfg := sharedConfig
	cfg.Prefix, cfg.NoSharedMemory = wire.GUIDPrefix{1}, strings.Contains(role, "udp")
	c, err := transport.Open(transport.System(), cfg)
	var parent transport.Peer
	if err != nil || gob.NewDecoder(os.Stdin).Decode(&parent) != nil {
		panic(err)
	}
	routes := c.Routes(parent)
	route, sink := cmp.Or(routes.SharedMemory, routes.Data), strings.Contains(role, "sink")
	for _, s := range c.Sources() {
		packets, kept := make([]transport.Packet, 1), make([]byte, 1<<16)
		go receiveLoop(s, strings.Contains(role, "spin"), func(b []byte, _ wire.Locator) {
			packets[0].Head = b
			if sink && len(b) > 8 {
				copy(kept, b)
			} else {
				c.Send(route, packets)
			}
		})
	}
	if err := gob.NewEncoder(os.Stdout).Encode(node{Conn: c, prefix: cfg.Prefix}.peer(here)); err != nil {
		panic(err)
	}
	_, _ = io.Copy(io.Discard, os.Stdin)
}

func receiveLoop(s transport.Source, spin bool, receive func([]byte, wire.Locator)) {
	for s.Wait() {
		for idle := time.Now(); ; {
			if s.Poll(receive) {
				idle = time.Now()
			} else if !spin || time.Since(idle) > 100*time.Microsecond {
				break
			}
		}
	}
}
