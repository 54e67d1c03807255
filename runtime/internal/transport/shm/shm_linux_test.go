package shm

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"
	"unsafe"

	"go.uber.org/goleak"
	"golang.org/x/sys/unix"

	"github.com/zdds-go/zdds/runtime/internal/wire"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func listen(t *testing.T) (*Inbox, <-chan error) {
	refusals := make(chan error, 8)
	in, err := Listen(Options{Admit: func() {}, Refused: func(err error) { refusals <- err }})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = in.Close() })
	return in, refusals
}

// dial returns an Outbox that the Inbox has taken in, and that rings as another process would.
func dial(t *testing.T, in *Inbox) *Outbox {
	before := len(*in.senders.Load())
	out, err := Dial(in.Address())
	if err != nil {
		t.Fatal(err)
	}
	out.inProcess = nil
	t.Cleanup(out.Close)
	for len(*in.senders.Load()) == before {
		in.Wait()
	}
	return out
}

func drain(in *Inbox) (count int) {
	for in.Poll(func([]byte, wire.Locator) { count++ }) {
	}
	return count
}

func residentBytes(t *testing.T, s segment) (total int) {
	pages := make([]byte, len(s)/os.Getpagesize()+1)
	if _, _, errno := unix.Syscall(unix.SYS_MINCORE, uintptr(unsafe.Pointer(&s[0])), uintptr(len(s)), uintptr(unsafe.Pointer(&pages[0]))); errno != 0 {
		t.Fatal(errno)
	}
	return bytes.Count(pages, []byte{1}) * os.Getpagesize()
}

func TestStreamLongerThanTheSegmentArrivesWhole(t *testing.T) {
	in, _ := listen(t)
	out := dial(t, in)
	const count = 4000
	pattern := make([]byte, MaxDatagram+count)
	_, _ = rand.NewChaCha8([32]byte{}).Read(pattern)
	datagram := func(n int) []byte { return pattern[n:][:n*7919%(MaxDatagram+1)>>(n%3*5)] }
	done := make(chan struct{})
	go func() {
		defer close(done)
		for n := 0; n < count && in.Wait(); {
			in.Poll(func(b []byte, _ wire.Locator) {
				if !bytes.Equal(b, datagram(n)) {
					t.Errorf("datagram %d differs", n)
				}
				n++
			})
		}
	}()
	for n := range count {
		out.waitBudget = time.Minute // a busy machine is not what is under test
		if d := datagram(n); out.Write(d[:len(d)/3], d[len(d)/3:]) != nil {
			t.Fatalf("datagram %d was not sent", n)
		}
	}
	<-done
}

func TestFullSegmentHoldsItsCapacityAndRecovers(t *testing.T) {
	for _, size := range []int{40, 1472, 45100, MaxDatagram} {
		in, _ := listen(t)
		out, written, datagram := dial(t, in), 0, make([]byte, size)
		out.waitBudget = 0
		for ; out.Write(datagram, nil) == nil; out.waitBudget = 0 {
			written++
		}
		if got := drain(in); got != written || got*size < Capacity || out.Write(datagram, nil) != nil {
			t.Errorf("size %d: wrote %d, read %d", size, written, got)
		}
	}
}

func TestMemoryFollowsTheTraffic(t *testing.T) {
	in, _ := listen(t)
	out := dial(t, in)
	for range 20000 {
		if out.Write(make([]byte, 200), nil) != nil || drain(in) != 1 {
			t.Fatal("a datagram was lost")
		}
	}
	if got := residentBytes(t, out.segment); got > 2*warmBytes+5*os.Getpagesize() {
		t.Errorf("light traffic keeps %d bytes", got)
	}
	for range 100 {
		_ = out.Write(make([]byte, MaxDatagram), nil)
	}
	drain(in)
	for checks := 0; ; checks++ {
		if idle, err := out.Check(); idle {
			break
		} else if err != nil || checks > quietChecks {
			t.Fatalf("not idle after %d checks: %v", checks, err)
		}
	}
	if got := residentBytes(t, out.segment); got > (lightBlocks+2)*blockSize {
		t.Errorf("a past burst keeps %d bytes", got)
	}
	if out.Write([]byte("still"), nil) != nil || drain(in) != 1 {
		t.Error("the link no longer works")
	}
}

// Whatever is written over a segment, either the link still works or its sender finds out.
func TestScribblingNeverGoesUnnoticed(t *testing.T) {
	for seed := range uint64(300) {
		t.Run("", func(t *testing.T) {
			in, _ := listen(t)
			random, out := rand.New(rand.NewPCG(seed, 0)), dial(t, in)
			out.waitBudget = 0
			var err error
			for range random.IntN(20) {
				err = errors.Join(err, out.Write(make([]byte, random.IntN(MaxDatagram)>>random.IntN(12)), nil))
				if random.IntN(2) == 0 {
					drain(in)
				}
			}
			next := int((*in.senders.Load())[0].watched.Load())
			words := []int{asleepWord, waitingWord, releasedWord, consumedWord, next, next + 4, out.at}
			for range 1 + random.IntN(3) {
				values := []uint32{0, 1, 1<<32 - 1, random.Uint32(), tagDatagram | random.Uint32N(1<<17), tagJump | random.Uint32N(2*blocks)}
				out.segment.word(words[random.IntN(len(words))]).Store(values[random.IntN(len(values))])
			}
			drain(in)
			arrived := false
			for range stalledChecks + 3 {
				err = errors.Join(err, out.Write([]byte("after"), nil))
				for in.Poll(func(b []byte, _ wire.Locator) { arrived = arrived || string(b) == "after" }) {
				}
				_, failure := out.Check()
				err = errors.Join(err, failure)
			}
			if !arrived && err == nil {
				t.Errorf("seed %d: the link is dead and the sender does not know", seed)
			}
		})
	}
}

func TestUnsafeFilesAreRefused(t *testing.T) {
	in, refusals := listen(t)
	for _, c := range []struct{ size, seals int }{{segmentSize, 0}, {segmentSize / 2, unix.F_SEAL_SHRINK}} {
		file, err := unix.MemfdCreate("test", unix.MFD_ALLOW_SEALING)
		err = errors.Join(err, unix.Ftruncate(file, int64(c.size)))
		_, sealing := unix.FcntlInt(uintptr(file), unix.F_ADD_SEALS, c.seals)
		socket, connecting := connect(in.Address())
		if err := errors.Join(err, sealing, connecting, unix.Sendmsg(socket, []byte{version}, unix.UnixRights(file), nil, 0)); err != nil {
			t.Fatal(err)
		}
		if err := <-refusals; !strings.Contains(err.Error(), "not a sealed segment") || len(*in.senders.Load()) != 0 {
			t.Errorf("%+v: %v", c, err)
		}
		_, _ = unix.Close(file), unix.Close(socket)
	}
}

func TestCloseDuringPollLeavesTheDatagramReadable(t *testing.T) {
	in, _ := listen(t)
	sent := bytes.Repeat([]byte{7}, 2*inPlace)
	if err := dial(t, in).Write(sent, nil); err != nil {
		t.Fatal(err)
	}
	found := in.Poll(func(b []byte, _ wire.Locator) {
		if in.Close() != nil || !bytes.Equal(b, sent) {
			t.Error("closing failed or spoilt the datagram")
		}
	})
	if !found || in.count.Load() != 0 {
		t.Errorf("found %v, with %d senders left", found, in.count.Load())
	}
}
