package buffer

import "testing"

func TestClasses(t *testing.T) {
	lastClass, lastCapacity := 0, smallest
	for lastCapacity < MaxSize {
		size := lastCapacity + 1
		class, capacity := classOf(size)
		if class != lastClass+1 || class >= classes || capacity < size || capacity-size > capacity/5 {
			t.Fatalf("%d bytes get class %d of %d bytes, after class %d", size, class, capacity, lastClass)
		}
		if full, _ := classOf(capacity); full != class {
			t.Fatalf("%d bytes get class %d, want %d", capacity, full, class)
		}
		lastClass, lastCapacity = class, capacity
	}
}

func TestGetGivesTheSizeAsked(t *testing.T) {
	var c Cache
	for _, size := range []int{0, 1, 64, 65, 80, 70, 16 << 10, 16<<10 + 1, 1 << 20, 3} {
		b := c.Get(size)
		if len(b.Bytes) != size {
			t.Errorf("got %d bytes, want %d", len(b.Bytes), size)
		}
		c.Put(b)
	}
}

func TestHeldBufferIsNotReused(t *testing.T) {
	var c Cache
	b := c.Copy([]byte("held"))
	b.Hold()
	c.Put(b)
	if other := c.Copy([]byte("next")); other == b || string(b.Contents()) != "held" {
		t.Fatal("a held buffer was handed out")
	}
	c.Put(b)
	if c.Get(4) != b {
		t.Error("a released buffer was not reused")
	}
}

func TestEmptyPayloadNeedsNoBuffer(t *testing.T) {
	var c Cache
	b := c.Copy(nil)
	if b != nil || b.Contents() != nil {
		t.Errorf("got %v", b)
	}
	c.Put(b)
}

func TestCacheIsBounded(t *testing.T) {
	const size = 16 << 10
	var c Cache
	var held []*Buffer
	for range 2 * cachedMemory / size {
		held = append(held, c.Get(size))
	}
	for _, b := range held {
		c.Put(b)
	}
	if c.memory != cachedMemory {
		t.Errorf("the cache holds %d bytes, want %d", c.memory, cachedMemory)
	}
}

func TestWarmCacheAllocatesNothing(t *testing.T) {
	var c Cache
	if n := testing.AllocsPerRun(100, func() { c.Put(c.Get(1000)) }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}
