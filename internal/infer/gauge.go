package infer

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/monge-go/monge/internal/model"
)

// A gauge measures a target in a problem's coordinates, on the target's axis. It serves one goroutine.
type gauge[P any] struct {
	*Information[P]
	problem model.Problem[P]
	target  model.Target[P]
	// The last point measured has this value and gradient.
	at, grad, moved []float64
	value           float64
}

func (in *Information[P]) gauge(ctx context.Context, t model.Target[P]) *gauge[P] {
	problem, _ := in.model.Problem(ctx, in.member, model.Nodes) // NewInformation has tried it
	g := &gauge[P]{Information: in, problem: problem, grad: make([]float64, len(in.x))}
	g.aim(t)
	return g
}

func (g *gauge[P]) aim(t model.Target[P]) {
	if g.target, g.at = t, g.at[:0]; t.Axis == nil {
		g.target.Axis = identity{}
	}
}

type identity struct{}

func (identity) ToAxis(x float64) float64 { return x }

func (identity) FromAxis(y float64) (x, slope float64) { return y, 1 }

// measure sets the value and the gradient at x. They are NaN where there is no member.
func (g *gauge[P]) measure(x []float64) {
	if slices.Equal(x, g.at) {
		return
	}
	g.at, g.moved, g.value = append(g.at[:0], x...), append(g.moved[:0], x...), math.NaN()
	member, ok := g.problem.Member(x)
	if !ok {
		return
	}
	value, of := g.target.Of(member), g.target.Of
	if g.value = g.target.Axis.ToAxis(value); g.target.Near != nil {
		of = g.target.Near(member, value)
	}
	_, slope := g.target.Axis.FromAxis(g.value)
	beside := func(i int, step float64) (coordinate, result float64) {
		g.moved[i] = x[i] + step
		if member, ok := g.problem.Member(g.moved); ok {
			return g.moved[i], of(member)
		}
		return x[i], value
	}
	for _, i := range g.free {
		high, above := beside(i, g.steps[i])
		low, below := beside(i, -g.steps[i])
		g.grad[i], g.moved[i] = (above-below)/(high-low)/slope, x[i]
	}
}

// stdErr is that of the delta method at the optimum, on the axis. The sandwich's is inflation times that.
// It also reports whether most of it comes from directions in which the likelihood is flat.
func (g *gauge[P]) stdErr() (stdErr, inflation float64, flat bool) {
	if g.measure(g.x); len(g.roots) < len(g.inner) {
		return math.NaN(), 1, true
	}
	sum := make([]float64, len(g.inner))
	for a, i := range g.inner {
		floats.AddScaled(sum, g.grad[i], g.roots[a])
	}
	stdErr, flat = floats.Norm(sum, 2), floats.Norm(sum[:g.flatRoots], 2) > floats.Norm(sum[g.flatRoots:], 2)
	if g.variability == nil || flat || stdErr == 0 {
		return stdErr, 1, flat
	}
	influence, spread := make([]float64, len(g.x)), make([]float64, len(g.x))
	for a, i := range g.inner {
		influence[i] = floats.Dot(g.roots[a], sum) / stdErr
	}
	g.variability.MulVec(spread, influence)
	return stdErr, math.Sqrt(floats.Dot(spread, influence)), flat
}

// Wald returns a function that gives a target z standard errors each way on its axis, or reports false.
// That function serves one goroutine.
func (in *Information[P]) Wald(ctx context.Context, z float64) func(model.Target[P]) (Interval, bool) {
	shared := in.gauge(ctx, model.Target[P]{})
	return func(t model.Target[P]) (Interval, bool) {
		shared.aim(t)
		stdErr, inflation, flat := shared.stdErr()
		stdErr *= inflation
		axis := shared.target.Axis
		_, slope := axis.FromAxis(shared.value)
		low, _ := axis.FromAxis(shared.value - z*stdErr)
		high, _ := axis.FromAxis(shared.value + z*stdErr)
		return Interval{stdErr * slope, low, high}, !flat && stdErr*slope < math.Inf(1) && low <= high
	}
}
