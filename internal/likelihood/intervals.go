package likelihood

import (
	"slices"

	"github.com/monge-go/monge/internal/family"
	"github.com/monge-go/monge/internal/special"
)

const (
	underflow = 1e-280
	// sliver is the share of a tail below which a difference of tails has too few digits.
	sliver = 1e-7
)

// intervals returns the bins' log-likelihood and adds its gradient to grad.
func (l *Loss) intervals(m family.Mixture, grad []float64) (sum float64) {
	l.tails.Fill(m, &l.grid)
	l.mass = slices.Grow(l.mass[:0], len(m))[:len(m)]
	for _, b := range l.bins {
		var mass, tails float64
		for k, part := range l.tails.Parts {
			l.mass[k] = m[k].Weight * max(family.Between(part[b.lower], part[b.upper]), 0)
			mass += l.mass[k]
			tails += m[k].Weight * part[b.lower].P
		}
		lower, upper := l.grid.X[b.lower], l.grid.X[b.upper]
		switch {
		case mass < sliver*tails:
			l.densities.At(m, lower/2+upper/2)
			sum += l.densities.LogLikelihood(m, []float64{b.weight}, grad) + b.weight*special.Log(upper-lower)
		case mass < underflow:
			sum += b.weight * m.LogMass(lower, upper, grad, b.weight)
		default:
			sum += b.weight * special.Log(mass)
			l.addScore(m, b, b.weight/mass, grad)
		}
	}
	return sum
}

func (l *Loss) addScore(m family.Mixture, b bin, factor float64, grad []float64) {
	j := 0
	for k := range m {
		c := &m[k]
		if len(m) > 1 {
			grad[k] += factor*l.mass[k] - b.weight*c.Weight
		}
		for range c.Params {
			grad[len(m)+j] += factor * c.Weight * (l.tails.Grad[j][b.upper] - l.tails.Grad[j][b.lower])
			j++
		}
	}
}
