package transport_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"net"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/zdds-go/zdds/runtime/internal/transport"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// These tests use the real machine, and only its loopback.
var (
	sharedConfig = transport.Config{Domain: 97, Discovery: transport.DiscoverLocalhost}
	udpConfig    = transport.Config{Domain: 97, Discovery: transport.DiscoverLocalhost, NoSharedMemory: true}
	here         = at("127.0.0.1:1")
)

func TestMain(m *testing.M) {
	if role := os.Getenv(childVariable); role != "" {
		runChild(role)
		return
	}
	goleak.VerifyTestMain(m)
}

// listen receives on every source until the test ends, calling receive one at a time.
func (n node) listen(t testing.TB, receive func([]byte, wire.Locator)) {
	var loops sync.WaitGroup
	var mu sync.Mutex
	locked := func(b []byte, from wire.Locator) {
		mu.Lock()
		defer mu.Unlock()
		receive(b, from)
	}
	for _, s := range n.Sources() {
		loops.Go(func() {
			for s.Wait() {
				for s.Poll(locked) {
				}
			}
		})
	}
	t.Cleanup(func() {
		_ = n.Close()
		loops.Wait()
	})
}

type arrival struct {
	data []byte
	from wire.Locator
}

func (n node) arrivals(t testing.TB) <-chan arrival {
	c := make(chan arrival, 1<<14)
	n.listen(t, func(b []byte, from wire.Locator) { c <- arrival{bytes.Clone(b), from} })
	return c
}

func next[T any](t testing.TB, c <-chan T) T {
	t.Helper()
	select {
	case v := <-c:
		return v
	case <-time.After(20 * time.Second):
		t.Fatal("nothing arrived")
		panic("unreachable")
	}
}

// numbered returns a packet whose bytes all depend on n, with about half of a long one in its body.
func numbered(n, size int) transport.Packet {
	b := bytes.Repeat(binary.BigEndian.AppendUint32(nil, uint32(n)), size/4+1)[:size]
	if size < 1000 {
		return transport.Packet{Head: b}
	}
	return transport.Packet{Head: b[:size/2], Body: bytes.Clone(b[size/2:])}
}

func expect(t *testing.T, got <-chan arrival, packets []transport.Packet) (last arrival) {
	t.Helper()
	for i, p := range packets {
		last = next(t, got)
		if !bytes.Equal(last.data, append(bytes.Clone(p.Head), p.Body...)) {
			t.Fatalf("packet %d: got %d bytes starting %.8x, want %d starting %.8x", i, len(last.data), last.data, len(p.Head)+len(p.Body), p.Head)
		}
	}
	return last
}

func TestLocalhostParticipantsHearEachOther(t *testing.T) {
	a, b := open(t, transport.System(), udpConfig), open(t, transport.System(), udpConfig)
	got := a.arrivals(t)
	b.announce()
	heard := next(t, got)
	if r := a.Routes(b.peer(heard.from)); r.Data.Locator != b.Addresses().DataUnicast[0] || !r.Data.Locator.AddrPort().Addr().IsLoopback() {
		t.Errorf("routes %+v after hearing from %v", r, heard.from)
	}
}

func TestBusyPortIsNamed(t *testing.T) {
	taken, err := net.ListenUDP("udp4", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	defer taken.Close()
	cfg := udpConfig
	cfg.Port = taken.LocalAddr().(*net.UDPAddr).Port
	if _, err := transport.Open(transport.System(), cfg); err == nil || !strings.Contains(err.Error(), fmt.Sprint("127.0.0.1:", cfg.Port)) {
		t.Errorf("got %v", err)
	}
}

func TestClosedConnDoesNothing(t *testing.T) {
	a := open(t, transport.System(), sharedConfig)
	routes := a.Routes(transport.Peer{Prefix: a.prefix})
	a.say(routes.Data, "before")
	if err := a.Close(); err != nil {
		t.Fatal(err)
	}
	a.say(routes.Data, "after")
	a.Send(a.Routes(transport.Peer{Prefix: a.prefix}).SharedMemory, nil)
	for _, s := range a.Sources() {
		if s.Wait() || s.Poll(func([]byte, wire.Locator) {}) {
			t.Error("a source is still open")
		}
	}
}
