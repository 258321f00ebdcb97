package buckets

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/monge-go/monge/empirical"
)

// A bucket counts all observations up to le.
type bucket struct{ le, cumulative float64 }

// classicRows turns cumulative buckets, in any order, into intervals.
func classicRows(buckets []bucket) ([]empirical.Interval, error) {
	slices.SortStableFunc(buckets, func(a, b bucket) int { return cmp.Compare(a.le, b.le) })
	rows := make([]empirical.Interval, len(buckets))
	below := bucket{le: math.Inf(-1)}
	for i, b := range buckets {
		if DiffersByRounding(b.cumulative, below.cumulative) {
			b.cumulative = below.cumulative
		}
		switch {
		case !isCount(b.cumulative):
			return nil, fmt.Errorf(`the count at le="%g" is %g; `+
				`counts must be finite and not negative, so correct it or scrape again`, b.le, b.cumulative)
		case !(b.le > math.Inf(-1)):
			return nil, fmt.Errorf(`le="%g" is not a bucket's upper bound; correct it`, b.le)
		case b.le == below.le:
			return nil, fmt.Errorf(`le="%g" appears twice; keep one scrape, or give each a label of its own`, b.le)
		case b.cumulative < below.cumulative:
			return nil, fmt.Errorf(`the count falls from %.15g at le="%g" to %.15g at le="%g"; `+
				`a bucket includes those below it, so correct it or scrape again`,
				below.cumulative, below.le, b.cumulative, b.le)
		}
		rows[i], below = Interval(below.le, b.le, b.cumulative-below.cumulative), b
	}
	if !math.IsInf(below.le, 1) {
		return nil, fmt.Errorf(`the buckets end at le="%g"; include the line with le="+Inf", which counts the rest`,
			below.le)
	}
	return rows, nil
}

// Interval starts a lowest bucket at 0 unless it ends below 0, since latency is not negative.
// So le="0" holds exact zeros.
func Interval(lower, upper, count float64) empirical.Interval {
	if math.IsInf(lower, -1) && upper >= 0 {
		lower = 0
	}
	return empirical.Interval{Lower: lower + 0, Upper: upper + 0, Weight: count} // −0 becomes 0
}

func isCount(x float64) bool { return x >= 0 && !math.IsInf(x, 1) }

func total(rows []empirical.Interval) (sum float64) {
	for _, row := range rows {
		sum += row.Weight
	}
	return sum
}

// DiffersByRounding reports whether two cumulative counts are one sum of rates, added up in different orders.
// Whole counts are exact for as long as a float holds them.
func DiffersByRounding(a, b float64) bool {
	exact := a == math.Trunc(a) && b == math.Trunc(b) && max(a, b) <= 1<<53
	return !exact && math.Abs(a-b) <= 1e-11*min(a, b)
}
