package interact

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/monge-go/monge/optim"
)

// separation lists the variables that leave the pseudolikelihood without a maximum. That happens when some
// direction d ≠ 0 lowers the log odds of no observed value (Albert & Anderson, "On the existence of
// maximum likelihood estimates in logistic regression models").
//
// Such directions form a cone, which is where the squared hinge loss is 0. The first step of a fit has a
// positive inner product with each of them, of the order of 1/patterns or more, and descent on the hinge
// loss keeps that part of it. So the descent either shrinks the step to nothing, or ends in the cone.
func (j job) separation() (variables []int, decided bool, err error) {
	const steps = 500
	if j.L1 > 0 || j.structure.order() == 1 {
		return nil, true, nil
	}
	if variables = j.incompletePairs(); variables != nil {
		return variables, true, nil
	}
	j.data = j.data.uncounted()
	j.margins = j.data.margins()
	p, start := j.newPseudolikelihood(), make([]float64, len(j.terms))
	p.objective(start, make([]float64, len(start)))
	metric := p.diagonal()
	floats.Div(start, metric)
	floats.Scale(-1, start)

	p.loss = hingeLoss
	grain, pull := 1/j.data.total, make([]float64, len(start))
	_, err = optim.Minimize(j.ctx, optim.Problem{Objective: p.objective}, start, optim.Settings{
		Stepper:   optim.Natural{Metric: func([]float64) (optim.Tensor, error) { return metric, nil }, Memory: memory},
		Tolerance: math.SmallestNonzeroFloat64, MaxIterations: steps,
		Trace: func(it optim.Iteration) bool {
			j.Progress("testing whether an estimate exists", float64(it.Number)/steps)
			metric.MulVec(pull, it.X)
			if squared := floats.Dot(pull, it.X); math.Sqrt(squared) < 0.05*grain {
				decided = true
			} else if it.Value <= 1e-7*grain*squared {
				variables, decided = j.moved(it.X), true
			}
			return !decided
		},
	})
	return variables, decided, err
}

// hingeLoss is ½·min(odds, 0)², over 4 to match the curvature of the logistic loss at 0.
func hingeLoss(odds float64) (loss, slope, curvature float64) {
	wrong := min(odds, 0)
	return wrong * wrong / 8, wrong / 4, 0
}

// moved lists the variables of the couplings that a direction changes.
func (j job) moved(direction []float64) (variables []int) {
	first := len(j.variables)
	largest := floats.Norm(direction[first:], math.Inf(1))
	for t := first; t < len(j.terms); t++ {
		if math.Abs(direction[t]) > largest/50 {
			variables = append(variables, j.terms[t]...)
		}
	}
	return variables
}

// uncounted has each pattern once.
func (d *Data) uncounted() *Data {
	ones := slices.Repeat([]float64{1}, len(d.counts))
	return &Data{variables: d.variables, packed: d.packed, counts: ones, total: float64(len(d.counts))}
}

// incompletePairs lists the variables of the pairs that have a zero margin, the commonest cause of separation.
func (j job) incompletePairs() (variables []int) {
	// with[i][a][b] is the set of variables seen at level b while variable i is at level a.
	with := make([][2][2][]byte, len(j.variables))
	for i := range with {
		for cell := range 4 {
			with[i][cell/2][cell%2] = make([]byte, j.data.width())
		}
		for k := 0; k < len(j.data.counts) && j.ctx.Err() == nil; k++ {
			pattern := j.data.pattern(k)
			seen := with[i][pattern[i/8]>>(i%8)&1]
			for g, b := range pattern {
				seen[0][g] |= ^b
				seen[1][g] |= b
			}
		}
	}
	for _, pair := range j.terms[len(j.variables):] {
		sets, other := with[pair[0]], pair[1]
		lacks := func(seen []byte) bool { return seen[other/8]>>(other%8)&1 == 0 }
		if slices.ContainsFunc(sets[0][:], lacks) || slices.ContainsFunc(sets[1][:], lacks) {
			variables = append(variables, pair...)
		}
	}
	return variables
}
