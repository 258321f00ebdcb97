// Package loss has what a mixture on the line may minimise: [Likelihood] and [W2]. Each is a value
// that brings its objective, its natural metric, and its way to the optimum on the exact data.
package loss

import (
	"context"

	"github.com/monge-go/monge/geometry"
	"github.com/monge-go/monge/internal/family"
	"github.com/monge-go/monge/internal/likelihood"
	"github.com/monge-go/monge/internal/model"
	"github.com/monge-go/monge/internal/observed"
)

// A Solution is one of a mixture.
type Solution = model.Solution[family.Mixture]

// A Loss is a discrepancy between a mixture and data.
type Loss interface {
	Weights
	// Geometry is that of the loss's natural gradient.
	Geometry() geometry.Metric
	// IsLikelihood reports whether the theory of maximum likelihood holds at the optimum.
	IsLikelihood() bool
	// Check returns an error for rows on which the loss has no value.
	Check(rows *observed.Rows) error
	// CheckFixed refuses a value of a parameter at which the loss has no optimum, whatever the others are.
	CheckFixed(p family.Param, value float64, rows *observed.Rows) *model.Refusal
	// Limits confine a parameter. Either may be nil.
	Limits(p family.Param) (lower, upper *family.Limit)

	// Evaluator serves one descent on a form of the data.
	Evaluator(ctx context.Context, data *Prepared, on model.Accuracy) Evaluator
	// Unit is the change of an evaluator's value that counts as a gain of 1, for so many observations.
	Unit(value, count float64) float64
	// InGains puts an evaluator's value on a scale whose differences are gains.
	InGains(value, count float64) float64
	// Curvature is the size of the metric in a coordinate whose unit moves the model by this length.
	Curvature(length float64) float64
	// ShiftReach is how much further than their spread the components may be shifted in a step.
	ShiftReach(value float64) float64

	// Finish takes a solution to the optimum on the exact data, and sets its LogLik.
	Finish(ctx context.Context, data *Prepared, s Solution, how Finishing) (Solution, bool)
	// Tracer measures the steps that led to a fit, in the data's own units. It is safe for concurrent use.
	Tracer(ctx context.Context, data *Prepared, fit Solution) func(family.Mixture) float64
}

// An Evaluator holds buffers, so it serves one goroutine.
type Evaluator struct {
	// Value stores its gradient, with the weights in the coordinates of the loss.
	Value func(m family.Mixture, grad []float64) float64
	// Factor returns rows whose products are the metric's entries. The knots outline where the mixture lies.
	Factor func(m family.Mixture, knots []float64) [][]float64
}

// A KinkedDescent is one on a likelihood that may have its peak at a kink.
type KinkedDescent func(*likelihood.Data, Solution, model.Plan) (Solution, bool)

// Finishing is how a model lets a loss descend.
type Finishing struct {
	Descend       func(Evaluator, Solution, model.Plan) (Solution, bool)
	DescendKinked KinkedDescent
	// Slack is a gain that may be left.
	Slack float64
	// Far says that the solution is a user's start, which may be far from the data.
	Far bool
}
