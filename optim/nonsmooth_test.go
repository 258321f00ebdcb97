package optim_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/monge-go/monge/internal/testkit"
	"github.com/monge-go/monge/optim"
)

// within is the proximity term of a constant tensor.
func within(g optim.Tensor) optim.Proximity {
	return func(anchor []float64) (optim.Objective, error) { return quadratic(g, anchor...), nil }
}

// regression is a least-squares problem with correlated columns and a tensor of trace 1.
// It is singular with fewer rows than columns.
func regression(seed uint64, rows, columns int) (optim.Dense, optim.Objective) {
	random := rand.New(rand.NewPCG(seed, 0))
	g := optim.Dense(slices.Collect(slices.Chunk(make(vec, columns*columns), columns)))
	row, centre, trace := make(vec, columns), make(vec, columns), 0.0
	for range rows {
		shared := random.NormFloat64()
		for j := range row {
			row[j], centre[j] = shared+random.NormFloat64(), random.NormFloat64()
		}
		for i := range g {
			floats.AddScaled(g[i], row[i], row)
		}
		trace += floats.Dot(row, row)
	}
	for i := range g {
		floats.Scale(1/trace, g[i])
	}
	return g, quadratic(g, centre...)
}

func steppers(g optim.Dense) map[string]optim.Stepper {
	return map[string]optim.Stepper{
		"gradient":       optim.Natural{},
		"fixed gradient": optim.Natural{Step: 1},
		"L-BFGS":         optim.Natural{Memory: 8},
		"dense":          optim.Natural{Metric: constant(g)},
		"dense, memory":  optim.Natural{Metric: constant(g), Memory: 8},
		"matrix-free":    optim.Natural{Metric: constant(optim.MatrixFree{Size: len(g), Product: g.MulVec})},
		"proximal":       optim.Proximal{Proximity: within(g)},
		"fixed h":        optim.Proximal{Proximity: within(g), H: 2},
		"Algorithm 1":    optim.Proximal{Proximity: within(g), H: 2, Alpha: 0.6, InnerSteps: 5},
	}
}

func softThreshold(weights vec) optim.Penalty {
	return func(x []float64, step float64) (value float64) {
		for j, w := range weights {
			x[j] -= min(max(x[j], -step*w), step*w)
			value += w * math.Abs(x[j])
		}
		return value
	}
}

func TestEveryStepperMeetsTheLassoConditions(t *testing.T) {
	for seed := range uint64(6) {
		g, f := regression(seed, []int{40, 8}[seed%2], 12)
		weights := slices.Repeat(vec{0.02}, len(g))
		weights[0] = 0
		for form, problem := range map[string]optim.Problem{
			"L1":  {Objective: f, L1: weights},
			"map": {Objective: f, Penalty: softThreshold(weights)},
		} {
			for name, stepper := range steppers(g) {
				name = fmt.Sprint(form, " ", name, " ", seed)
				settings := optim.Settings{Stepper: stepper, MaxIterations: 50_000}
				got := minimize(t, problem, slices.Repeat(vec{1}, len(g)), settings)
				if !got.Converged || !slices.Contains(got.X, 0) {
					t.Errorf("%s: %+v", name, got)
				}
				for j, x := range got.X {
					want, tolerance := -math.Copysign(weights[j], x), 1e-5
					if x == 0 {
						want, tolerance = 0, weights[j]+1e-5
					}
					if !testkit.Within(got.Gradient[j], want, tolerance) {
						t.Errorf("%s: x[%d] = %g has the slope %g", name, j, x, got.Gradient[j])
					}
				}
			}
		}
	}
}

func TestAConstraintIsAPenalty(t *testing.T) {
	g := optim.Dense{{1, 0}, {0, 1}}
	ball := func(x []float64, _ float64) float64 {
		floats.Scale(1/max(floats.Norm(x, 2), 1), x)
		return 0
	}
	for name, stepper := range steppers(g) {
		problem := optim.Problem{Objective: quadratic(g, 3, 4), Penalty: ball}
		got := minimize(t, problem, vec{-5, 2}, optim.Settings{Stepper: stepper})
		if !got.Converged || !floats.EqualApprox(got.X, vec{0.6, 0.8}, 1e-5) {
			t.Errorf("%s: %+v", name, got)
		}
	}
}

func TestL1KeepsToBounds(t *testing.T) {
	g := optim.Dense{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}
	problem := optim.Problem{
		Objective: quadratic(g, 5, 0.5, -3), L1: vec{1, 1, 1}, Lower: vec{-9, -9, 0.25}, Upper: vec{2, 9, 9},
	}
	for name, stepper := range steppers(g) {
		got := minimize(t, problem, vec{-1, -1, 1}, optim.Settings{Stepper: stepper})
		if !got.Converged || !slices.Equal(got.X, vec{2, 0, 0.25}) {
			t.Errorf("%s: %+v", name, got)
		}
	}
}
