package affine_test

import (
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/monge-go/monge/affine"
	"github.com/monge-go/monge/geometry"
	"github.com/monge-go/monge/internal/testkit"
	"github.com/monge-go/monge/optim"
)

func steppers(term affine.Term, alpha float64) map[string]optim.Stepper {
	midpoint := term
	midpoint.Midpoint = true
	return map[string]optim.Stepper{
		"Algorithm 1": optim.Proximal{Proximity: term.Proximity, H: 1, Alpha: alpha, InnerSteps: 5},
		"self-tuning": optim.Proximal{Proximity: term.Proximity},
		"midpoint":    optim.Proximal{Proximity: midpoint.Proximity},
		"linearised":  term.Linearised(alpha, 1),
	}
}

func TestEveryStepperFindsTheSameSparseOptimum(t *testing.T) {
	g, model := cube(t)
	divergence := get(g.Divergence(t.Context(), interactions, vec{30, 12, 9, 20, 7, 15, 11, 40}))(t)
	for _, weight := range []float64{0, 0.07} {
		problem := optim.Problem{Objective: divergence, L1: slices.Repeat(vec{weight}, 6)}
		want := get(optim.Minimize(t.Context(), problem, make(vec, 6), optim.Settings{}))(t).X
		if slices.Contains(want, 0) != (weight > 0) {
			t.Fatalf("the weight %g gives %v", weight, want)
		}
		for _, metric := range metrics {
			term := affine.Term{Model: model, Basis: affine.Order1(3), Metric: metric}
			for name, stepper := range steppers(term, 0.3) {
				settings := optim.Settings{Stepper: stepper}
				got := get(optim.Minimize(t.Context(), problem, normals(1, 6, 0.3), settings))(t)
				same := func(a, b float64) bool { return testkit.Within(a, b, 1e-5) && (a == 0) == (b == 0) }
				if !got.Converged || !slices.EqualFunc(got.X, want, same) {
					t.Errorf("%s %s: got %+v, not %v", metric, name, got, want)
				}
			}
		}
	}
}

func TestSelfTuningWorksInAnyUnits(t *testing.T) {
	for _, unit := range []float64{1e-9, 1, 1e12} {
		loss := func(grad, theta vec) float64 {
			value := crossEntropy(grad, vec{theta[0] / unit, theta[1] / unit})
			floats.Scale(1/unit, grad)
			return value
		}
		for _, metric := range metrics {
			term := affine.Term{Model: normal(), Basis: affine.Order2(1), Metric: metric}
			got := get(optim.Minimize(t.Context(), optim.Problem{Objective: loss}, vec{-3 * unit, 0.5 * unit},
				optim.Settings{Stepper: optim.Proximal{Proximity: term.Proximity}}))(t)
			if !got.Converged || !floats.EqualApprox(vec{got.X[0] / unit, got.X[1] / unit}, vec{1, 2}, 1e-5) {
				t.Errorf("%s in units of %g: %+v", metric, unit, got)
			}
		}
	}
}

func TestTheLinearisedStepIsItsFormula(t *testing.T) {
	// Here J C⁻¹Jᵀ is the Fisher-Rao tensor diag(1, 2)/σ².
	start, grad := vec{-0.5, 1.5}, make(vec, 2)
	crossEntropy(grad, start)
	stepper := affine.Term{Model: normal(), Basis: affine.Order2(1), Metric: geometry.Fisher}.Linearised(0.5, 3)
	got := steps(t, crossEntropy, start, stepper, 1)
	for j := range got {
		testkit.Near(t, fmt.Sprint("coordinate ", j), got[j], start[j]-grad[j]/(1/0.5+float64(j+1)/2.25/3), 1e-9)
	}
}

func TestMemoryIsLinearInTheParameters(t *testing.T) {
	// g_θ(z) = Σ_j θ_j·z[j mod 2]/√d, so every parameter matters.
	model := &affine.PushForward{
		Latent: [][]float64{{1, -1}, {1, 0.5}, {1, 2}},
		Generate: func(x, z, theta vec) {
			for j, weight := range theta {
				x[0] += weight * z[j%2]
			}
			x[0] /= math.Sqrt(float64(len(theta)))
		},
		Backward: func(grad, z, _, slope vec) {
			share := slope[0] / math.Sqrt(float64(len(grad)))
			for j := range grad {
				grad[j] += share * z[j%2]
			}
		},
	}
	loss := func(grad, theta vec) float64 { return floats.Dot(floats.ScaleTo(grad, 1, theta), theta) / 2 }
	term := affine.Term{Model: model, Basis: affine.Order2(1), Metric: geometry.Wasserstein}
	for name, stepper := range steppers(term, 0.1) {
		for _, dim := range []int{1000, 100_000} {
			start := normals(1, dim, 1)
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			end := steps(t, loss, start, stepper, 1)
			runtime.ReadMemStats(&after)
			vectors := (after.TotalAlloc - before.TotalAlloc) / uint64(8*dim)
			if vectors > 150 || !(floats.Norm(end, 2) < 0.95*floats.Norm(start, 2)) {
				t.Errorf("%s with %d parameters allocated %d vectors in all, and reached the norm %g",
					name, dim, vectors, floats.Norm(end, 2))
			}
		}
	}
}

func TestFewSamplesGiveAPseudoInverse(t *testing.T) {
	model := binormal()
	model.Latent, model.Weights = [][]float64{{1, 0}, {-1, 0}}, nil
	// The anchor's points lie on the first axis, with variance 1, so only that axis is seen.
	term := affine.Term{Model: model, Basis: affine.Order1(2), Metric: geometry.Fisher}
	testkit.Near(t, "D", get(term.Squared(vec{3, 5, 1, 0, 1}, vec{0, 0.1, 1, 0, 1}))(t), 9, 1e-12)

	model.Latent = model.Latent[:1]
	if _, err := term.Squared(there, here); !errors.Is(err, optim.ErrSingular) {
		t.Errorf("one sample gives %v", err)
	}
	term.Ridge = 0.5
	testkit.Near(t, "D with a ridge", get(term.Squared(vec{3, 4, 1, 0, 1}, vec{0, 0, 1, 0, 1}))(t), 25, 1e-12)
}

func TestRandomFeaturesApproachTheGaussianKernel(t *testing.T) {
	basis := get(affine.RandomFeatures(2, 2000, 3, 1))(t)
	a, b := make(vec, basis.Size), make(vec, basis.Size)
	basis.Values(a, vec{1, 2})
	basis.Values(b, vec{4, 2})
	testkit.Near(t, "the kernel", floats.Dot(a, b), math.Exp(-0.5), 0.08)
}

func TestBadInput(t *testing.T) {
	_, onCube := cube(t)
	for want, spoil := range map[string]func(*affine.Term){
		"no model":            func(t *affine.Term) { t.Model = nil },
		"needs Generate":      func(t *affine.Term) { t.Model = (*affine.PushForward)(nil) },
		"needs Probabilities": func(t *affine.Term) { t.Model = affine.Weighted{} },
		"graph of 8 nodes": func(t *affine.Term) {
			t.Model = affine.Weighted{Graph: onCube.Graph, Probabilities: onCube.Probabilities}
		},
		"3 coordinates":   func(t *affine.Term) { t.Model = onCube },
		"no points":       func(t *affine.Term) { t.Model.(*affine.PushForward).Latent = nil },
		"finite weight":   func(t *affine.Term) { t.Model.(*affine.PushForward).Weights[0] = -1 },
		"point 0":         func(t *affine.Term) { t.Model.(*affine.PushForward).Latent[0][0] = math.NaN() },
		"unknown metric":  func(t *affine.Term) { t.Metric = "" },
		"ridge is NaN":    func(t *affine.Term) { t.Ridge = math.NaN() },
		"no Values":       func(t *affine.Term) { t.Basis = affine.Basis{} },
		"one dimension":   func(t *affine.Term) { t.Basis = affine.Order2(-3) },
		"limit is 2000":   func(t *affine.Term) { t.Basis = affine.Order2(1e6) },
		"needs Gradients": func(t *affine.Term) { t.Basis.Gradients = nil },
		"a Hessian":       func(t *affine.Term) { t.Basis.Hessian, t.Midpoint = nil, true },
	} {
		term := affine.Term{Model: binormal(), Basis: affine.Order2(2), Metric: geometry.Wasserstein}
		spoil(&term)
		for name, stepper := range steppers(term, 0.1) {
			problem := optim.Problem{Objective: crossEntropy}
			_, err := optim.Minimize(t.Context(), problem, vec{1, 2, 1, 0, 1}, optim.Settings{Stepper: stepper})
			if !strings.Contains(fmt.Sprint(err), want) {
				t.Errorf("%s: %v does not say %q", name, err, want)
			}
		}
	}
	if _, err := affine.RandomFeatures(2, 5, 0, 1); err == nil {
		t.Error("a length of 0 passed")
	}
	half := get(affine.Term{Model: normal(), Basis: affine.Order2(1), Metric: geometry.Fisher}.Proximity(vec{0, 1}))(t)
	for _, theta := range []vec{nil, {1}, {math.NaN(), 1}, {1e200, 1}} {
		if value := half(make(vec, len(theta)), theta); !math.IsInf(value, 1) {
			t.Errorf("the term at %v is %g", theta, value)
		}
	}
}
