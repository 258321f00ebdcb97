package fit

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/monge-go/monge/empirical"
	"github.com/monge-go/monge/internal/family"
	"github.com/monge-go/monge/internal/numeral"
	"github.com/monge-go/monge/internal/summary"
)

// observed is the data as the likelihood sees them: after rounding, and cut to the range of
// truncation. It never changes.
type observed struct {
	values, weights []float64 // of the exact rows
	intervals       []empirical.Interval
	buckets         []empirical.Interval // with the empty ones, if the data are a histogram
	total           float64
	low, high       float64 // of the truncation
	step            float64 // of the rounding, if that made every interval
	// classes are the places that data with intervals tell apart, with their likeliest weights.
	classes func() []empirical.Interval
}

func observe(data *empirical.Data, options Options) (*observed, error) {
	if data == nil || data.Count() == 0 {
		return nil, errors.New("there are no observations")
	}
	o := &observed{low: math.Inf(-1), high: math.Inf(1)}
	if options.Truncate != nil {
		o.low, o.high = options.Truncate.Low, options.Truncate.High
	}
	if values, _ := data.Points(); options.Resolution > 0 && len(values) > 0 {
		if len(data.Intervals()) == 0 {
			o.step = options.Resolution
		}
		var err error
		if data, err = rounded(data, options.Resolution); err != nil {
			return nil, err
		}
	}
	return o.with(data)
}

// with returns other data that were recorded in the same way.
func (o observed) with(data *empirical.Data) (*observed, error) {
	o.values, o.weights = data.Points()
	o.intervals, o.buckets, o.total = data.Intervals(), data.Buckets(), data.Count()
	for _, row := range o.intervals {
		if math.IsInf(row.Lower, 0) && math.IsInf(row.Upper, 0) {
			return nil, errors.New("an interval is open at both ends, so it says nothing; leave it out")
		}
	}
	if !o.truncated() {
		return o.classified(), nil
	}
	if outside := o.outside(o.low, o.high); outside > 0 {
		low, high := o.extremes()
		return nil, fmt.Errorf("%s outside the range of truncation, %s to %s (the data run from %s to %s); widen the range, or leave them out",
			countOf(outside), numeral.Exact(o.low), numeral.Exact(o.high), numeral.Exact(low), numeral.Exact(high))
	}
	clip := func(x float64) float64 { return min(max(x, o.low), o.high) }
	o.intervals, o.buckets = mapEnds(o.intervals, clip), mapEnds(o.buckets, clip)
	o.buckets = slices.DeleteFunc(o.buckets, func(b empirical.Interval) bool { return b.Lower == b.Upper })
	return o.classified(), nil
}

// rounded widens each exact value by half a step each way. Values on a common grid share their edges exactly.
func rounded(data *empirical.Data, step float64) (*empirical.Data, error) {
	values, weights := data.Points()
	rows := slices.Grow(slices.Clone(data.Intervals()), len(values))
	for i, x := range values {
		origin, steps := values[0], math.Round((x-values[0])/step)
		if !(math.Abs(origin+steps*step-x) <= 1e-3*step) {
			origin, steps = x, 0
		}
		row := empirical.Interval{Lower: origin + float64((steps-0.5)*step), Upper: origin + float64((steps+0.5)*step), Weight: weights[i]}
		if !(row.Lower < x && x < row.Upper) || math.IsInf(row.Upper-row.Lower, 0) {
			return nil, fmt.Errorf("numbers near %s cannot hold a resolution of %s; give the step to which the values were rounded", numeral.Exact(x), numeral.Exact(step))
		}
		rows = append(rows, row)
	}
	return empirical.FromIntervals(rows)
}

func mapEnds(rows []empirical.Interval, f func(float64) float64) []empirical.Interval {
	rows = slices.Clone(rows)
	for i, row := range rows {
		rows[i].Lower, rows[i].Upper = f(row.Lower), f(row.Upper)
	}
	return rows
}

func (o *observed) in(f frame) *observed {
	if f == (frame{0, 1}) {
		return o
	}
	moved := *o
	moved.values = slices.Clone(o.values)
	for i, x := range o.values {
		moved.values[i] = f.framed(x)
	}
	moved.intervals, moved.buckets = mapEnds(o.intervals, f.framed), mapEnds(o.buckets, f.framed)
	moved.low, moved.high, moved.step = f.framed(o.low), f.framed(o.high), o.step/f.scale
	moved.classes = func() []empirical.Interval { return mapEnds(o.classes(), f.framed) }
	return &moved
}

func (o *observed) truncated() bool { return !math.IsInf(o.low, 0) || !math.IsInf(o.high, 0) }

// complete reports whether the data are exact values from the whole distribution.
func (o *observed) complete() bool { return len(o.intervals) == 0 && !o.truncated() }

// open is the weight of the intervals with an open end.
func (o *observed) open() (weight float64) {
	for _, row := range o.intervals {
		if math.IsInf(row.Lower, 0) || math.IsInf(row.Upper, 0) {
			weight += row.Weight
		}
	}
	return weight
}

// count is the number of observations, or of distinct rows if their weights add up to clearly less.
// Weights that were scaled to average 1 fall a little short by rounding, or by rows left out since.
func (o *observed) count() float64 {
	if rows := float64(len(o.values) + len(o.intervals)); o.total < 0.9*rows {
		return rows
	}
	return o.total
}

// counted reports whether every weight is a whole number.
func (o *observed) counted() bool {
	fractional := func(w float64) bool { return w != math.Trunc(w) }
	return !slices.ContainsFunc(o.weights, fractional) &&
		!slices.ContainsFunc(o.intervals, func(row empirical.Interval) bool { return fractional(row.Weight) })
}

// extremes are the least and the greatest finite number in the data.
func (o *observed) extremes() (low, high float64) {
	low, high = math.Inf(1), math.Inf(-1)
	if n := len(o.values); n > 0 {
		low, high = o.values[0], o.values[n-1]
	}
	for _, row := range o.intervals {
		for _, x := range [...]float64{row.Lower, row.Upper} {
			if !math.IsInf(x, 0) {
				low, high = min(low, x), max(high, x)
			}
		}
	}
	return low, high
}

// outside is the weight of the rows that cannot lie from low to high.
func (o *observed) outside(low, high float64) (weight float64) {
	for i := 0; i < len(o.values) && o.values[i] < low; i++ {
		weight += o.weights[i]
	}
	for i := len(o.values) - 1; i >= 0 && o.values[i] > high; i-- {
		weight += o.weights[i]
	}
	for _, row := range o.intervals {
		if row.Upper <= low || row.Lower >= high {
			weight += row.Weight
		}
	}
	return weight
}

// classified gives o its classes. Call it on every changed copy.
func (o observed) classified() *observed {
	o.classes = sync.OnceValue(func() []empirical.Interval { return summary.Turnbull(o.values, o.weights, o.intervals) })
	return &o
}

// distinct is how many places the data tell apart.
func (o *observed) distinct() int {
	if len(o.intervals) == 0 {
		return len(o.values)
	}
	return len(o.classes())
}

// twoApart reports whether data with intervals tell just two places apart, and those do not touch.
func (o *observed) twoApart() bool {
	return len(o.intervals) > 0 && o.distinct() == 2 && o.classes()[0].Upper < o.classes()[1].Lower
}

// interior leaves out values on an end of an open support, which only W2 can fit.
func (o *observed) interior(support family.Support) *observed {
	from, to := inside(support, o.values)
	if to-from == len(o.values) {
		return o
	}
	kept := *o
	kept.values, kept.weights = o.values[from:to], o.weights[from:to]
	kept.total -= floats.Sum(o.weights[:from]) + floats.Sum(o.weights[to:])
	return kept.classified()
}

// inside is the range of the ascending values at which the density can be positive and finite.
func inside(support family.Support, values []float64) (from, to int) {
	low, high := support.Ends()
	lowClosed, highClosed := support.Closed()
	from, onEnd := slices.BinarySearch(values, low)
	if onEnd && !lowClosed {
		from++
	}
	if to, onEnd = slices.BinarySearch(values, high); onEnd && highClosed {
		to++
	}
	return from, to
}
