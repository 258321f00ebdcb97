package likelihood

import (
	"slices"

	"github.com/monge-go/monge/empirical"
	"github.com/monge-go/monge/internal/family"
	"github.com/monge-go/monge/internal/special"
)

const (
	underflow = 1e-280
	// sliver is the share of a tail below which a difference of tails has too few digits.
	sliver = 1e-7
)

// bins are intervals between the points of a grid, so that each end's tail is taken once.
type bins struct {
	list []bin
	grid family.Grid
}

type bin struct {
	lower, upper int
	weight       float64
}

// set gives entries a negative weight, since a row's likelihood is divided by the probability of its entry.
func (b *bins) set(like family.Mixture, intervals, entries []empirical.Interval) {
	count := len(intervals) + len(entries)
	edges := slices.Grow(b.grid.X[:0], 2*count)
	for _, rows := range [...][]empirical.Interval{intervals, entries} {
		for _, row := range rows {
			edges = append(edges, row.Lower)
		}
		for _, row := range rows {
			edges = append(edges, row.Upper)
		}
	}
	slices.Sort(edges)
	edges, b.list = slices.Compact(edges), slices.Grow(b.list[:0], count)
	for kind, rows := range [...][]empirical.Interval{intervals, entries} {
		for _, row := range rows {
			lower, _ := slices.BinarySearch(edges, row.Lower)
			upper, _ := slices.BinarySearch(edges, row.Upper)
			b.list = append(b.list, bin{lower, upper, row.Weight * float64(1-2*kind)})
		}
	}
	b.grid.Set(edges, like)
}

// binned returns the bins' log-likelihood and adds its gradient to grad.
func (s *scratch) binned(m family.Mixture, bins *bins, grad []float64) (sum float64) {
	s.tails.Fill(m, &bins.grid)
	s.mass = slices.Grow(s.mass[:0], len(m))[:len(m)]
	for _, b := range bins.list {
		var mass, tails float64
		for k, part := range s.tails.Parts {
			s.mass[k] = m[k].Weight * max(family.Between(part[b.lower], part[b.upper]), 0)
			mass += s.mass[k]
			tails += m[k].Weight * part[b.lower].P
		}
		lower, upper := bins.grid.X[b.lower], bins.grid.X[b.upper]
		switch {
		case mass < sliver*tails:
			s.densities.At(m, lower/2+upper/2)
			sum += s.densities.LogLikelihood(m, []float64{b.weight}, grad) + b.weight*special.Log(upper-lower)
		case mass < underflow:
			sum += b.weight * m.LogMass(lower, upper, grad, b.weight)
		default:
			sum += b.weight * special.Log(mass)
			s.addScore(m, b, b.weight/mass, grad)
		}
	}
	return sum
}

func (s *scratch) addScore(m family.Mixture, b bin, factor float64, grad []float64) {
	j := 0
	for k := range m {
		c := &m[k]
		if len(m) > 1 {
			grad[k] += factor*s.mass[k] - b.weight*c.Weight
		}
		for range c.Params {
			grad[len(m)+j] += factor * c.Weight * (s.tails.Grad[j][b.upper] - s.tails.Grad[j][b.lower])
			j++
		}
	}
}
