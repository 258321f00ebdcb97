package transport

import (
	"math"
	"slices"

	"github.com/monge-go/monge/internal/family"
	"github.com/monge-go/monge/internal/quad"
	"github.com/monge-go/monge/internal/special"
)

// A mesh says how finely the integrals in x are taken.
type mesh struct {
	logits      []float64 // of each component's knots, on both sides of its median
	long, short quad.Rule // for most of the way between two knots, and for less
	nearEnd     float64   // how near knots come to an end of the support, in spreads
	negligible  float64   // a tail's part of the variance
}

// fineMesh gives about nine digits, and roughMesh the four that rank the starts of a search.
var (
	fineMesh = mesh{
		[]float64{1, 2.2, 3.6, 5.4, 7.6, 10.5, 14, 18.5, 24, 31, 40}, quad.Gauss6, quad.Gauss3, 1e-10, 1e-15,
	}
	roughMesh = mesh{[]float64{1.2, 2.8, 5, 8, 12, 17, 24}, quad.Gauss3, quad.Gauss2, 1e-3, 1e-8}
)

// appendKnots adds ascending points between which every component's CDF is smooth enough
// for the mesh's rules. It reports false if they leave the range of numbers.
func (h *mesh) appendKnots(knots []float64, m family.Mixture) ([]float64, bool) {
	middle := len(h.logits)
	own := make([]float64, 2*middle+1)
	for _, c := range m {
		own[middle] = c.Quantile(0.5, false)
		for i, logit := range h.logits {
			p := special.Logistic(-logit)
			own[middle-1-i], own[middle+1+i] = c.Quantile(p, false), c.Quantile(p, true)
		}
		if !(own[2*middle]-own[0] < 1e100) {
			return knots, false
		}
		spread := own[middle+1] - own[middle-1]
		g := grading{
			own[middle], spread, c.Quantile(0, false) - h.nearEnd*spread, c.Quantile(0, true) + h.nearEnd*spread,
		}
		knots = append(knots, own...)
		for i := range 2 * middle {
			knots = g.bisect(knots, own[i], own[i+1], 0)
		}
	}
	slices.Sort(knots)
	return slices.Compact(knots), true
}

// A grading keeps pieces shorter than their distance from where a power law starts:
// the centre for a heavy tail, or an end of the support.
type grading struct{ median, spread, low, high float64 }

func (g grading) longest(x float64) float64 {
	return min(math.Abs(x-g.median)+g.spread, x-g.low, g.high-x)
}

func (g grading) bisect(knots []float64, a, b float64, depth int) []float64 {
	middle := a/2 + b/2
	longest := min(g.longest(a), g.longest(b))
	if b-a <= longest || !(longest > 0) || middle <= a || middle >= b || depth == 60 {
		return knots
	}
	return g.bisect(g.bisect(append(knots, middle), a, middle, depth+1), middle, b, depth+1)
}
