package wire

import (
	"cmp"
	"math"
	"time"
)

// Timestamp is a wall-clock time in nanoseconds since 1970 (9.4.2.9). Zero means none,
// so the first instant of 1970 is TimeZero.
type Timestamp int64

// TimeZero is RTPS's TIME_ZERO. It sorts before every other time.
const TimeZero Timestamp = -1

// TimestampOf converts a time from 1970 up to MaxTimestamp.
func TimestampOf(t time.Time) Timestamp { return cmp.Or(Timestamp(t.UnixNano()), TimeZero) }

// Time returns t as a time.Time, which is zero if t is.
func (t Timestamp) Time() time.Time {
	if t == 0 {
		return time.Time{}
	}
	return time.Unix(0, t.nanoseconds())
}

func (t Timestamp) nanoseconds() int64 { return int64(max(t, 0)) }

// MaxTimestamp is the latest time that RTPS can carry, in 2106.
const MaxTimestamp = Timestamp(math.MaxUint32*time.Second - 1)

// Infinite is the duration that never ends.
const Infinite = time.Duration(math.MaxInt64)

// fraction converts nanoseconds to units of 2^-32 s. Rounding up gives the same
// nanoseconds back to peers that truncate and to peers that round.
func fraction(nanos uint64) uint32 { return uint32((nanos<<32 + 999_999_999) / 1e9) }

func nanoseconds(seconds, fraction uint32) int64 {
	return int64(seconds)*1e9 + int64((uint64(fraction)*1e9+1<<31)>>32)
}

// Duration reads the first eight bytes of b. The result is negative if they are.
func (o ByteOrder) Duration(b []byte) time.Duration {
	seconds := o.Uint32(b)
	switch {
	case seconds == math.MaxInt32:
		return Infinite
	case seconds > math.MaxInt32:
		return -1
	}
	return time.Duration(nanoseconds(seconds, o.Uint32(b[4:])))
}

// AppendDuration appends d, which is not negative. Past 68 years it is infinite.
func (o ByteOrder) AppendDuration(b []byte, d time.Duration) []byte {
	if d/time.Second >= math.MaxInt32 {
		return o.AppendUint32(o.AppendUint32(b, math.MaxInt32), math.MaxUint32)
	}
	return o.AppendUint32(o.AppendUint32(b, uint32(d/time.Second)), fraction(uint64(d%time.Second)))
}

func (o ByteOrder) timestamp(b []byte) Timestamp {
	seconds := o.Uint32(b)
	if seconds == math.MaxUint32 {
		return 0
	}
	return cmp.Or(Timestamp(nanoseconds(seconds, o.Uint32(b[4:]))), TimeZero)
}
