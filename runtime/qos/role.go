package qos

// Role says whether a reader consumes a topic, so that writers wait for it, or only watches it.
type Role uint8

// The roles. To watch every writer of a topic, whatever its QoS, use package watch.
const (
	// Consumer is an ordinary reader.
	Consumer Role = iota
	// Watcher acknowledges each sample on arrival, and drops and counts what it has no room for.
	// It hears every exclusive writer, and not only the owner. A zdds writer never waits for it to make
	// room, leaves it out of WaitMatched and WaitAcked, and reports nothing that it misses.
	Watcher
	// CountedWatcher is a Watcher that WaitMatched counts. It suits a reader that stands in for a consumer.
	CountedWatcher
)

// Watches reports whether k is Watcher or CountedWatcher.
func (k Role) Watches() bool { return k != Consumer }

func (k Role) String() string { return kindName(uint8(k), "Consumer", "Watcher", "CountedWatcher") }
