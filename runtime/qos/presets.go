package qos

import "time"

// SensorDataWriter suits a stream in which the next sample replaces a lost one. It never blocks.
func SensorDataWriter() Writer { return Writer{Reliability: BestEffort, History: KeepLast(5)} }

// SensorDataReader keeps the newest five samples of each instance, and never holds a writer back.
func SensorDataReader() Reader { return Reader{Reliability: BestEffort, History: KeepLast(5)} }

// LatestStateWriter gives every reader, however late it joins, the current value of each instance.
func LatestStateWriter() Writer { return Writer{Durability: TransientLocal, History: KeepLast(1)} }

// LatestStateReader holds the current value of each instance, even one written before it joined.
func LatestStateReader() Reader { return Reader{Durability: TransientLocal, History: KeepLast(1)} }

// SpecWriter has the defaults of the DDS specification: reliable, keeping the last sample.
func SpecWriter() Writer {
	return Writer{History: KeepLast(1), MaxBlockingTime: 100 * time.Millisecond}
}

// SpecReader has the defaults of the DDS specification: best effort, keeping the last sample.
func SpecReader() Reader { return Reader{Reliability: BestEffort, History: KeepLast(1)} }
