package shown

import (
	"math"
	"strconv"
	"time"
)

// Bytes gives a size, such as 1.5 KiB.
func Bytes(n float64) string { return scaled(n, 1024, "B", "KiB", "MiB", "GiB") }

// Micros gives a time that is in microseconds.
func Micros(n float64) string { return scaled(n, 1000, "µs", "ms", "s") }

// Hertz gives a frequency.
func Hertz(n float64) string { return scaled(n, 1000, "Hz", "kHz", "MHz") }

// scaled gives n to three or four digits, in the unit that suits it. Each unit is step times the one before.
func scaled(n, step float64, units ...string) string {
	for ; n >= step && len(units) > 1; units = units[1:] {
		n /= step
	}
	decimals := 0
	for limit := 100.0; n < limit && decimals < 2 && n != math.Trunc(n); limit /= 10 {
		decimals++
	}
	return strconv.FormatFloat(n, 'f', decimals, 64) + " " + units[0]
}

// TimeLeft gives the time from now to an expiry, in days if that is long.
func TimeLeft(until time.Time) string {
	const day = 24 * time.Hour
	left := time.Until(until)
	if left >= 2*day {
		return Counted(int(left/day), "day")
	}
	return left.Round(time.Minute).String()
}
