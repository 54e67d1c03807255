package rtps

import (
	"testing"
	"time"

	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// answer makes up an ACKNACK that acknowledges all before base.
func (p *pair) answer(base wire.SequenceNumber) {
	p.proxy.reader.ackNacks++
	a := wire.AckNack{Endpoints: p.proxy.endpoints(), Count: p.proxy.reader.ackNacks, Final: true}
	a.Missing.Base = base
	p.writer.HandleAckNack(readerGUID.Prefix, &a, p.now)
	p.writer.Transmit(p.writerOut, p.now)
}

// failFirstChallenge returns the challenge in steps that follows.
func (p *pair) failFirstChallenge() *challenge {
	p.writer.Transmit(p.writerOut, p.now)
	p.toReader.datagrams = nil
	p.answer(challengeSpan + 1)
	c := &p.writer.readers[0].challenge
	expect(p, "steps", c.steps, challengeSteps)
	return c
}

func TestReaderThatFailsIsChallengedInSteps(t *testing.T) {
	eachPair(t, challenged, func(p *pair) {
		p.failFirstChallenge()
		p.run((challengeSteps - 1) * time.Millisecond)
		expect(p, "early proofs", len(p.proved), 0)
		p.toReader.datagrams = nil // the last step must be repeated
		p.run(time.Second)
		expect(p, "proofs", len(p.proved), 1)
		p.write(8)
		p.ends(p.history.Last())
	})
}

func TestNeighbourThatFailsIsNotChallengedAgain(t *testing.T) {
	eachPair(t, challenged, func(p *pair) {
		p.writer.config.IsValidated = func(wire.GUIDPrefix, wire.Locator) bool { return true }
		p.writer.Transmit(p.writerOut, p.now)
		p.toReader.datagrams = nil
		p.answer(challengeSpan + 1)
		p.run(time.Second)
		expect(p, "challenges", p.writer.readers[0].challenge.attempts, 1)
	})
}

func TestNoStepCanBeGuessedAtTwice(t *testing.T) {
	eachPair(t, challenged, func(p *pair) {
		c := p.failFirstChallenge()
		for range challengeSteps - 1 {
			right := c.first
			p.answer(right)
			p.answer(right) // a repeat does no harm
		}
		expect(p, "steps", c.steps, 1)
		right := c.first
		p.answer(c.start + 1 + (right-c.start)%challengeSpan)
		p.answer(right)
		expect(p, "proofs", len(p.proved), 0)
	})
}
