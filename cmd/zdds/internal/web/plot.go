package web

import (
	"errors"
	"maps"
	"math"
	"strconv"
	"time"

	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/xtypes/dynamic"
)

const (
	plotSpan = 30 * time.Second
	// plotStep is the time whose samples make one point. It keeps their extremes, so no spike is lost.
	plotStep = 25 * time.Millisecond
	// maxPlots bounds those of one topic.
	maxPlots = 16
)

type plotKey struct {
	instance dds.Instance
	field    string
}

// A plot is the recent values of one field of one instance.
type plot struct {
	points  []point
	renewed time.Time
}

type point struct {
	at        time.Time
	low, high float64
}

type plotReply struct {
	Span float64 `json:"span"`
	// Points are the seconds since each, and its lowest and highest value.
	Points  [][3]float64 `json:"points"`
	Trouble string       `json:"trouble,omitempty"`
}

var errNotNumber = errors.New("that field is not a number")

func number(v *dynamic.Value, path string) (float64, error) {
	f, err := v.Field(path)
	switch {
	case err != nil:
		return 0, err
	case !f.Present():
		return math.NaN(), nil
	case f.Float() != 0:
		return f.Float(), nil
	case f.Uint() != 0: // true, or an enum
		return float64(f.Uint()), nil
	case f.Len() > 0:
		return 0, errNotNumber
	}
	return 0, nil
}

// plottable is slower than number, and also tells a zero from what is no number.
func plottable(v *dynamic.Value, path string) error {
	x, err := number(v, path)
	if err != nil || x != 0 {
		return err
	}
	f, _ := v.Field(path) // number has found it
	text, _ := f.MarshalJSON()
	if _, err := strconv.ParseFloat(string(text), 64); err != nil && string(text) != "false" {
		return errNotNumber
	}
	return nil
}

func (p *plot) add(v *dynamic.Value, path string, at time.Time) {
	x, err := number(v, path)
	if err != nil || math.IsNaN(x) || math.IsInf(x, 0) {
		return
	}
	if n := len(p.points); n > 0 && at.Sub(p.points[n-1].at) < plotStep {
		last := &p.points[n-1]
		last.low, last.high = min(last.low, x), max(last.high, x)
		return
	}
	for len(p.points) > 1 && at.Sub(p.points[1].at) > plotSpan {
		p.points = p.points[1:]
	}
	p.points = append(p.points, point{at, x, x})
}

// plot returns the points of a field, which it starts to gather if need be.
func (n *inspector) plot(i *instance, path string) *plotReply {
	maps.DeleteFunc(n.plots, func(_ plotKey, p *plot) bool { return time.Since(p.renewed) > leaseTime })
	if path == "" {
		return nil
	}
	answer, key := &plotReply{Span: plotSpan.Seconds(), Points: [][3]float64{}}, plotKey{i.id, path}
	p := n.plots[key]
	if p == nil {
		if err := plottable(&i.value, path); err != nil {
			answer.Trouble = err.Error()
			return answer
		}
		if len(n.plots) >= maxPlots {
			answer.Trouble = "too many of this topic's fields are being plotted"
			return answer
		}
		p = new(plot)
		p.add(&i.value, path, i.updated)
		n.plots[key] = p
	}
	p.renewed = time.Now()
	for _, at := range p.points {
		answer.Points = append(answer.Points, [3]float64{p.renewed.Sub(at.at).Round(time.Millisecond).Seconds(), at.low, at.high})
	}
	return answer
}
