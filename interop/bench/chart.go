//go:build interop

package main

import (
	"fmt"
	"html"
	"math"
	"strings"
)

// renderChart draws each row's ratio as a bar from 1×, on a logarithmic axis.
func renderChart(outcomes []outcome) string {
	const (
		width, labels, plot = 840, 350, 420
		top, pitch          = 40, 22
		ahead, behind       = "#1f77b4", "#d95f02"
	)
	type bar struct {
		title string
		ratio float64
	}
	var bars []bar
	low, high := -1.0, 2.0 // powers of two
	for _, o := range outcomes {
		if ratio, ok := o.ratio(o.metrics[0]); ok && o.metrics[0].limit == 0 {
			bars = append(bars, bar{strings.ReplaceAll(o.title, "`", ""), ratio})
			low, high = min(low, math.Floor(math.Log2(ratio))), max(high, math.Ceil(math.Log2(ratio)))
		}
	}
	x := func(power float64) float64 { return labels + plot*(power-low)/(high-low) }
	bottom := top + pitch*len(bars)

	var svg strings.Builder
	draw := func(format string, args ...any) { fmt.Fprintf(&svg, format+"\n", args...) }
	draw(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" font-size="13">`, width, bottom+30)
	draw(`<rect width="100%%" height="100%%" fill="white"/>`)
	draw(`<text x="%d" y="22" font-weight="bold">zdds against the best lossless peer (right is faster)</text>`, labels)
	for power := low; power <= high; power++ {
		draw(`<path d="M%.1f %dV%d" stroke="#ccc"/>`, x(power), top, bottom)
		draw(`<text x="%.1f" y="%d" text-anchor="middle">%g×</text>`, x(power), bottom+18, math.Exp2(power))
	}
	for i, b := range bars {
		y, tip, colour := top+pitch*i, x(math.Log2(b.ratio)), ahead
		if b.ratio < 1 {
			colour = behind
		}
		draw(`<text x="%d" y="%d" text-anchor="end">%s</text>`, labels-10, y+15, html.EscapeString(b.title))
		draw(`<rect x="%.1f" y="%d" width="%.1f" height="14" fill="%s"/>`, min(tip, x(0)), y+4, math.Abs(tip-x(0)), colour)
		draw(`<text x="%.1f" y="%d">%s×</text>`, max(tip, x(0))+5, y+15, short(b.ratio))
	}
	draw(`</svg>`)
	return svg.String()
}
