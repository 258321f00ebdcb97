package report

import (
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"

	"github.com/monge-go/monge/dist"
	"github.com/monge-go/monge/empirical"
	"github.com/monge-go/monge/internal/summary"
)

// A kind is the way in which values were observed.
type kind int

const (
	exact kind = iota
	rounded
	bucketed
	censored
)

// A sample is the data's distribution under no model: weights on ascending classes
// that do not overlap. A class is a value or an interval, and the outer two may be open.
type sample struct {
	kind                    kind
	lowers, uppers, weights []float64
	before                  []float64 // the weight before each class, and then the total
	count                   float64
	limits                  dist.Interval // no value lies outside
	step                    float64       // to which the values were rounded, or 0
	bucketEdges             []float64     // empty buckets' too
}

// newSample is empty if no observation lies within the limits.
func newSample(data *empirical.Data, limits dist.Interval, step float64) sample {
	s := sample{limits: limits}
	values, weights := data.Points()
	from := sort.SearchFloat64s(values, limits.Low-step/2)
	to := sort.Search(len(values), func(i int) bool { return values[i] > limits.High+step/2 })
	s.lowers, s.uppers, s.weights = values[from:to], values[from:to], weights[from:to]
	if len(data.Intervals()) > 0 {
		s.takeIntervals(data)
	}
	s.before = make([]float64, len(s.weights)+1)
	s.count = floats.CumSum(s.before, append([]float64{0}, s.weights...))[len(s.weights)]
	switch {
	case s.count == 0 || s.kind == bucketed:
	case step > 0:
		s.widen(step)
	case s.kind == exact:
		s.step = s.apparentStep()
	}
	return s
}

func (s *sample) takeIntervals(data *empirical.Data) {
	var intervals []empirical.Interval
	for _, row := range data.Intervals() {
		if row.Lower, row.Upper = s.clamp(row.Lower), s.clamp(row.Upper); row.Lower < row.Upper {
			intervals = append(intervals, row)
		}
	}
	classes := summary.Turnbull(s.lowers, s.weights, intervals)
	s.kind, s.lowers, s.uppers, s.weights = censored, nil, nil, nil
	for _, c := range classes {
		s.lowers, s.uppers = append(s.lowers, c.Lower), append(s.uppers, c.Upper)
		s.weights = append(s.weights, c.Weight)
	}
	for _, bucket := range data.Buckets() {
		s.kind, s.bucketEdges = bucketed, append(s.bucketEdges, s.clamp(bucket.Lower), s.clamp(bucket.Upper))
	}
	s.bucketEdges = slices.Compact(s.bucketEdges)
}

func (s sample) clamp(x float64) float64 { return min(max(x, s.limits.Low), s.limits.High) }

// widen turns each value into the interval that rounds to it, as far as its neighbours leave room.
func (s *sample) widen(step float64) {
	lowers, uppers := slices.Clone(s.lowers), slices.Clone(s.uppers)
	for i, x := range s.lowers {
		if x != s.uppers[i] {
			continue
		}
		lowers[i], uppers[i] = x-step/2, x+step/2
		if i > 0 {
			lowers[i] = max(lowers[i], s.uppers[i-1]/2+x/2)
		}
		if i+1 < len(lowers) {
			uppers[i] = min(uppers[i], x/2+s.lowers[i+1]/2)
		}
		lowers[i], uppers[i] = s.clamp(lowers[i]), s.clamp(uppers[i])
	}
	if s.lowers, s.uppers, s.step = lowers, uppers, step; s.kind == exact {
		s.kind = rounded
	}
}

// apparentStep is the usual gap beside a repeated value. It is 0 unless most values repeat.
func (s sample) apparentStep() float64 {
	probes := make([]int, 101)
	for p := range probes {
		probes[p] = s.classAt(float64(p) / 100 * s.count)
	}
	probes = slices.Compact(probes)
	var gaps []float64
	for _, i := range probes {
		gap := math.Inf(1)
		if i > 0 {
			gap = s.lowers[i] - s.lowers[i-1]
		}
		if i+1 < len(s.lowers) {
			gap = min(gap, s.lowers[i+1]-s.lowers[i])
		}
		if s.weights[i] > 1 && !math.IsInf(gap, 0) {
			gaps = append(gaps, gap)
		}
	}
	if 2*len(gaps) <= len(probes) {
		return 0
	}
	slices.Sort(gaps)
	// Weighted values repeat without lying on a grid, and then their gaps all differ.
	step := gaps[(len(gaps)-1)/2]
	if 2*(sort.SearchFloat64s(gaps, 1.01*step)-sort.SearchFloat64s(gaps, 0.99*step)) < len(gaps) {
		return 0
	}
	return step
}

// classAt is the class in which the cumulative weight reaches this much.
func (s sample) classAt(weight float64) int {
	return min(sort.SearchFloat64s(s.before[1:], weight), len(s.weights)-1)
}

// closed is the range of the classes that have both ends on the scale. It may be empty.
func (s sample) closed(sc scale) (from, to int) {
	if to = len(s.weights); math.IsInf(s.uppers[to-1], 0) {
		to--
	}
	for from < to && math.IsInf(sc.coordinate(s.lowers[from]), 0) {
		from++
	}
	return from, to
}

// percentile is among the closed classes, with each one's weight spread evenly. If there
// are none, it lies between the open ones.
func (s sample) percentile(sc scale, p int) float64 {
	from, to := s.closed(sc)
	if from == to {
		low, high := s.extent(sc)
		return low + float64(p)/100*(high-low)
	}
	weight := s.before[from] + float64(p)/100*(s.before[to]-s.before[from])
	i := min(max(s.classAt(weight), from), to-1)
	if s.lowers[i] == s.uppers[i] || s.weights[i] == 0 {
		return s.lowers[i]
	}
	return s.lowers[i] + min(max((weight-s.before[i])/s.weights[i], 0), 1)*(s.uppers[i]-s.lowers[i])
}

// extent is the lowest and highest end of any class that lies on the scale.
func (s sample) extent(sc scale) (low, high float64) {
	last := len(s.weights) - 1
	if low = s.lowers[0]; math.IsInf(sc.coordinate(low), 0) {
		low = s.uppers[0]
	}
	if high = s.uppers[last]; math.IsInf(high, 0) {
		high = s.lowers[last]
	}
	return min(low, high), high
}

// bulk is the quartiles, or the nearest percentiles that differ where ties make those equal.
func (s sample) bulk(sc scale) (low, high float64) {
	p := 25
	for p > 0 && s.percentile(sc, p) == s.percentile(sc, 100-p) {
		p--
	}
	return s.percentile(sc, p), s.percentile(sc, 100-p)
}

// weightBelow spreads a closed class evenly, and takes an open one to lie beyond any x.
func (s sample) weightBelow(x float64) float64 {
	i := sort.SearchFloat64s(s.uppers, x)
	switch {
	case i == len(s.uppers) || s.lowers[i] >= x:
		return s.before[i]
	case math.IsInf(s.lowers[i], 0):
		return s.before[i+1]
	}
	return s.before[i] + s.weights[i]*((x-s.lowers[i])/(s.uppers[i]-s.lowers[i]))
}
