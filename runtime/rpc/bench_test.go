package rpc_test

import (
	"context"
	"io"
	"os"
	"os/exec"
	"slices"
	"testing"
	"time"

	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/internal/testkit"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/runtime/rpc"
)

const serverVariable = "ZDDS_TEST_RPC_SERVER"

func onLoopback() *dds.Participant {
	return testkit.Must(dds.NewParticipant(dds.Config{Domain: 87, Discovery: dds.DiscoverLocalhost}))
}

func TestMain(m *testing.M) {
	if os.Getenv(serverVariable) == "" {
		os.Exit(m.Run())
	}
	p := onLoopback()
	testkit.Must(rpc.Serve(p, "Echo", rpc.Config{}, func(_ context.Context, v *testkit.Reading) (*testkit.Reading, error) { return v, nil }))
	pong := testkit.Must(testkit.NewReadingWriter(p, "Pong", qos.Writer{}))
	testkit.Must(testkit.NewReadingReader(p, "Ping", qos.Reader{})).OnSample(func(v *testkit.Reading, _ dds.SampleInfo) {
		_ = pong.Write(context.Background(), v) // the benchmark would time out
	})
	kept := testkit.Must(testkit.NewReadingReader(p, "KeptPing", qos.Reader{}))
	go func() {
		for s, err := range kept.Samples(context.Background()) {
			if err == nil {
				_ = pong.Write(context.Background(), &s.Value)
			}
		}
	}()
	_, _ = io.Copy(io.Discard, os.Stdin) // it ends with the benchmark
	_ = p.Close()
}

// BenchmarkRoundTrip times a call to another process beside a bare round trip. ZDDS_SHM=off makes it use UDP.
func BenchmarkRoundTrip(b *testing.B) {
	server := exec.Command(os.Args[0])
	server.Env, server.Stderr = append(os.Environ(), serverVariable+"=1"), os.Stderr
	stdin := testkit.Must(server.StdinPipe())
	testkit.Check(b, server.Start())
	p, ctx := onLoopback(), testkit.Within(b, 10*time.Minute)
	defer func() {
		testkit.Check(b, p.Close())
		testkit.Check(b, stdin.Close())
		testkit.Check(b, server.Wait())
	}()
	client := testkit.Must(rpc.NewClient[testkit.Reading, testkit.Reading](p, "Echo", rpc.Config{}))
	ping, pong := testkit.Must(testkit.NewReadingWriter(p, "Ping", qos.Writer{})), testkit.Must(testkit.NewReadingReader(p, "Pong", qos.Reader{}))
	testkit.Check(b, ping.WaitMatched(ctx, 1))
	testkit.Check(b, pong.WaitMatched(ctx, 1))
	keptPing := testkit.Must(testkit.NewReadingWriter(p, "KeptPing", qos.Writer{}))
	testkit.Check(b, keptPing.WaitMatched(ctx, 1))
	testkit.Check(b, client.WaitServer(ctx))

	for _, size := range []struct {
		name  string
		bytes int
	}{{"16B", 4}, {"1KiB", 1 << 10}, {"64KiB", 64 << 10}} {
		request, reply := &testkit.Reading{Data: make([]byte, size.bytes)}, new(testkit.Reading)
		b.Run(size.name+"/bare", func(b *testing.B) {
			timeEach(b, func() {
				testkit.Must(0, ping.Write(ctx, request))
				testkit.Must(pong.Take(ctx, reply))
			})
		})
		b.Run(size.name+"/kept", func(b *testing.B) { // each side takes into a new value, as in a call
			timeEach(b, func() {
				testkit.Must(0, keptPing.Write(ctx, request))
				testkit.Must(pong.Take(ctx, new(testkit.Reading)))
			})
		})
		b.Run(size.name+"/call", func(b *testing.B) { timeEach(b, func() { testkit.Must(client.Call(ctx, request)) }) })
	}
}

func timeEach(b *testing.B, trip func()) {
	b.ReportAllocs()
	times := make([]time.Duration, 0, 1<<20)
	for epoch := time.Now(); b.Loop(); {
		began := time.Since(epoch)
		trip()
		times = append(times, time.Since(epoch)-began)
	}
	slices.Sort(times)
	b.ReportMetric(float64(times[len(times)/2]), "median-ns")
}
