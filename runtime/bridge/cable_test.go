package bridge_test

import (
	"errors"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
)

// A cable is a site's way to the server. Like TCP, it buffers what it cannot carry yet.
// Writes never block, since virtual time stands still while a goroutine waits for the writer's lock.
type cable struct {
	to nats.InProcessConnProvider
	// up and down are the bytes that have crossed.
	up, down atomic.Int64

	mu sync.Mutex
	// mended is nil unless the cable is cut.
	mended chan struct{}
	// rate is in bytes a second each way, shared fairly by the connections. Zero is no limit.
	rate int
	busy [2]time.Time
}

// cut has the cable carry nothing, and tell nobody.
func (c *cable) cut() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.mended = make(chan struct{})
}

func (c *cable) mend() {
	c.mu.Lock()
	defer c.mu.Unlock()
	close(c.mended)
	c.mended = nil
}

func (c *cable) limit(rate int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.rate = rate
}

func (c *cable) InProcessConn() (net.Conn, error) {
	c.mu.Lock()
	cut := c.mended != nil
	c.mu.Unlock()
	if cut {
		return nil, errors.New("the cable is cut")
	}
	server, err := c.to.InProcessConn()
	if err != nil {
		return nil, err
	}
	near, far := net.Pipe()
	go c.carry(far, server, 0, &c.up)
	go c.carry(server, far, 1, &c.down)
	return near, nil
}

// carry goes on after its source has closed, as TCP does, if the cable is mended within a minute.
func (c *cable) carry(from, to net.Conn, direction int, count *atomic.Int64) {
	chunks, closed := make(chan []byte, 1<<14), make(chan struct{})
	go func() {
		defer close(closed)
		defer close(chunks)
		for buffer := make([]byte, 64<<10); ; {
			n, err := from.Read(buffer)
			if err != nil {
				return
			}
			chunks <- slices.Clone(buffer[:n])
		}
	}()
	defer to.Close()
	for chunk := range chunks {
		for len(chunk) > 0 {
			n, ok := c.admit(len(chunk), direction, closed)
			if !ok {
				return
			}
			if _, err := to.Write(chunk[:n]); err != nil {
				break
			}
			count.Add(int64(n))
			chunk = chunk[n:]
		}
	}
	c.admit(0, direction, closed)
}

// admit waits until some bytes have crossed, and returns how many.
func (c *cable) admit(n, direction int, closed <-chan struct{}) (_ int, ok bool) {
	c.mu.Lock()
	mended, done := c.mended, time.Now()
	if c.rate > 0 {
		n = min(n, 1500)
		if c.busy[direction].After(done) {
			done = c.busy[direction]
		}
		done = done.Add(time.Duration(n) * time.Second / time.Duration(c.rate))
		c.busy[direction] = done
	}
	c.mu.Unlock()
	time.Sleep(time.Until(done))
	if mended == nil {
		return n, true
	}
	select {
	case <-mended:
		return n, true
	case <-closed:
	}
	select {
	case <-mended:
		return n, true
	case <-time.After(time.Minute):
		return 0, false
	}
}
