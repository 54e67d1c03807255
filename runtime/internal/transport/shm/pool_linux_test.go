package shm

import (
	"bytes"
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/zdds-go/zdds/runtime/internal/buffer"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

const sampleSize = 100_000

// lender is a pool and a link whose receiver takes chunks.
type lender struct {
	*testing.T
	pool     *Pool
	in       *Inbox
	out      *Outbox
	refusals <-chan error
}

// chunksLeft counts the process's mappings and descriptors of chunks.
func chunksLeft(t *testing.T) int {
	maps, err := os.ReadFile("/proc/self/maps")
	if err != nil {
		t.Fatal(err)
	}
	descriptors, _ := filepath.Glob("/proc/self/fd/*")
	for _, name := range descriptors {
		target, _ := os.Readlink(name) // that of the listing has gone
		maps = append(maps, target...)
	}
	return strings.Count(string(maps), "zdds-sample")
}

func newLender(t *testing.T) *lender {
	l := &lender{T: t, pool: new(Pool)}
	t.Cleanup(func() {
		l.pool.Close()
		if n := chunksLeft(t); n != 0 {
			t.Errorf("%d mappings and descriptors are left", n)
		}
	})
	l.in, l.refusals = listen(t)
	l.out = l.start(dial(t, l.in))
	return l
}

func (l *lender) start(out *Outbox) *Outbox {
	if err := out.Write([]byte("first"), nil); err != nil {
		l.Fatal(err)
	}
	drain(l.in)
	return out
}

func (l *lender) filled(with byte) *buffer.Buffer {
	b := l.pool.Get(sampleSize)
	if b == nil {
		l.Fatal("the pool has no chunk")
	}
	copy(b.Bytes, bytes.Repeat([]byte{with}, sampleSize))
	return b
}

// send returns where the sample lay.
func (l *lender) send(out *Outbox, with byte) *byte {
	b := l.filled(with)
	defer buffer.Put(b)
	if !out.Offer(b) || out.Attach([]byte("head"), b) != nil {
		l.Fatal("the sample was not taken")
	}
	return &b.Bytes[0]
}

// hold returns the next sample, which the caller puts back.
func (l *lender) hold() (held *buffer.Buffer) {
	for held == nil && l.in.Wait() {
		l.in.Poll(func(datagram []byte, _ wire.Locator) {
			if a := l.in.Attached(); a != nil && string(datagram) == "head" {
				held = buffer.Refer(a.Bytes, a.Owner())
			}
		})
	}
	return held
}

func (l *lender) expect(sample []byte, with byte) {
	l.Helper()
	if n := bytes.Count(sample, []byte{with}); n != sampleSize {
		l.Errorf("%d of %d bytes are %d", n, len(sample), with)
	}
}

func (l *lender) idle() {
	for empty := false; !empty; {
		empty = l.pool.Sweep()
	}
	for idle := false; !idle; drain(l.in) {
		var err error
		idle, err = l.out.Check()
		if err != nil {
			l.Fatal(err)
		}
	}
}

func TestChunkIsUsedAgainOnlyOnceItIsReturned(t *testing.T) {
	l := newLender(t)
	first := l.send(l.out, 1)
	if l.send(l.out, 2) == first {
		t.Fatal("a chunk was used again before it was read")
	}
	held := l.hold()
	buffer.Put(l.hold())
	for range 3 {
		l.send(l.out, 3)
		buffer.Put(l.hold())
	}
	l.expect(held.Bytes, 1)
	buffer.Put(held)
	if len(l.pool.chunks) != 2 || !l.pool.chunks[0].free() {
		t.Errorf("the pool has %d chunks, and the first is free: %v", len(l.pool.chunks), l.pool.chunks[0].free())
	}
}

func TestSlowReceiverKeepsItsSampleButNotThePool(t *testing.T) {
	l := newLender(t)
	l.send(l.out, 1)
	held := l.hold()
	l.idle()
	l.send(l.out, 2)
	next := l.hold()
	l.expect(held.Bytes, 1)
	keptTooLong := held.Bytes
	buffer.Put(held)
	l.expect(keptTooLong, 0)
	l.expect(next.Bytes, 2)
	buffer.Put(next)
	l.idle()
	if n := chunksLeft(t); n != 0 {
		t.Errorf("an idle pool leaves %d mappings and descriptors", n)
	}
}

func TestSamplesOutlastTheirLink(t *testing.T) {
	l := newLender(t)
	out, err := Dial(l.in.Address())
	if err != nil {
		t.Fatal(err)
	}
	for len(*l.in.senders.Load()) < 2 {
		l.in.Wait()
	}
	l.send(l.start(out), 1)
	out.Close()
	buffer.Put(l.filled(2))
	held := l.hold()
	for len(*l.in.senders.Load()) > 1 && l.in.Wait() {
		drain(l.in)
	}
	l.expect(held.Bytes, 1)
	buffer.Put(held)
}

func TestPoolIsBounded(t *testing.T) {
	l := newLender(t)
	var all []*buffer.Buffer
	for b := l.pool.Get(1); b != nil; b = l.pool.Get(1) {
		all = append(all, b)
	}
	if len(all) == 0 || len(all) > maxChunks || l.pool.Get(maxChunk) != nil {
		t.Errorf("the pool gave %d chunks, or one that is too large", len(all))
	}
	for _, b := range all {
		buffer.Put(b)
	}
	buffer.Put(l.filled(1)) // it takes the place of a smaller one
}

func TestReceiverCannotWriteToAChunk(t *testing.T) {
	l := newLender(t)
	l.send(l.out, 1)
	held := l.hold()
	defer buffer.Put(held)
	if err := unix.Mprotect(held.Owner().(*borrowed).memory, unix.PROT_READ|unix.PROT_WRITE); !errors.Is(err, unix.EACCES) {
		t.Errorf("making it writable gave %v", err)
	}
}

func TestNothingIsOfferedUntilTheReceiverSaysSo(t *testing.T) {
	l := newLender(t)
	b := l.filled(1)
	defer buffer.Put(b)
	if dial(t, l.in).Offer(b) {
		t.Error("a chunk was offered")
	}
}

func TestBadReferencesCutTheSenderOff(t *testing.T) {
	attach := func(slot, offset, length uint32) func(*lender) {
		return func(l *lender) {
			_, _ = binary.Encode(l.out.segment[l.out.at+recordHeader:], binary.NativeEndian, []uint32{slot, offset, length})
			_ = l.out.send(tagAttached|referenceSize, referenceSize)
		}
	}
	pass := func(size int, sealed bool) func(*lender) {
		return func(l *lender) {
			fd, _ := createFile("bad", size)
			defer unix.Close(fd)
			if sealed {
				_ = seal(fd, 0)
			}
			_ = passFile(l.out.socket, fd)
			_ = l.out.send(tagMap|1, 0)
		}
	}
	for name, spoil := range map[string]func(*lender){
		"unknown slot": attach(1, 0, 8), "past the end": attach(0, 1<<17-4, 8), "wrapping": attach(0, 1<<32-4, 8),
		"short":       func(l *lender) { _ = l.out.send(tagAttached|4, 4) },
		"no file":     func(l *lender) { _ = l.out.send(tagMap|1, 0) },
		"slot in use": func(l *lender) { _ = l.out.send(tagMap, 0) },
		"unsealed":    pass(minChunk, false), "odd size": pass(minChunk+4096, true), "huge": pass(2*maxChunk, true),
	} {
		t.Run(name, func(t *testing.T) {
			l := newLender(t)
			l.send(l.out, 1)
			buffer.Put(l.hold())
			spoil(l)
			if passed := drain(l.in); passed != 0 || len(l.refusals) != 1 {
				t.Errorf("%d datagrams were passed on, with %d refusals", passed, len(l.refusals))
			}
		})
	}
}
