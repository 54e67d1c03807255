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
