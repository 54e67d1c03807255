package secureconn

const (
	// maxUnmatched limits the keys that are held for one peer's endpoints until discovery announces them.
	maxUnmatched = 1 << 14
	// replayWindowWords lets about 4,000 uses of a key overtake another, which is several full
	// batches of small samples. It is a power of two, so that the ring survives a counter's wrap.
	replayWindowWords = 64
)
