package history

import "time"

const (
	// An instance that is disposed and done with is kept for retention before it is freed. Until then
	// a late change of it is judged exactly, and a new value counts as its next generation.
	retention = 10 * time.Second
	// maxRetained frees the oldest sooner, so that memory does not follow the rate of disposes.
	maxRetained = 4096
	// maxSpares covers the samples of a full receive batch.
	maxSpares = 8192
)

// maxStandIns bounds the keys for which a verbatim history allocates nothing. They take about a megabyte.
const maxStandIns = 4096

// Most readers are never asked for their current values. Until one is, it remembers only those
// that are small, and only as many as fit a fixed amount of memory.
const (
	maxUnaskedValue = 4 << 10
	maxUnaskedBytes = 4 << 20
	currentOverhead = 256 // about what a value takes beside its payload
)
