package dds_test

import (
	"bytes"
	"errors"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"strings"
	"testing"
	"time"

	"github.com/zdds-go/zdds/runtime/dds"
	kit "github.com/zdds-go/zdds/runtime/internal/testkit"
	"github.com/zdds-go/zdds/runtime/qos"
)

// lend writes a reading of size bytes into a loan of a few more.
func lend(t testing.TB, w readingWriter, seq uint32, size int) error {
	v := kit.Reading{Sensor: 1}
	return dds.WriteLoaned(kit.Within(t, time.Minute), w, &v, &v.Data, size+7, func() error {
		v.Seq, v.Data = seq, v.Data[:copy(v.Data, kit.Pattern(seq, size))]
		return nil
	})
}

// intact tells, of each value that a reader is lent, whether it is what lend wrote.
func intact(r readingReader, sizes []int) <-chan bool {
	results := make(chan bool, 1000)
	r.OnLoan(func(v *kit.Reading, info dds.SampleInfo) {
		if info.Valid {
			results <- bytes.Equal(v.Data, kit.Pattern(v.Seq, sizes[int(v.Seq)%len(sizes)]))
		}
	})
	return results
}

func TestLoansReachEveryKindOfReader(t *testing.T) {
	sizes := []int{100_000, 0, 1, 300_001, 9000, 40_000}
	overLoopback(t, func(t *testing.T, a, b *dds.Participant) {
		w, copying := readingPair(t, a, b, "t")
		lent := []<-chan bool{
			intact(kit.Must(kit.NewReadingReader(a, "t", qos.Reader{})), sizes),
			intact(kit.Must(kit.NewReadingReader(b, "t", qos.Reader{})), sizes),
			intact(kit.Must(kit.NewReadingReader(b, "t", qos.Reader{Representation: qos.XCDR2})), sizes),
		}
		kit.Check(t, w.WaitMatched(kit.Within(t, time.Minute), 4))
		const count = 120 // more than a reader queues in shared memory
		for seq := range uint32(count) {
			kit.Check(t, lend(t, w, seq, sizes[int(seq)%len(sizes)]))
			for i, results := range lent {
				if !<-results {
					t.Fatalf("reader %d was lent a bad sample %d", i, seq)
				}
			}
		}
		for seq := range uint32(count) {
			var v kit.Reading
			kit.Must(copying.Take(kit.Within(t, time.Minute), &v))
			if v.Seq != seq || !bytes.Equal(v.Data, kit.Pattern(seq, sizes[int(seq)%len(sizes)])) {
				t.Fatalf("sample %d changed while it was queued", seq)
			}
		}
	})
}

func TestLoanThatFailsWritesNothing(t *testing.T) {
	inLab(t, func(l *lab) {
		w, r := l.writerIn(l.join(dds.Config{Limits: dds.Limits{SampleSize: 100_000}}), qos.Writer{}), l.reader(qos.Reader{})
		l.settle()
		var v kit.Reading
		l.fails(dds.WriteLoaned(l.Context(), w, &v, &v.Data, 50_000, func() error { return io.EOF }), io.EOF)
		l.fails(lend(l, w, 1, 200_000), dds.ErrTooLarge)
		l.fails(lend(l, w, 1, 99_990), dds.ErrTooLarge)
		equal(l, dds.WriteLoaned(l.Context(), w, &v, &v.Data, -1, nil) != nil, true)
		equal(l, v.Data, nil)
		l.ok(lend(l, w, 2, 50_000))
		l.takes(r, "1:2")
	})
}

// joinSharing returns a participant that uses the system's shared memory.
func joinSharing(t *testing.T) *dds.Participant {
	if runtime.GOOS != "linux" {
		t.Skip("this system has no shared memory")
	}
	return kit.Join(t, dds.Config{Domain: 57, DomainTag: t.Name(), Discovery: dds.DiscoverLocalhost, SharedMemory: dds.On})
}

func expectNoChunks(t *testing.T) {
	t.Helper()
	if maps := kit.Must(os.ReadFile("/proc/self/maps")); strings.Contains(string(maps), "zdds-sample") {
		t.Error("a chunk is still mapped")
	}
}

func TestLoanIsReturnedWhenItsTakerPanics(t *testing.T) {
	p := joinSharing(t)
	w, r := readingPair(t, p, p, "t")
	shared := false
	take := func() {
		defer func() { shared = recover() != nil }()
		defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
		err := r.TakeLoans(kit.Within(t, time.Minute), func(v *kit.Reading, _ *dds.SampleInfo) error {
			v.Data[0]++ // which faults in shared memory
			return io.EOF
		})
		if !errors.Is(err, io.EOF) {
			t.Fatal(err)
		}
	}
	for seq := uint32(0); !shared; seq++ {
		if seq == 1000 {
			t.Fatal("no sample came in shared memory")
		}
		kit.Check(t, lend(t, w, seq, 1<<20))
		take()
	}
	kit.Check(t, p.Close())
	expectNoChunks(t)
}

func TestLoansNeedNoCopyAndLeaveNothing(t *testing.T) {
	p := joinSharing(t)
	w, r := readingPair(t, p, p, "t")
	kit.Must(kit.NewReadingReader(p, "t", qos.Reader{})) // it closes with samples queued
	kit.Check(t, w.WaitMatched(kit.Within(t, time.Minute), 2))
	var kept []byte
	faulted := make(chan bool, 1)
	r.OnLoan(func(v *kit.Reading, info dds.SampleInfo) {
		if info.Valid {
			kept = v.Data
			defer func() { faulted <- recover() != nil }()
			defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
			v.Data[0]++
		}
	})
	// The first samples are copied, until the link is up.
	for seq, shared := uint32(0), false; !shared; seq++ {
		if seq == 1000 {
			t.Fatal("no sample came in memory that the reader cannot write")
		}
		kit.Check(t, lend(t, w, seq, 1<<20))
		shared = <-faulted
	}
	kit.Check(t, r.WaitHandler(kit.Within(t, time.Minute)))
	kit.Check(t, p.Close())
	expectNoChunks(t)
	if bytes.Count(kept, []byte{0}) != len(kept) {
		t.Error("a loan that was kept too long is not blank")
	}
}

func TestWarmLoanAllocatesNothing(t *testing.T) {
	overLoopback(t, func(t *testing.T, a, b *dds.Participant) {
		w, r := readingPair(t, a, b, "t")
		ctx, v, got := kit.Within(t, time.Minute), new(kit.Reading), make(chan struct{}, 2)
		r.OnLoan(func(*kit.Reading, dds.SampleInfo) { got <- struct{}{} })
		trip := func() {
			kit.Check(t, dds.WriteLoaned(ctx, w, v, &v.Data, 100_000, func() error { return nil }))
			<-got
		}
		testing.AllocsPerRun(500, trip)
		if n := testing.AllocsPerRun(500, trip); n != 0 && !kit.Race {
			t.Errorf("a loan took %v allocations", n)
		}
	})
}
