package rtps

import (
	"slices"
	"testing"
	"time"
)

// overtake writes two changes, of which the first arrives late.
func (p *pair) overtake(late time.Duration) {
	p.write(100, 100)
	first := p.toReader.datagrams[0]
	p.toReader.lose(0)
	p.run(late)
	p.toReader.datagrams = slices.Insert(p.toReader.datagrams, 0, first)
	p.run(20 * time.Millisecond)
}

// repairTime loses a change, and returns how long it then takes to arrive.
func (p *pair) repairTime() time.Duration {
	began := p.now
	p.write(100, 100)
	p.toReader.lose(0)
	for len(p.taken) < int(p.history.Last()) && p.now.Sub(began) < time.Second {
		p.run(time.Millisecond)
	}
	return p.now.Sub(began)
}

func TestReorderingWindow(t *testing.T) {
	eachPair(t, reliable, func(p *pair) {
		if !p.remote.Native {
			return
		}
		p.meet()
		inOrder := p.repairTime()
		expect(p, "repair on a link that keeps order", inOrder, 2*time.Millisecond)

		p.overtake(50 * time.Millisecond)
		expect(p, "repair after one stray datagram", p.repairTime(), inOrder+reorderingStep)

		for range 5 {
			p.overtake(8 * time.Millisecond)
		}
		repairs := p.writer.Repairs
		p.overtake(8 * time.Millisecond)
		expect(p, "repairs of what was only late", p.writer.Repairs-repairs, 0)
		expect(p, "a loss is repaired soon after the window", p.repairTime() < 15*time.Millisecond, true)
		expect(p, "repairs of what was lost", p.writer.Repairs-repairs, 1)

		p.run(2 * reorderingMemory)
		expect(p, "repair once order has returned", p.repairTime(), inOrder)
	})
}
