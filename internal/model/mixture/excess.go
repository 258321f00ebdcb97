package mixture

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"

	"github.com/monge-go/monge/internal/family"
	"github.com/monge-go/monge/internal/loss"
	"github.com/monge-go/monge/internal/special"
)

// An excess is a run of a starter's values with more data than a member expects.
type excess struct {
	from, to     int
	weight, gain float64
}

// Chance makes tight little groups in any sample, so a run of fewer than commonRun
// values counts only if it is too tight for that.
const commonRun = 5

// binomialGain is the log-likelihood ratio, for each observation, of a share that was seen to the one expected.
func binomialGain(seen, expected float64) float64 {
	return seen*special.Log(seen/expected) + (1-seen)*(math.Log1p(-seen)-math.Log1p(-expected))
}

// excesses scores runs of every length.
func (s *starter) excesses(m family.Mixture) (runs []excess) {
	tails, count := make([]family.Tail, len(s.values)), s.rows.Count()
	for i, x := range s.values {
		tails[i] = m.Tail(x)
	}
	for length := 3; length < len(tails)*3/4; length += max(length/2-1, 1) {
		for from := 0; from+length <= len(tails); from += max(length/4, 1) {
			last := from + length - 1
			seen := s.levels[last] - s.levels[from]
			expected := max(family.Between(tails[from], tails[last]), 1e-300)
			// A run that is mostly one tie would only collapse.
			if seen > expected && slices.Max(s.ties[from:last+1]) < 0.6*seen {
				if gain := binomialGain(seen, expected); length >= commonRun || gain*count > special.Log(count)+5 {
					runs = append(runs, excess{from, last + 1, (seen - expected) / (1 - expected), gain})
				}
			}
		}
	}
	return runs
}

// classExcesses scores runs of whole classes. The points that stand in for a full bucket
// misfit any model, by enough to hide a rare component in other buckets.
func (s *starter) classExcesses(m family.Mixture) (runs []excess) {
	if len(s.rows.Intervals) == 0 {
		return nil
	}
	classes := s.rows.Classes()
	var lowers, uppers []family.Tail
	var shares []float64
	var edges []int // among the values
	for part := range slices.Chunk(classes, 1+len(classes)/(2*loss.SearchCells)) {
		share, first := 0.0, part[0]
		for _, c := range part {
			share += c.Weight / s.rows.Total
		}
		lowers, uppers = append(lowers, m.Tail(first.Lower)), append(uppers, m.Tail(part[len(part)-1].Upper))
		if first.Lower < first.Upper { // which leaves out its lower end
			first.Lower = math.Nextafter(first.Lower, first.Upper)
		}
		shares, edges = append(shares, share), append(edges, sort.SearchFloat64s(s.values, first.Lower))
	}
	edges = append(edges, len(s.values))
	for length := 1; length < len(shares); length += max(length/4, 1) {
		for from := 0; from+length <= len(shares); from += max(length/8, 1) {
			to := from + length
			seen, expected := floats.Sum(shares[from:to]), max(family.Between(lowers[from], uppers[to-1]), 1e-300)
			if seen > expected && seen < 1 && edges[to]-edges[from] >= commonRun {
				runs = append(runs, excess{edges[from], edges[to], seen - expected, binomialGain(seen, expected)})
			}
		}
	}
	return runs
}

// apart returns up to count of the best runs that differ.
func apart(runs []excess, count int) (taken []excess) {
	slices.SortStableFunc(runs, func(a, b excess) int { return cmp.Compare(b.gain, a.gain) })
	for _, run := range runs {
		overlaps := func(t excess) bool {
			return 3*(min(t.to, run.to)-max(t.from, run.from)) > max(t.to, run.to)-min(t.from, run.from)
		}
		if len(taken) == count {
			break
		}
		if !slices.ContainsFunc(taken, overlaps) {
			taken = append(taken, run)
		}
	}
	return taken
}
