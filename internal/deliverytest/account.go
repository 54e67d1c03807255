// Package deliverytest holds the rule of delivery, for the tests that check it in a simulation and
// on real processes: each sample is taken once, or its loss is reported at both ends.
package deliverytest

import (
	"fmt"
	"slices"
)

// Account is what passed between one reliable keep-all writer and one such reader.
// Samples go by a number that rises with each write.
type Account struct {
	// Due are the samples, in order, that were written once the two had matched,
	// less those that the reader's filter refuses.
	Due []uint32
	// Taken are the samples that the reader took, in the order that it took them.
	Taken []uint32
	// Late counts those of them that the reader lacked when it gave the writer up. It had to report
	// them then, since it cannot tell a writer that is dead from one that is stopped.
	Late int64
	// Changes counts all that the reader could have been sent, disposes included.
	Changes        int64
	Writer, Reader Report
}

// Report is what one end has told of lost samples.
type Report struct {
	Count int64
	// Through is the last sample that this end answers for. That is the last one written if
	// both ends lived to meet again. Otherwise it is, for a writer, the last that it wrote while it
	// knew the reader, and for a reader, the last that it took. It is zero for an end that died.
	Through uint32
}

// Missing returns the samples up to a number that are due and were not taken.
func (a Account) Missing(through uint32) (missing []uint32) {
	for _, seq := range a.Due {
		if _, taken := slices.BinarySearch(a.Taken, seq); !taken && seq <= through {
			missing = append(missing, seq)
		}
	}
	return missing
}

// Check returns an error if the rule was broken. A writer's count may include samples that
// arrived and were not acknowledged. A reader's may not.
func (a Account) Check() error {
	for i := 1; i < len(a.Taken); i++ {
		if a.Taken[i] <= a.Taken[i-1] {
			return fmt.Errorf("sample %d was taken after %d", a.Taken[i], a.Taken[i-1])
		}
	}
	if err := a.checkReport("writer", a.Writer, a.Changes); err != nil {
		return err
	}
	return a.checkReport("reader", a.Reader, a.Changes-int64(len(a.Taken))+a.Late)
}

func (a Account) checkReport(end string, r Report, most int64) error {
	missing := a.Missing(r.Through)
	switch {
	case r.Count < int64(len(missing)):
		return fmt.Errorf("the %s reported %d lost, but %d are missing: %v", end, r.Count, len(missing), missing)
	case r.Count > most:
		return fmt.Errorf("the %s reported %d lost, but no more than %d can be", end, r.Count, most)
	}
	return nil
}
