package loss

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/monge-go/monge/geometry"
	"github.com/monge-go/monge/internal/family"
	"github.com/monge-go/monge/internal/model"
	"github.com/monge-go/monge/internal/observed"
	"github.com/monge-go/monge/internal/transport"
)

const (
	refineRounds = 5
	// gainsInALoss makes a tenth of the squared distance a gain of 1.
	gainsInALoss = 10
)

// W2 is the squared Wasserstein-2 distance to the data, in the Wasserstein geometry.
type W2 struct{ cumulative }

func (W2) Geometry() geometry.Metric { return geometry.Wasserstein }

func (W2) IsLikelihood() bool { return false }

func (W2) Check(rows *observed.Rows) error {
	switch {
	case rows.Entries != nil:
		return errors.New("W2 needs a sample of one distribution, and these rows enter late; use the likelihood loss")
	case rows.Closed():
		return nil
	}
	return errors.New("an interval has an open end, over which W2 cannot spread its weight; " +
		"use the likelihood loss, or give it a finite end")
}

func (W2) CheckFixed(p family.Param, value float64, _ *observed.Rows) *model.Refusal {
	if !p.InfiniteVariance(value) {
		return nil
	}
	return &model.Refusal{
		Cause:  fmt.Sprintf("has an infinite variance with %s fixed at %g, and W2 needs a finite one", p.Name, value),
		Remedy: "use the likelihood loss, or fix a lighter tail",
	}
}

func (W2) Limits(p family.Param) (lower, upper *family.Limit) { return p.W2Min, p.W2Max }

func (w W2) Evaluator(_ context.Context, data *Prepared, on model.Accuracy) Evaluator {
	if on == model.Summary {
		return w.on(data.roughTarget())
	}
	return w.on(data.fineTarget())
}

func (W2) on(target *transport.Target) Evaluator {
	l := &transport.Loss{Target: target}
	return Evaluator{l.Squared, func(m family.Mixture, _ []float64) [][]float64 { return l.Factor(m) }}
}

func (W2) Unit(value, _ float64) float64 { return value / gainsInALoss }

func (W2) InGains(value, _ float64) float64 { return gainsInALoss * math.Log(max(value, 0)) }

func (W2) Curvature(length float64) float64 { return 2 * length * length }

// ShiftReach is as far as the data are, since W2 is quadratic in a common shift.
func (W2) ShiftReach(value float64) float64 { return 100 * math.Sqrt(value) }

// Finish alternates between descending and cutting the target finer around the model.
func (w W2) Finish(ctx context.Context, data *Prepared, s Solution, how Finishing) (Solution, bool) {
	target, before := data.fineTarget(), math.Inf(1)
	if how.Far {
		// Far from the data, secants would only blur the Gauss-Newton step, and a model far
		// smaller than the data gains next to nothing at first.
		if near, ok := how.Descend(w.on(target), s, model.Plan{Iterations: 8, Gain: 1e-14, Plain: true}); ok {
			s = near
		}
	}
	// The ranking is by likelihood, which a small gain in W2 may change by much, so the slack has a limit.
	plan := model.Plan{Gain: min(max(1e-9, how.Slack/100), 1e-6)}
	for range refineRounds {
		finer, now := target.Refine(ctx, s.Member)
		// A descent's tolerance is a share of the loss at its start.
		if finer == target && now > before/2 {
			break
		}
		var ok bool
		target, before = finer, now
		if s, ok = how.Descend(w.on(target), s, plan); !ok {
			return s, false
		}
	}
	s.LogLik, s.Memo = data.LogLikelihood(ctx, s.Member, model.Exact), target
	return s, true
}

// Tracer gives half the squared distance.
func (w W2) Tracer(ctx context.Context, data *Prepared, fit Solution) func(family.Mixture) float64 {
	target, _ := data.Distance(ctx, fit)
	return func(m family.Mixture) float64 {
		return w.on(target).Value(m, make([]float64, m.Dim())) * data.Units.Scale * data.Units.Scale / 2
	}
}

// Distance is the squared one of a finished fit by either loss, with the target refined for it.
// Each interval's weight is spread evenly.
func (d *Data) Distance(ctx context.Context, fit Solution) (target *transport.Target, squared float64) {
	if target, ok := fit.Memo.(*transport.Target); ok {
		return target, math.Exp(fit.Value / gainsInALoss)
	}
	return d.fineTarget().Refine(ctx, fit.Member)
}
