package rpc

import (
	"context"
	"sync"
	"time"
)

// workers are the goroutines that run a server's handlers.
//
// One at a time, the taker, takes requests, and it answers each itself. It stays the taker while
// handlers are quick. After a slow one, or when the watchdog finds one still running, it gives
// the part to a new worker and ends with its handler. At the limit, the next worker whose handler returns takes the part.
type workers struct {
	server *Server
	epoch  time.Time
	ended  chan struct{} // closed when the last has returned

	mu      sync.Mutex
	running int
	vacant  bool      // there is no taker
	busy    *exchange // the taker's, while it is in a handler
	slow    bool      // the last handler that returned was

	watchdog *time.Timer
	watching bool
	// entries counts the taker's handlers, and seen is its value when the watchdog last looked.
	entries, seen uint64
}

func (w *workers) start(s *Server) {
	w.server, w.epoch, w.ended, w.running = s, time.Now(), make(chan struct{}), 1
	w.watchdog = time.AfterFunc(time.Hour, w.watch)
	w.watchdog.Stop()
	go w.run()
}

// run starts as the taker.
func (w *workers) run() {
	s, x := w.server, new(exchange)
	for taker := true; taker; {
		var err error
		x.info, err = s.take(context.Background(), &x.request)
		if err != nil {
			s.cancel() // the participant may have closed
			w.exit()
			return
		}
		if !x.info.Valid {
			continue
		}
		timed := w.enter(x)
		slow := w.respond(x, timed)
		taker = w.leave(x, timed, slow)
	}
}

// respond reports whether the handler was timed and found slow.
func (w *workers) respond(x *exchange, timed bool) (slow bool) {
	var began time.Duration
	if timed {
		began = time.Since(w.epoch)
	}
	answered := w.server.answer(x)
	slow = timed && time.Since(w.epoch)-began > slowHandler
	if answered {
		w.server.send(x)
	}
	x.reply.body = nil
	if cap(x.request.payload) > maxKeptPayload {
		x.request.payload = nil
	}
	return slow
}

// enter reports whether to time the handler.
func (w *workers) enter(x *exchange) (timed bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.slow || w.server.config.Concurrency == 1 {
		w.replaceTaker()
		return true
	}
	w.busy = x
	w.entries++
	if !w.watching {
		w.watching, w.seen = true, w.entries
		w.watchdog.Reset(takeOverTime)
	}
	return w.entries%timeEvery == 0
}

// leave reports whether the worker is the taker.
func (w *workers) leave(x *exchange, timed, slow bool) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	overtaken := !timed && w.busy != x // by the watchdog
	w.slow = slow || overtaken
	switch {
	case w.busy == x:
		w.busy = nil
	case w.vacant:
		w.vacant = false
	default:
		w.retire()
		return false
	}
	return true
}

func (w *workers) exit() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.retire()
}

func (w *workers) retire() {
	w.running--
	if w.running == 0 {
		close(w.ended)
	}
}

func (w *workers) replaceTaker() {
	w.busy, w.vacant = nil, w.running == w.server.config.Concurrency
	if !w.vacant {
		w.running++
		go w.run()
	}
}

func (w *workers) watch() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.watching = w.entries != w.seen
	if w.watching {
		w.seen = w.entries
		w.watchdog.Reset(takeOverTime)
	} else if w.busy != nil {
		w.slow = true
		w.replaceTaker()
	}
}
