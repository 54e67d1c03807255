package ddstest

import (
	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/transport"
)

// Process is one program on a Host, and a value for dds.Config.Network. It can be paused
// or killed while the host's other programs run on.
type Process struct {
	*Host

	// The network's lock guards these.
	dead    bool
	resumed chan struct{} // nil unless it is paused; Resume closes it
	held    []func()      // what it did while paused, to take effect in order on Resume
}

var _ transport.Host = (*Process)(nil)

// NewProcess adds a program to the host.
func (h *Host) NewProcess() *Process {
	h.network.mu.Lock()
	defer h.network.mu.Unlock()
	p := &Process{Host: h, dead: h.dead}
	h.processes = append(h.processes, p)
	return p
}

// Pause stops the process's participants, as SIGSTOP would. Their timers do not fire, and what
// is sent to them waits in their sockets, which may overflow. The test's own goroutines run on,
// but nothing that they write leaves. Call Resume or Kill before closing the participants.
func (p *Process) Pause() {
	p.network.mu.Lock()
	defer p.network.mu.Unlock()
	if !p.paused() && !p.dead {
		p.resumed = make(chan struct{})
	}
}

// Resume undoes Pause.
func (p *Process) Resume() {
	for held := p.takeHeld(); len(held) > 0; held = p.takeHeld() {
		for _, do := range held {
			do()
		}
	}
}

// takeHeld returns what is held, or ends the pause if nothing is. So nothing new overtakes what was held.
func (p *Process) takeHeld() []func() {
	p.network.mu.Lock()
	defer p.network.mu.Unlock()
	held := p.held
	p.held = nil
	if len(held) == 0 {
		p.unpause()
	}
	return held
}

// Kill silences the process for good, as SIGKILL would: its participants say no goodbye.
// They must still be closed.
func (p *Process) Kill() {
	p.network.mu.Lock()
	defer p.network.mu.Unlock()
	p.dead, p.held = true, nil
	p.unpause()
}

func (p *Process) paused() bool { return p.resumed != nil }

func (p *Process) unpause() {
	if p.paused() {
		close(p.resumed)
		p.resumed = nil
	}
}

// whenRunning calls do now, or on Resume, without the network's lock. It does not block, because
// a goroutine that waits for its caller's lock would keep virtual time from passing.
func (p *Process) whenRunning(do func()) {
	p.network.mu.Lock()
	paused := p.paused()
	if paused {
		p.held = append(p.held, do)
	}
	p.network.mu.Unlock()
	if !paused {
		do()
	}
}

// NewAlarm returns what wakes a participant's timers. It is for participants to call.
func (p *Process) NewAlarm() (clock.Alarm, error) {
	return &alarm{Alarm: clock.RuntimeAlarm(), process: p, closed: make(chan struct{})}, nil
}

// alarm follows a test's virtual time, and rings late if its process is paused.
type alarm struct {
	clock.Alarm
	process *Process
	closed  chan struct{}
}

func (a *alarm) Wait() bool {
	open := a.Alarm.Wait()
	a.process.network.mu.Lock()
	resumed := a.process.resumed
	a.process.network.mu.Unlock()
	if !open || resumed == nil {
		return open
	}
	select {
	case <-resumed:
		return true
	case <-a.closed:
		return false
	}
}

func (a *alarm) Close() {
	close(a.closed)
	a.Alarm.Close()
}
