package main

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// quantity reads a positive number that is followed by one of units.
func quantity(text []byte, units map[string]float64) (float64, bool) {
	number := strings.TrimRightFunc(string(text), unicode.IsLetter)
	n, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	n *= units[strings.ToLower(string(text[len(number):]))]
	return n, err == nil && n > 0
}

// A rate is a number of samples a second. Zero means that none was given.
type rate float64

func (r *rate) UnmarshalText(text []byte) error {
	n, ok := quantity(text, map[string]float64{"": 1, "hz": 1, "k": 1e3, "khz": 1e3, "mhz": 1e6})
	if string(text) == "inf" {
		n = math.Inf(1)
	} else if !ok || n < 1e-6 {
		return fmt.Errorf("%q is not a rate such as 20, 0.5Hz, 1kHz or inf", text)
	}
	*r = rate(n)
	return nil
}

// gap returns the time between samples, which is zero if there is no rate.
func (r rate) gap() time.Duration {
	if r == 0 {
		return 0
	}
	return time.Duration(float64(time.Second) / float64(r))
}

// A size is a number of bytes.
type size int

var byteUnits = map[string]float64{
	"": 1, "b": 1, "k": 1 << 10, "kib": 1 << 10, "kb": 1e3, "m": 1 << 20, "mib": 1 << 20, "mb": 1e6, "g": 1 << 30, "gib": 1 << 30, "gb": 1e9,
}

func (s *size) UnmarshalText(text []byte) error {
	n, ok := quantity(text, byteUnits)
	if !ok || n > 1<<30 {
		return fmt.Errorf("%q is not a size such as 64, 1KiB or 4MiB, up to 1 GiB", text)
	}
	*s = size(n)
	return nil
}

// A fileSize is a size that may pass 1 GiB.
type fileSize int64

func (s *fileSize) UnmarshalText(text []byte) error {
	n, ok := quantity(text, byteUnits)
	if !ok || n < 1 || n > 1<<60 {
		return fmt.Errorf("%q is not a size such as 500MB or 2GiB", text)
	}
	*s = fileSize(n)
	return nil
}

// A span is a duration that is not negative. A bare number is in seconds.
type span time.Duration

func (s *span) UnmarshalText(text []byte) error {
	d, err := time.ParseDuration(string(text))
	if err != nil {
		d, err = time.ParseDuration(string(text) + "s")
	}
	if err != nil || d < 0 {
		return fmt.Errorf("%q is not a time such as 5s or 200ms", text)
	}
	*s = span(d)
	return nil
}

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

func formatBytes(n float64) string  { return scaled(n, 1024, "B", "KiB", "MiB", "GiB") }
func formatMicros(n float64) string { return scaled(n, 1000, "µs", "ms", "s") }
func formatHertz(n float64) string  { return scaled(n, 1000, "Hz", "kHz", "MHz") }
