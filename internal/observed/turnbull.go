package observed

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"github.com/monge-go/monge/empirical"
)

const (
	turnbullTolerance = 1e-6 // of the change in the CDF in a round
	turnbullRounds    = 2000
	turnbullWork      = 50_000_000 // rows times rounds
)

// Classes returns the places that the observations tell apart: the innermost intersections of
// their intervals, and their exact values as intervals with equal ends. They ascend, do not overlap
// and have no weights. The values must be distinct and ascend, and each interval must have a width.
// Intervals that overlap by a rounding error make a class of that sliver.
func Classes(values []float64, intervals []empirical.Interval) (classes []empirical.Interval) {
	// At one place a value opens, then everything closes, and then an interval opens.
	const value, closing, opening = 0, 1, 2
	type end struct {
		x    float64
		kind int
	}
	ends := make([]end, 0, 2*len(intervals))
	for _, row := range intervals {
		ends = append(ends, end{row.Lower, opening}, end{row.Upper, closing})
	}
	slices.SortFunc(ends, func(a, b end) int { return cmp.Or(cmp.Compare(a.x, b.x), a.kind-b.kind) })
	last := end{kind: closing}
	for len(ends)+len(values) > 0 {
		if len(values) > 0 && (len(ends) == 0 || values[0] <= ends[0].x) {
			classes = append(classes, empirical.Interval{Lower: values[0], Upper: values[0]})
			last, values = end{values[0], value}, values[1:]
			continue
		}
		if ends[0].kind == closing && last.kind == opening {
			classes = append(classes, empirical.Interval{Lower: last.x, Upper: ends[0].x})
		}
		last, ends = ends[0], ends[1:]
	}
	return classes
}

// Turnbull returns the [Classes] with the weights that are most likely under no model at all.
// For a histogram these are its counts, and under right censoring the steps of Kaplan and Meier.
// The weights add up to those given. A class that should be empty keeps a tiny one.
func Turnbull(values, weights []float64, intervals []empirical.Interval) []empirical.Interval {
	classes := Classes(values, intervals)
	n := len(classes)
	if n == 0 {
		return nil
	}
	known := make([]float64, n)
	for j, i := 0, 0; i < len(values); j++ {
		if classes[j].Upper == values[i] {
			known[j], i = weights[i], i+1
		}
	}
	var runs []run
	leftward := 0.0 // the left-censored weight less the right-censored
	for _, row := range intervals {
		r := run{weight: row.Weight}
		r.from = sort.Search(n, func(j int) bool { return classes[j].Upper > row.Lower })
		r.to = sort.Search(n, func(j int) bool { return classes[j].Upper > row.Upper })
		if r.to == r.from+1 {
			known[r.from] += r.weight
			continue
		}
		if runs = append(runs, r); r.from == 0 {
			leftward += r.weight
		}
		if r.to == n {
			leftward -= r.weight
		}
	}
	if leftward > 0 { // the mirror image is mostly right-censored, which is quicker
		slices.Reverse(known)
		for i, r := range runs {
			runs[i].from, runs[i].to = n-r.to, n-r.from
		}
	}
	estimate := selfConsistent(known, runs)
	if leftward > 0 {
		slices.Reverse(estimate)
	}
	for j, weight := range estimate {
		classes[j].Weight = weight
	}
	return classes
}

// A run is weight that lies somewhere in the classes from one up to, but not including, another.
type run struct {
	from, to int
	weight   float64
}

// selfConsistent shares out the runs among the classes, on top of the weight known to be in each.
//
// It is EM with the right-censored runs left in the M step, where the product limit takes them
// exactly. Heavy censoring would otherwise make it crawl.
func selfConsistent(known []float64, runs []run) []float64 {
	n := len(known)
	leaving := make([]float64, n+1) // the weight last seen just before a class
	var inner []run
	for _, r := range runs {
		if r.to == n {
			leaving[r.from] += r.weight
		} else {
			inner = append(inner, r)
		}
	}
	weights, below, rates, atRisk := make([]float64, n), make([]float64, n+1), make([]float64, n+1), make([]float64, n+1)
	for j := range weights {
		weights[j], below[j+1] = 1, float64(j+1)
	}
	for round := range max(min(turnbullRounds, turnbullWork/(n+len(inner))), 5) {
		clear(rates)
		for _, r := range inner {
			rate := r.weight / max(below[r.to]-below[r.from], 1e-12*below[n])
			rates[r.from], rates[r.to] = rates[r.from]+rate, rates[r.to]-rate
		}
		rate := 0.0
		for j := range weights {
			rate += rates[j]
			weights[j] = known[j] + max(rate, 0)*weights[j]
		}
		for j := n - 1; j >= 0; j-- {
			atRisk[j] = atRisk[j+1] + leaving[j+1] + weights[j]
		}
		carried, change := 0.0, 0.0 // the weight of those who left, handed on to later classes
		for j := range weights {
			if carried += leaving[j]; atRisk[j] > 0 {
				handed := carried * (weights[j] / atRisk[j])
				weights[j], carried = weights[j]+handed, carried-handed
			}
			sum := below[j] + weights[j]
			below[j+1], change = sum, max(change, math.Abs(sum-below[j+1]))
		}
		if len(inner) == 0 || round > 0 && change < turnbullTolerance*below[n] {
			break
		}
	}
	return weights
}
