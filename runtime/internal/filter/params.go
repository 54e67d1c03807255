package filter

// The limits on an expression, which may be a peer's.
const (
	maxLength      = 8192 // in bytes, with the parameters written in
	maxComparisons = 256
	maxNesting     = 32
	maxParameters  = 100 // DDS 1.4, annex B
)

// What a writer spends on one sample for one reader, in steps. A step passes one member or element,
// tries one character against a pattern, or compares bytesPerStep bytes.
const (
	baseWork     = 4096
	workPerByte  = 2
	bytesPerStep = 16
)

// maxCached is how many members of a sample are kept for the next comparison or filter.
const maxCached = 16

// maxPlainText is the longest string that Fast DDS, which keeps 255 bytes, can tell from a longer one.
const maxPlainText = 254
