package security_test

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/zdds-go/zdds/runtime/dds"
	kit "github.com/zdds-go/zdds/runtime/internal/testkit"
	"github.com/zdds-go/zdds/runtime/security"
	"github.com/zdds-go/zdds/runtime/security/keystore"
)

var transports = map[string]dds.Switch{"shared memory": dds.On, "udp": dds.Off}

// overLoopback connects two participants by real sockets.
func overLoopback(t testing.TB, changes string, shared dds.Switch) *stream {
	w := newWorld(t, changes)
	join := func(name string) *node {
		plugin := kit.Must(security.New(w.issue(keystore.Participant{Name: name, Publish: []string{topic}, Subscribe: []string{topic}, Domains: []int{58}})))
		return &node{Participant: kit.Join(t, dds.Config{Domain: 58, Discovery: dds.DiscoverLocalhost, SharedMemory: shared, Security: plugin})}
	}
	return w.connect(join("a"), join("b"))
}

func TestWarmSampleAllocatesNothing(t *testing.T) {
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	for name, shared := range transports {
		for _, changes := range []string{"", everywhere(encryptOrigin, "SIGN")} {
			t.Run(name, func(t *testing.T) {
				s := overLoopback(t, changes, shared)
				s.flows(64, 1<<20)
				for _, size := range []int{1024, 70_000} {
					ctx, sent, got := kit.Within(t, time.Minute), kit.Reading{Data: make([]byte, size)}, kit.Reading{}
					trip := func() {
						kit.Check(t, s.writer.Write(ctx, &sent))
						kit.Must(s.reader.Take(ctx, &got))
						// Otherwise the history grows, and takes new buffers, for as long as acknowledgements happen to lag.
						kit.Check(t, s.writer.WaitAcked(ctx))
					}
					testing.AllocsPerRun(100, trip)
					// The race detector makes sync.Pool forget at random.
					if n := testing.AllocsPerRun(100, trip); n != 0 && !kit.Race {
						t.Errorf("a sample of %d bytes took %v allocations", size, n)
					}
				}
			})
		}
	}
}

func TestPlainProgramLinksNoCertificateCode(t *testing.T) {
	linked := string(kit.Must(exec.Command("go", "list", "-deps", "../../examples/hello/publisher").Output()))
	for _, name := range []string{"crypto/x509", "crypto/ecdsa", "crypto/rsa", "encoding/xml", "pkcs7", "runtime/security"} {
		if strings.Contains(linked, name+"\n") || !strings.Contains(linked, "runtime/dds\n") {
			t.Errorf("it links %s, or not the runtime", name)
		}
	}
}

// BenchmarkThroughput keeps both ends in one process, for the profiler. make bench compares with peers.
func BenchmarkThroughput(b *testing.B) {
	for name, shared := range transports {
		for _, size := range []int{64, 1024, 1 << 20} {
			b.Run(fmt.Sprint(name, "/", size), func(b *testing.B) {
				s := overLoopback(b, "", shared)
				s.reader.OnSample(func(*kit.Reading, dds.SampleInfo) {})
				sent := kit.Reading{Data: make([]byte, size)}
				b.SetBytes(int64(size))
				b.ReportAllocs()
				for b.Loop() {
					kit.Check(b, s.writer.Write(b.Context(), &sent))
				}
				kit.Check(b, s.writer.WaitAcked(b.Context()))
			})
		}
	}
}
