//go:build interop

package main

import "github.com/zdds-go/zdds/interop/harness"

// column is a heading of the tables. Where several contenders share one, it shows the best.
type column string

const (
	ours         column = "zdds"
	cycloneStock column = "cyclone-stock"
	cycloneTuned column = "cyclone-tuned"
	fastStock    column = "fastdds-stock"
	fastTuned    column = "fastdds-tuned"
	ddsperf      column = "ddsperf"
	cycloneNew   column = "cyclone-11"
	iceoryxCopy  column = "iceoryx-copy"
	iceoryxLoan  column = "iceoryx-loan"
	fastLoan     column = "fastdds-loan"
)

var columns = []column{ours, cycloneStock, cycloneTuned, fastStock, fastTuned, ddsperf, cycloneNew, iceoryxCopy, iceoryxLoan, fastLoan}

var headings = map[column]string{
	ours: "zdds", cycloneStock: "Cyclone", cycloneTuned: "Cyclone, tuned",
	fastStock: "Fast DDS", fastTuned: "Fast DDS, tuned", ddsperf: "ddsperf",
	cycloneNew: "Cyclone 11", iceoryxCopy: "Cyclone 11, iceoryx", iceoryxLoan: "Cyclone 11, loans", fastLoan: "Fast DDS, loans",
}

const fixedTypes = "interop/bench/fixed.idl"

// contender is a configuration of the two ends of a run.
type contender struct {
	column           column
	variant          string
	sender, receiver harness.Implementation
}

func (c contender) String() string {
	if c.variant == "" {
		return string(c.column)
	}
	return string(c.column) + "/" + c.variant
}

func both(c column, variant string, impl harness.Implementation) contender {
	return contender{c, variant, impl, impl}
}

var (
	zdds      = both(ours, "", harness.ZDDS)
	zddsLoans = both(ours, "loans", harness.ZDDS.Tuned("loans"))
	zddsBatch = both(ours, "udp-batch", harness.ZDDS.Tuned("udp", "batch"))
	zddsUDP   = both(ours, "udp", harness.ZDDS.Tuned("udp"))

	cyclone         = both(cycloneStock, "", harness.Cyclone)
	cycloneBig      = both(cycloneTuned, "big", harness.Cyclone.WithXML(harness.CycloneBigDatagrams).WithXML(harness.CycloneWindow))
	cycloneBatch    = both(cycloneTuned, "batch", harness.Cyclone.Tuned("batch"))
	cycloneWindow   = both(cycloneTuned, "batch-window", cycloneBatch.sender.WithXML(harness.CycloneBuffers).WithXML(harness.CycloneWindow))
	cycloneBigBatch = both(cycloneTuned, "batch-big", cycloneBig.sender.Tuned("batch"))
	cycloneRepair   = both(cycloneTuned, "batch-repair", cycloneBatch.sender.WithXML(harness.CycloneFastRepair))
	cyclonePerf     = both(ddsperf, "", harness.Cyclone)

	fast        = both(fastStock, "", harness.FastDDS)
	fastUDP     = both(fastStock, "udp", harness.FastDDS.Tuned("udp"))
	fastBuffers = both(fastTuned, "udp", harness.FastDDS.Tuned("udp", "buffers"))
	fastTimers  = both(fastTuned, "udp-timers", fastBuffers.sender.Tuned("timers"))
	fastRepair  = both(fastTuned, "udp-repair", fastTimers.sender.Tuned("mtu"))
	fastShared  = both(fastTuned, "shm", harness.FastDDS.Tuned("shm", "timers"))
	fastLoans   = both(fastLoan, "", harness.FastDDS.WithIDL(fixedTypes).Tuned("timers", "loans"))

	cyclone11    = both(cycloneNew, "", harness.Cyclone.InstalledAt(iceoryxPrefix))
	iceoryx      = both(iceoryxCopy, "", harness.Cyclone.InstalledAt(iceoryxPrefix).WithXML(iceoryxSetting))
	iceoryxLoans = both(iceoryxLoan, "", iceoryx.sender.WithIDL(fixedTypes).Tuned("loans"))
)
