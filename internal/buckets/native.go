package buckets

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/monge-go/monge/empirical"
)

// A native is a native histogram with an exponential schema, as it is exposed.
type native struct {
	count, sum               float64
	schema                   float64
	zeroThreshold, zeroCount float64
	negative, positive       side
}

// A side has the buckets of one sign, from 0 outwards.
type side struct {
	spans  []span
	counts []float64
}

// A span skips offset buckets, and then has length of them.
type span struct{ offset, length float64 }

// addNative gives h the buckets of n.
func (h *histogram) addNative(n *native) error {
	if n.schema != math.Trunc(n.schema) || n.schema < -4 || n.schema > 8 {
		return fmt.Errorf("%v: the schema is %g, not one of -4 to 8; query the histogram from Prometheus", h, n.schema)
	}
	if !isCount(n.zeroThreshold) {
		return fmt.Errorf("%v: the zero threshold is %g; correct it or scrape again", h, n.zeroThreshold)
	}
	negative, errNegative := n.rows(n.negative)
	positive, errPositive := n.rows(n.positive)
	if errNegative != nil || errPositive != nil {
		return fmt.Errorf("%v: %w", h, errSpans)
	}
	var rows []empirical.Interval
	for _, row := range slices.Backward(negative) {
		rows = append(rows, empirical.Interval{Lower: -row.Upper, Upper: -row.Lower, Weight: row.Weight})
	}
	rows = append(rows, zeroBucket(n.zeroThreshold, n.zeroCount, len(negative) > 0))
	return h.addSparse(append(rows, positive...), n.count, n.sum)
}

var errSpans = errors.New("the spans do not match the buckets; correct them or scrape again")

// rows returns the buckets of a side that are not empty, as if it were the positive one.
func (n *native) rows(s side) (rows []empirical.Interval, err error) {
	index, counts := 0.0, s.counts
	for i, sp := range s.spans {
		whole := sp.offset == math.Trunc(sp.offset) && sp.length == math.Trunc(sp.length)
		if !whole || i > 0 && sp.offset < 0 || sp.length < 0 || sp.length > float64(len(counts)) {
			return nil, errSpans
		}
		index += sp.offset
		for _, count := range counts[:int(sp.length)] {
			if count != 0 {
				lower := max(n.bound(index-1), n.zeroThreshold)
				rows = append(rows, empirical.Interval{Lower: lower, Upper: n.bound(index), Weight: count})
			}
			index++
		}
		counts = counts[int(sp.length):]
	}
	if len(counts) > 0 {
		return nil, errSpans
	}
	return rows, nil
}

// bound is the upper end of a bucket, 2^(index/2^schema). The last finite bucket ends at the largest float.
func (n *native) bound(index float64) float64 {
	exponent := math.Ldexp(index, -int(n.schema))
	if exponent == 1024 {
		return math.MaxFloat64
	}
	return math.Exp2(exponent)
}

// zeroBucket reads the bucket [−threshold, threshold]. The clients' default threshold, 2⁻¹²⁸, is meant to catch
// exact zeros alone. A wider bucket has no negative half unless there are observations below it.
func zeroBucket(threshold, count float64, negative bool) empirical.Interval {
	switch {
	case threshold < 1e-30:
		return empirical.Interval{Weight: count}
	case !negative:
		return empirical.Interval{Upper: threshold, Weight: count}
	}
	return empirical.Interval{Lower: -threshold, Upper: threshold, Weight: count}
}

// addSparse gives h ascending buckets, which must hold count observations. Those that are NaN are in no
// bucket, and make the sum NaN.
func (h *histogram) addSparse(rows []empirical.Interval, count, sum float64) error {
	if h.sparse != nil {
		return fmt.Errorf("%v appears twice; keep one scrape, or give each a label of its own", h)
	}
	h.sparse = []empirical.Interval{}
	for _, row := range rows {
		ordered := row.Lower < row.Upper || row.Lower == 0 && row.Upper == 0
		switch {
		case row.Weight == 0:
			continue
		case !isCount(row.Weight):
			return fmt.Errorf("%v: the count from %g to %g is %g; counts must be finite and not negative, "+
				"so correct it or scrape again", h, row.Lower, row.Upper, row.Weight)
		case !ordered || len(h.sparse) > 0 && row.Lower < h.sparse[len(h.sparse)-1].Upper:
			return fmt.Errorf("%v: the bucket from %g to %g is out of order; correct it or scrape again",
				h, row.Lower, row.Upper)
		}
		h.sparse = append(h.sparse, row)
	}
	held := total(h.sparse)
	if missing := count - held; !(math.Abs(missing) <= 1e-9*held || missing > 0 && math.IsNaN(sum)) {
		return fmt.Errorf("%v: the buckets hold %.15g observations, but the count is %.15g; "+
			"correct it or scrape again", h, held, count)
	}
	return nil
}

// sharedEdges lists the ends of all sparse buckets. Cut there, the gaps of one series line up with the buckets
// of another, so that series can be added up. It is nil where that would take too many rows.
func sharedEdges(all []*histogram) (edges []float64) {
	const maxRows = 10_000_000
	for _, h := range all {
		for _, row := range h.sparse {
			edges = append(edges, row.Lower, row.Upper)
		}
	}
	slices.Sort(edges)
	if edges = slices.Compact(edges); len(edges) > maxRows/len(all) {
		return nil
	}
	return edges
}

// fillGaps adds the empty buckets that a sparse form leaves out, from 0 or the lowest edge up to infinity.
func fillGaps(sparse []empirical.Interval, edges []float64) (rows []empirical.Interval) {
	reached := 0.0
	if len(edges) > 0 {
		reached = min(reached, edges[0])
	}
	emptyUpTo := func(end float64) {
		for reached < end {
			for len(edges) > 0 && edges[0] <= reached {
				edges = edges[1:]
			}
			upper := end
			if len(edges) > 0 {
				upper = min(end, edges[0])
			}
			rows, reached = append(rows, empirical.Interval{Lower: reached, Upper: upper}), upper
		}
	}
	for _, row := range sparse {
		emptyUpTo(row.Lower)
		rows, reached = append(rows, row), row.Upper
	}
	emptyUpTo(math.Inf(1))
	return rows
}
