package dds

import (
	"fmt"
	"runtime/metrics"
)

// schedulingProblems says when Go's scheduler is what keeps samples waiting. Late wake-ups alone
// may be the system's doing, so it also asks that the program is using every processor.
func (p *Participant) schedulingProblems() []Problem {
	if !p.engine.Late() {
		return nil
	}
	counts := []metrics.Sample{
		{Name: "/sched/gomaxprocs:threads"}, {Name: "/sched/goroutines/running:goroutines"}, {Name: "/sched/goroutines/runnable:goroutines"},
	}
	metrics.Read(counts)
	processors, others := counts[0].Value.Uint64(), counts[1].Value.Uint64()+counts[2].Value.Uint64()-1
	if others < processors {
		return nil
	}
	return []Problem{{Reason: fmt.Sprintf("samples wait milliseconds for Go's scheduler, since %d goroutines are busy and GOMAXPROCS is %d; "+
		"set GOMAXPROCS above the number of busy goroutines and of cores, or see Config.ReserveProcessor", others, processors)}}
}
