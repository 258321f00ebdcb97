package exist

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// roundoff is the size below which a value of order 1 counts as zero.
const roundoff = 1e-9

var errUnproved = errors.New("rounding errors prevent a proof of whether the estimate exists; " +
	"use a lower order or a penalty")

// programme looks for a barrier. With a(x) the statistics of x, it minimises
// ‖r‖ for r = e₀ + Σ w_x·a(x), with w_x free on the observed patterns and
// non-negative on other states, by the active-set method of Lawson and Hanson.
// States enter one at a time, where r·a(x) < 0.
//
// This is the dual of the linear programme for a barrier, and its two outcomes
// lie far apart. A barrier f has f·r ≥ 1 and no coefficient above 1 in size, so
// ‖r‖₁ < 1 rules one out. Otherwise the least r is itself a multiple of one.
// Unlike the simplex method, it cannot stall on the many degenerate vertices.
type programme struct {
	table
	*span
	observed  int       // how many of the states are observed patterns; they come first
	states    []uint32  // one for each column of the span
	positive  []float64 // the weights of the other states
	descender *descender
	random    *rand.Rand
}

// newProgramme starts from patterns that span the statistics of all those observed.
func newProgramme(ctx context.Context, t table) (*programme, error) {
	p := &programme{
		table: t, span: newSpan(len(t.terms)), descender: newDescender(t.terms), random: rand.New(rand.NewPCG(1, 2)),
	}
	// A random function in the null space tells in one product whether a pattern is new.
	probe := make([]float64, len(t.terms))
	for j := range probe {
		probe[j] = p.random.NormFloat64()
	}
	test := t.function(probe)
	for _, x := range t.patterns {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if math.Abs(test.at(x)) > roundoff && p.addState(x) {
			q := p.q[len(p.q)-1]
			floats.AddScaled(probe, -floats.Dot(q, probe), q)
			test = t.function(probe)
			if p.excludesBarrier() {
				break
			}
		}
	}
	p.observed = len(p.states)
	return p, nil
}

func (p *programme) addState(x uint32) bool {
	column := make([]float64, len(p.terms))
	p.statistics(column, x)
	if !p.add(column) {
		return false
	}
	p.states = append(p.states, x)
	return true
}

// candidate is the residual scaled to mean 1. It is zero on the observed patterns.
func (p *programme) candidate() []float64 {
	return floats.ScaleTo(make([]float64, len(p.terms)), 1/p.residual[0], p.residual)
}

// enter adds a state on which the candidate is negative, and drops those whose
// weights reach zero on the way to the new least-squares solution.
func (p *programme) enter(x uint32) error {
	if !p.addState(x) {
		return errUnproved
	}
	p.positive = append(p.positive, 0)
	for {
		target := p.weights(p.observed)
		step, blocking := math.Inf(1), -1
		for i, w := range p.positive {
			if reach := w / (w - target[i]); target[i] < 0 && reach < step {
				step, blocking = reach, i
			}
		}
		if blocking < 0 {
			p.positive = target
			return nil
		}
		for i, w := range p.positive {
			p.positive[i] = max(0, w+step*(target[i]-w))
		}
		j := p.observed + blocking
		if p.states[j] == x { // in exact arithmetic the entering state stays
			return errUnproved
		}
		p.remove(j)
		p.states = slices.Delete(p.states, j, j+1)
		p.positive = slices.Delete(p.positive, blocking, blocking+1)
	}
}

// excludesBarrier reports whether the weights prove that the estimate exists.
// The proof does not rely on the factors: the weights are rounded to multiples
// of one power of two, coarse enough for r to be summed with no rounding at all.
func (p *programme) excludesBarrier() bool {
	if floats.Norm(p.residual, 1) > 0.9 {
		return false
	}
	weights := p.weights(0)
	_, exponent := math.Frexp(1 + floats.Norm(weights, 1))
	unit := math.Ldexp(1, exponent-52)
	r, column := make([]float64, len(p.terms)), make([]float64, len(p.terms))
	r[0] = 1
	for j, x := range p.states {
		w := unit * math.Round(weights[j]/unit)
		if j >= len(p.states)-len(p.positive) {
			w = max(w, 0)
		}
		p.statistics(column, x)
		floats.AddScaled(r, w, column)
	}
	return unit <= 1 && floats.Norm(r, 1) < 0.99
}
