package rtps

import "github.com/zdds-go/zdds/runtime/internal/wire"

// ForSuccessor returns where to go on with a writer that has the same changes as this one before a number.
func (at Resumption) ForSuccessor(until wire.SequenceNumber) Resumption {
	return Resumption{
		Next: min(at.Next, until), Lost: true, owedUntil: until,
		reportedUntil: min(at.reportedUntil, until), incomplete: at.incomplete || at.Next > until,
	}
}

// Supersede returns where a successor goes on. The changes that the two share are repeats here from now on.
func (p *WriterProxy) Supersede(until wire.SequenceNumber) Resumption {
	at := Resumption{Next: max(p.next, p.resumed.Next), reportedUntil: p.resumed.reportedUntil, incomplete: p.recovery.incomplete}
	p.resumed.Next = max(p.resumed.Next, until)
	return at.ForSuccessor(until)
}
