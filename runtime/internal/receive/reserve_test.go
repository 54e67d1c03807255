package receive

import (
	"runtime"
	"testing"
	"time"
)

func TestAProcessorIsReservedOnlyWhereTheProgramCanSpareIt(t *testing.T) {
	cores := runtime.NumCPU()
	for name, c := range map[string]struct {
		reserving          Reserving
		processors, others int
		reserves           bool
	}{
		"as many as cores":    {ReserveSurplus, cores, 0, false},
		"one more":            {ReserveSurplus, cores + 1, 0, true},
		"one more, and taken": {ReserveSurplus, cores + 1, 1, false},
		"always":              {ReserveAlways, 2, 0, true},
		"the last":            {ReserveAlways, 2, 1, false},
		"never":               {ReserveNever, cores + 1, 0, false},
	} {
		t.Run(name, func(t *testing.T) {
			withGroup(t, c.processors, PollNever, c.reserving, func(s *script) {
				reservedProcessors.Add(int32(c.others))
				defer reservedProcessors.Add(-int32(c.others))
				s.holds.Store(0)
				s.stream(10, time.Millisecond)
				if reserves := s.holds.Load() > 0; reserves != c.reserves {
					s.Errorf("it reserves: %v", reserves)
				}
			})
		})
	}
}
