package empirical

import (
	"errors"
	"fmt"
	"math"
	"sort"

	"gonum.org/v1/gonum/floats"
)

// CDF is the share of the observations that are known to be at most x: an interval
// counts once x reaches its upper end. It takes time in proportion to the data.
func (d *Data) CDF(x float64) float64 {
	if d == nil || d.total == 0 || math.IsNaN(x) {
		return math.NaN()
	}
	count := sort.Search(len(d.values), func(i int) bool { return d.values[i] > x })
	below, above := floats.Sum(d.weights[:count]), floats.Sum(d.weights[count:])
	for _, row := range d.intervals {
		if row.Upper <= x {
			below += row.Weight
		} else {
			above += row.Weight
		}
	}
	return below / (below + above)
}

// Quantile is the smallest value whose CDF is at least p. Data with intervals have none.
// It takes time in proportion to the data.
func (d *Data) Quantile(p float64) (float64, error) {
	switch {
	case d == nil || d.total == 0:
		return 0, errEmpty
	case len(d.intervals) > 0:
		return 0, errors.New("the data hold intervals, so their quantiles are not known; " +
			"fit a model and use its quantiles")
	case !(p >= 0 && p <= 1):
		return 0, fmt.Errorf("a probability lies between 0 and 1, and %g does not; write 99%% as 0.99", p)
	}
	below := 0.0
	for i, w := range d.weights {
		if below += w; below/d.total >= p && p < 1 {
			return d.values[i], nil
		}
	}
	return d.values[len(d.values)-1], nil
}
