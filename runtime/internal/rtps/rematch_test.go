package rtps

import (
	"testing"
	"time"
)

func TestPausedReaderDoesNotSlowLaterRepairs(t *testing.T) {
	eachPair(t, reliable, func(p *pair) {
		p.meet()
		p.write(8)
		for range 9000 {
			p.now = p.now.Add(time.Millisecond)
			if p.now >= p.writer.Due() {
				p.writer.Transmit(p.writerOut, p.now)
			}
		}
		p.run(time.Second)
		p.write(8)
		p.toReader.lose(0)
		p.run(100 * time.Millisecond)
		expect(p, "samples taken", len(p.taken), 2)
	})
}

// The reader's QoS changed and changed back, and it saw a heartbeat from before the writer heard of that.
func TestWhatWasWrittenWhilePartedIsNoLoss(t *testing.T) {
	eachPair(t, reliable, func(p *pair) {
		if !p.remote.Native {
			p.Skip("only zdds is told where a match starts")
		}
		p.meet()
		p.write(8)
		p.ends(1)
		p.writer.Unmatch(readerGUID)
		p.write(8, 8)
		p.writer.Match(p.remote)
		p.meet()
		p.write(8)
		p.ends(1, 4)
		expect(p, "lost", p.lost, 0)
	})
}

func TestAnotherVendorsReaderThatReturnsIsToldOfAllThatItMissed(t *testing.T) {
	eachPair(t, RemoteReader{Reliable: true, Durable: true}, func(p *pair) {
		if p.remote.Native {
			p.Skip("zdds is told that there is more")
		}
		p.meet()
		p.write(8, 8)
		p.ends(1, 2)
		p.writer.Lose(readerGUID, p.now)
		p.write(8)
		p.writer.Match(p.remote)
		expect(p, "the last change announced", p.writer.nextHeartbeat(p.writer.byGUID[readerGUID]).Last, 3)
	})
}

// The filter is shown the change that waits, so that must be whole.
func TestUnfinishedChangeDoesNotWaitForTheSink(t *testing.T) {
	eachPair(t, reliable, func(p *pair) {
		p.meet()
		r := p.proxy.reader
		other := NewWriterProxy(r, RemoteWriter{Reliable: true}, Resumption{}, p)
		other.mayWait(r.MaxAheadBytes)
		p.full = true
		p.write(5000)
		p.run(10 * time.Millisecond)
		other.Close()
		for n := 0; n < 1000 && len(p.toReader.datagrams) < 2; n++ {
			p.run(time.Millisecond)
		}
		p.toReader.lose(1)
		p.deliver(&p.toReader)
		expect(p, "a change waits", p.proxy.Waiting() != nil, false)
		p.full = false
		p.ends(1)
	})
}

func TestHistoryIsHiddenFromAReaderThatAnswersOnlyFromOne(t *testing.T) {
	eachPair(t, RemoteReader{Reliable: true, Durable: true, AnswersOnlyFromOne: true}, func(p *pair) {
		p.writer.Unmatch(readerGUID)
		for range 3 {
			p.add(1, 8)
		}
		p.writer.Match(p.remote)
		h := p.writer.nextHeartbeat(p.writer.readers[0])
		expect(p, "the first heartbeat is of an empty writer", h.First == 1 && h.Last == 0, true)
		p.run(time.Second)
		expect(p, "the history is taken", len(p.taken) == 1 && p.taken[0] == 3, true)
	})
}

// The writer's process was paused, and each end gave the other up. An acknowledgement has waited in its socket since.
func TestAnswerFromAnEarlierMatchAcknowledgesNothing(t *testing.T) {
	eachPair(t, RemoteReader{Reliable: true, Durable: true}, func(p *pair) {
		if !p.remote.Native {
			p.Skip("only zdds says which heartbeat it answers")
		}
		p.meet()
		p.write(8)
		p.deliver(&p.toReader)
		p.proxy.Transmit(p.readerOut, p.now)
		p.writer.Unmatch(readerGUID)
		p.proxy, p.taken = NewWriterProxy(p.proxy.reader, p.proxy.RemoteWriter, Resumption{}, p), nil
		p.writer.Match(p.remote)
		p.writer.Transmit(p.writerOut, p.now)
		p.deliver(&p.toWriter)
		expect(p, "readers confirmed", p.writer.Confirmed(), 0)
		p.ends(1)
	})
}
