package main

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/monge-go/monge/dist"
	"github.com/monge-go/monge/empirical"
	"github.com/monge-go/monge/fit"
	"github.com/monge-go/monge/geometry"
	"github.com/monge-go/monge/optim"
)

const (
	points        = 1000
	maxIterations = 200
	closeEnough   = 1e-8 // above the least ½W2²
)

// A trial is one sample of the target, to be fitted in the paper's coordinates (a, μ₁, σ₁², μ₂, σ₂²).
type trial struct {
	start dist.Model
	data  *empirical.Data
	least float64
}

func newTrial(ctx context.Context, start, target dist.Model, seed uint64) (trial, error) {
	values := make([]float64, points)
	target.Sample(values, rand.New(rand.NewPCG(seed, 0)))
	data, err := empirical.FromValues(values)
	if err != nil {
		return trial{}, err
	}
	normal := []dist.Family{target.Components()[0].Family}
	best, err := fit.Data(ctx, data, fit.Options{Families: normal, Components: 2, Loss: fit.W2})
	if err != nil {
		return trial{}, err
	}
	return trial{start, data, best.W2 * best.W2 / 2}, nil
}

// model returns the mixture at θ, and the derivative of each of its coordinates in θ's.
func (t trial) model(theta []float64) (m dist.Model, slopes []float64, err error) {
	sigma1, sigma2 := math.Sqrt(theta[2]), math.Sqrt(theta[4])
	m, err = t.start.WithParams([]float64{theta[0], theta[1], sigma1, theta[3], sigma2})
	return m, []float64{1, 1, 0.5 / sigma1, 1, 0.5 / sigma2}, err
}

func (t trial) objective(ctx context.Context) optim.Objective {
	return func(grad, theta []float64) float64 {
		m, slopes, err := t.model(theta)
		if err != nil {
			return math.Inf(1)
		}
		value, own, err := geometry.W2Loss(ctx, m, t.data)
		if err != nil {
			return math.Inf(1)
		}
		floats.MulTo(grad, own, slopes)
		return value
	}
}

// metric pulls a tensor back to the paper's coordinates.
func (t trial) metric(tensor func(dist.Model) (optim.Dense, error)) optim.Metric {
	return func(theta []float64) (optim.Tensor, error) {
		m, slopes, err := t.model(theta)
		if err != nil {
			return nil, err
		}
		g, err := tensor(m)
		for i, row := range g {
			floats.Mul(row, slopes)
			floats.Scale(slopes[i], row)
		}
		return g, err
	}
}

type method struct {
	name   string
	metric optim.Metric
}

func (t trial) methods(ctx context.Context) []method {
	natural := func(metric geometry.Metric) optim.Metric {
		return t.metric(func(m dist.Model) (optim.Dense, error) { return geometry.Tensor(ctx, m, metric) })
	}
	return []method{
		{"Wasserstein", natural(geometry.Wasserstein)},
		{"Diagonal", func([]float64) (optim.Tensor, error) { return optim.Diagonal{40, 1, 1, 1, 1}, nil }},
		{"Modified Wasserstein", t.metric(func(m dist.Model) (optim.Dense, error) {
			return geometry.ModifiedTensor(ctx, m, t.data)
		})},
		{"Fisher-Rao", natural(geometry.Fisher)},
		{"Gradient", nil},
	}
}

// A run is one method's descent.
type run struct {
	optim.Result
	excess, milliseconds []float64 // by iteration
}

func (r run) arrived() bool { return slices.Min(r.excess) < closeEnough }

func (t trial) descend(ctx context.Context, m method) run {
	theta := t.start.Params()
	theta[2], theta[4] = theta[2]*theta[2], theta[4]*theta[4]
	var r run
	// A tensor that ceases to exist ends the run where it is, like any other failure.
	r.Result, _ = optim.Minimize(ctx, optim.Problem{Objective: t.objective(ctx)}, theta, optim.Settings{
		Stepper: optim.Natural{Metric: m.metric}, MaxIterations: maxIterations,
		Trace: func(at optim.Iteration) bool {
			r.excess = append(r.excess, at.Value-t.least)
			r.milliseconds = append(r.milliseconds, at.Elapsed.Seconds()*1e3)
			return !r.arrived()
		},
	})
	return r
}
