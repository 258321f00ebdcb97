package main

import (
	"context"
	"fmt"
	"math"

	"github.com/monge-go/monge/affine"
	"github.com/monge-go/monge/geometry"
	"github.com/monge-go/monge/optim"
)

// A setting is one point of the grid. Methods with no proximity term have an h of zero.
type setting struct{ alpha, h float64 }

type method struct {
	name              string
	alphas, strengths []float64 // the grid's values of α and h, the largest first
	stepper           func(setting) optim.Stepper
	drawn             bool
}

// powers lists powers of two, from 2^high down to 2^low.
func powers(high, low, step float64) (values []float64) {
	for exponent := high; exponent >= low; exponent -= step {
		values = append(values, math.Exp2(exponent))
	}
	return values
}

func natural(name string, metric optim.Metric) method {
	return method{name, powers(2, -7, 0.25), []float64{0}, func(s setting) optim.Stepper {
		return optim.Natural{Metric: metric, Step: s.alpha}
	}, true}
}

// proximal is Algorithm 1. With one inner step it would be the Euclidean method,
// since the term's gradient is zero at the anchor.
func proximal(metric string, term affine.Term, inner int) method {
	name := fmt.Sprintf("%s proximal, %d inner", metric, inner)
	return method{name, powers(1.5, -1.5, 0.25), powers(10, -2, 2), func(s setting) optim.Stepper {
		return optim.Proximal{Proximity: term.Proximity, H: s.h, Alpha: s.alpha, InnerSteps: inner}
	}, inner == 10}
}

func linearised(metric string, term affine.Term) method {
	return method{metric + " linearised", powers(3, -1.5, 0.25), powers(10, -2, 2), func(s setting) optim.Stepper {
		return term.Linearised(s.alpha, s.h)
	}, term.Metric == geometry.Wasserstein}
}

func (p problem) methods(ctx context.Context) []method {
	// The basis x_j spans the same functions as the paper's (−1)^{x_j}, so D is the same.
	fisher := affine.Term{
		Model: affine.OnGraph(ctx, p.cube, p.family), Basis: affine.Order1(variables), Metric: geometry.Fisher,
	}
	wasserstein := fisher
	wasserstein.Metric = geometry.Wasserstein
	methods := []method{
		natural("Euclidean", nil),
		natural("Fisher-Rao", p.cube.Metric(ctx, geometry.Fisher, p.family)),
		natural("Wasserstein", p.cube.Metric(ctx, geometry.Wasserstein, p.family)),
	}
	for _, inner := range []int{2, 5, 10} {
		methods = append(methods, proximal("Fisher-Rao", fisher, inner), proximal("Wasserstein", wasserstein, inner))
	}
	return append(methods, linearised("Fisher-Rao", fisher), linearised("Wasserstein", wasserstein))
}
