package qos

// Role says whether writers depend on a reader, or it only looks on.
type Role uint8

// The roles. Package watch opens the readers that it takes to watch every writer of a topic.
const (
	// Consumer is an ordinary reader.
	Consumer Role = iota
	// Watcher acknowledges each sample on arrival, and drops and counts what it has no room for.
	// It hears every exclusive writer, and not only the owner. A zdds writer never waits for it to make
	// room, leaves it out of WaitMatched and WaitAcked, and reports nothing that it misses.
	Watcher
	// CountedWatcher is a Watcher that WaitMatched counts, for one that stands in for a consumer.
	CountedWatcher
)

// Watches reports whether the role is one of a watcher.
func (k Role) Watches() bool { return k != Consumer }

func (k Role) String() string { return kindName(uint8(k), "Consumer", "Watcher", "CountedWatcher") }
