//go:build interop

package interop

import (
	"fmt"
	"testing"

	"github.com/zdds-go/zdds/interop/harness"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/qos"
)

// Sizes of a sample that fits in a datagram, and of one that is sent in fragments.
var wholeAndFragmented = []int{64, 200_000}

// request has no two bytes alike, so that any change of order shows.
var request = dds.SampleIdentity{
	Writer:   dds.GUID{Prefix: dds.GUIDPrefix{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12}, Entity: 0x0d0e0f10},
	Sequence: 0x1112131415161718,
}

func TestRelatedIdentityReachesFastDDS(t *testing.T) {
	withProbes(t, dds.Config{}, func(t probeTest) {
		sub, w := t.host.Sub(harness.FastDDS, harness.Options{}), t.writer()
		t.check(w.WaitMatched(t.ctx, 1))
		want := fmt.Sprintf("writer=%x sequence=%d", request.Writer.Bytes(), request.Sequence)
		for seq, size := range wholeAndFragmented {
			t.write(w, seq, size, dds.WriteOptions{Related: request})
			sub.Await(fmt.Sprintf("sample seq=%d size=%d", seq, size))
			if got, _ := sub.Within(0, "related"); !got.Is(want) {
				t.Errorf("%d bytes came with %q, want %q", size, got, want)
			}
		}
	})
}

func TestRelatedIdentityComesFromFastDDS(t *testing.T) {
	withProbes(t, dds.Config{}, func(t probeTest) {
		pub := t.host.Pub(harness.FastDDS, harness.Options{})
		r := t.readerOf(pub, qos.Reader{})
		cross := func(want dds.SampleIdentity) {
			for seq, size := range wholeAndFragmented {
				pub.Write(1, seq, size)
				if got := t.wantSample(r, 1, seq).Related; got != want {
					t.Errorf("%d bytes are related to %v, want %v", size, got, want)
				}
			}
		}
		cross(dds.SampleIdentity{})
		pub.Do("relate %x %d", request.Writer.Bytes(), request.Sequence)
		cross(request)
	})
}

// The addressee has a neighbour in its participant, and a third reader is in another.
func TestDirectedSampleStallsNoOtherReader(t *testing.T) {
	eachVendor(t, dds.Config{}, func(t probeTest, impl harness.Implementation) {
		w := t.writer()
		addressed := t.host.Sub(impl, harness.Options{SecondReader: true})
		t.check(w.WaitMatched(t.ctx, 2))
		readers := t.p.Subscriptions()
		other := t.host.Sub(impl, harness.Options{})
		t.check(w.WaitMatched(t.ctx, 3))

		seq := 0
		for _, size := range wholeAndFragmented {
			for _, reader := range readers {
				t.write(w, seq, size, dds.WriteOptions{To: reader.GUID})
				addressed.Await(fmt.Sprintf("sample seq=%d size=%d", seq, size))
				t.check(w.WaitAcked(t.ctx))
				directed := fmt.Sprint("sample seq=", seq)
				seq++

				t.write(w, seq, 64, dds.WriteOptions{})
				for _, sub := range []*harness.Peer{addressed, addressed, other} {
					sub.Await(fmt.Sprint("sample seq=", seq))
				}
				seq++
				other.Never(0, directed)
				if impl.Vendor != harness.VendorCyclone { // which gives a sample to all readers of a participant
					addressed.Never(0, directed)
				}
			}
		}
	})
}

func TestCycloneWriteDisposeIsAValueAndANotice(t *testing.T) {
	withProbes(t, dds.Config{}, func(t probeTest) {
		pub := t.host.Pub(harness.Cyclone, harness.Options{})
		r := t.readerOf(pub, qos.Reader{})
		for key, size := range wholeAndFragmented {
			pub.Do("write-dispose %d 5 %d", key, size)
			t.wantSample(r, key, 5)
			t.wantNotice(r, key, dds.Disposed)
		}
	})
}
