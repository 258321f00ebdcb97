package affine_test

import (
	"fmt"
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/monge-go/monge/affine"
	"github.com/monge-go/monge/geometry"
	"github.com/monge-go/monge/geometry/gaussian"
	"github.com/monge-go/monge/geometry/graph"
	"github.com/monge-go/monge/internal/testkit"
	"github.com/monge-go/monge/optim"
)

var here, there = vec{0.3, -1, 1.2, 0.4, 0.7}, vec{0.8, -0.6, 0.9, -0.2, 1.1}

func TestExample1(t *testing.T) {
	delta := mat.NewVecDense(2, vec{there[0] - here[0], there[1] - here[1]})
	for midpoint, at := range map[bool]vec{false: here, true: shifted(here, 0.5, shifted(there, -1, here))} {
		term := affine.Term{
			Model: binormal(), Basis: affine.Order1(2), Metric: geometry.Wasserstein, Midpoint: midpoint,
		}
		testkit.Near(t, "the Wasserstein term", get(term.Squared(there, here))(t), mat.Dot(delta, delta), 1e-12)
		term.Ridge = 0.25
		testkit.Near(t, "the term with a ridge", get(term.Squared(there, here))(t), mat.Dot(delta, delta)/1.5, 1e-12)

		c := covarianceOf(at)
		var precision mat.Dense
		if err := precision.Inverse(mat.NewDense(2, 2, append(c[0], c[1]...))); err != nil {
			t.Fatal(err)
		}
		term.Metric, term.Ridge = geometry.Fisher, 0
		want := mat.Inner(delta, &precision, delta)
		testkit.Near(t, "the Fisher-Rao term", get(term.Squared(there, here))(t), want, 1e-12)
	}
}

// About the anchor's mean, Δ = (dμ, dμ² + dσ²), C^W = diag(1, 4σ²) and C^FR = diag(σ², 2σ⁴).
func TestExample2InAnyUnits(t *testing.T) {
	for _, frame := range [][2]float64{{0, 1}, {1e7, 1}, {0, 1e-9}, {3e12, 1e12}} {
		shift, unit := frame[0], frame[1]
		theta, anchor := vec{shift + 0.5*unit, 3 * unit}, vec{shift, 2 * unit}
		second := 0.25 + 9 - 4
		for metric, want := range map[geometry.Metric]float64{
			geometry.Wasserstein: (0.25 + second*second/16) * unit * unit,
			geometry.Fisher:      0.25/4 + second*second/32,
		} {
			term := affine.Term{Model: normal(), Basis: affine.Order2(1), Metric: metric}
			testkit.Near(t, fmt.Sprint(metric, frame), get(term.Squared(theta, anchor))(t), want, 1e-7)
		}
	}
}

// The paper's basis (x, x⊗x/2) repeats x₀x₁, so its C is singular, but it spans the same functions.
func TestExample2WithThePapersRedundantBasis(t *testing.T) {
	kronecker := affine.Basis{
		Dim: 2, Size: 6,
		Values: func(dst, x vec) {
			copy(dst, vec{x[0], x[1], x[0] * x[0] / 2, x[0] * x[1] / 2, x[1] * x[0] / 2, x[1] * x[1] / 2})
		},
		Gradients: func(dst [][]float64, x vec) {
			copy(dst[0], vec{1, 0, x[0], x[1] / 2, x[1] / 2, 0})
			copy(dst[1], vec{0, 1, 0, x[0] / 2, x[0] / 2, x[1]})
		},
	}
	for _, metric := range metrics {
		want := get(affine.Term{Model: binormal(), Basis: affine.Order2(2), Metric: metric}.Squared(there, here))(t)
		term := affine.Term{Model: binormal(), Basis: kronecker, Metric: metric}
		testkit.Near(t, fmt.Sprint(metric), get(term.Squared(there, here))(t), want, 1e-10)
	}
}

func TestTheTermGrowsWithTheBasisUpToEquation5(t *testing.T) {
	g, model := cube(t)
	for seed := range uint64(20) {
		theta, anchor := normals(seed, 7, 0.5), normals(seed+100, 7, 0.5)
		p := func(theta vec) vec {
			p, _, err := g.Probabilities(t.Context(), interactions, theta)
			return get(p, err)(t)
		}
		middle, change := p(shifted(anchor, 0.5, shifted(theta, -1, anchor))), shifted(p(theta), -1, p(anchor))
		for _, metric := range metrics {
			full, before := get(g.Tensor(t.Context(), metric, middle, [][]float64{change}))(t)[0][0], 0.0
			for size := 1; size <= 7; size++ {
				term := affine.Term{Model: model, Basis: parities(size), Metric: metric, Midpoint: true}
				d := get(term.Squared(theta, anchor))(t)
				if !(before*(1-1e-12) <= d && d <= full*(1+1e-9)) {
					t.Errorf("%s, seed %d: %g with %d functions, %g with one less, and eq. (5) is %g",
						metric, seed, d, size, before, full)
				}
				before = d
			}
			testkit.Near(t, fmt.Sprint(metric), before, full, 1e-9)
		}
	}
}

func TestHypercubeClosedForms(t *testing.T) {
	_, model := cube(t)
	theta, anchor := normals(1, 7, 0.5), normals(2, 7, 0.5)
	squared := func(basis affine.Basis, metric geometry.Metric) float64 {
		return get(affine.Term{Model: model, Basis: basis, Metric: metric}.Squared(theta, anchor))(t)
	}
	mean := func(theta vec) vec { return get(model.Moments(affine.Order1(3), geometry.Fisher, theta))(t).Mean }
	// C^W is 2I for the spins 1 − 2x.
	want := math.Pow(2*floats.Distance(mean(theta), mean(anchor), 2), 2) / 2
	testkit.Near(t, "order 1", squared(affine.Order1(3), geometry.Wasserstein), want, 1e-12)
	for _, metric := range metrics {
		testkit.Near(t, "order 2", squared(affine.Order2Binary(3), metric), squared(parities(6), metric), 1e-10)
		testkit.Near(t, "order 2 with squares", squared(affine.Order2(3), metric), squared(parities(6), metric), 1e-10)
	}
}

func TestGradientsAgainstFiniteDifferences(t *testing.T) {
	_, onCube := cube(t)
	offGraph := onCube
	offGraph.Graph = nil
	ring := get(graph.New(4, []graph.Edge{
		{From: 0, To: 1, Weight: 1}, {From: 1, To: 2, Weight: 4},
		{From: 2, To: 3, Weight: 0.3}, {From: 3, To: 0, Weight: 2},
	}))(t)
	for name, c := range map[string]struct {
		model affine.Model
		dim   int
	}{
		"push-forward": {binormal(), 2}, "hypercube": {onCube, 3}, "weighted points": {offGraph, 3},
		"ring": {affine.OnGraph(t.Context(), ring, interactions), 1},
	} {
		features := get(affine.RandomFeatures(c.dim, 3, 1, 1))(t)
		for i, basis := range []affine.Basis{affine.Order1(c.dim), affine.Order2(c.dim), features} {
			for variant := range 8 {
				term := affine.Term{
					Model: c.model, Basis: basis, Metric: metrics[variant%2],
					Midpoint: variant&2 != 0, Ridge: 0.01 * float64(variant&4),
				}
				if err := optim.CheckGradient(t.Context(), get(term.Proximity(here))(t), there, 1e-6); err != nil {
					t.Errorf("%s, basis %d, variant %d: %v", name, i, variant, err)
				}
			}
			mismatch := get(affine.Mismatch(c.model, basis, [][]float64{here[:c.dim], there[:c.dim]}, here))(t)
			if err := optim.CheckGradient(t.Context(), mismatch, there, 1e-6); err != nil {
				t.Errorf("%s, basis %d, mismatch: %v", name, i, err)
			}
		}
	}
}

func TestOrder2AgreesWithBuresToSecondOrder(t *testing.T) {
	law := func(p vec) gaussian.Gaussian { return get(gaussian.New(p[:2], covarianceOf(p)))(t) }
	for midpoint, order := range map[bool]float64{false: 3, true: 4} {
		term := affine.Term{
			Model: binormal(), Basis: affine.Order2(2), Metric: geometry.Wasserstein, Midpoint: midpoint,
		}
		hasOrder(t, fmt.Sprint("midpoint ", midpoint), order, 0.02, func(epsilon float64) float64 {
			theta := shifted(here, epsilon, there)
			bures := get(gaussian.Distance(law(theta), law(here)))(t)
			return math.Abs(get(term.Squared(theta, here))(t) - bures*bures)
		})
	}
}

// geodesic is half the squared geodesic distance between normals, eq. (3). In (μ, σ) it is
// Euclidean for Wasserstein, and √2 times that of the half-plane (μ/√2, σ) for Fisher-Rao.
func geodesic(metric geometry.Metric) optim.Proximity {
	return func(anchor vec) (optim.Objective, error) {
		return func(grad, theta vec) float64 {
			floats.SubTo(grad, theta, anchor)
			if metric == geometry.Wasserstein {
				return floats.Dot(grad, grad) / 2
			}
			product := 4 * theta[1] * anchor[1]
			// This is sinh of half the distance in the half-plane.
			s := math.Sqrt((grad[0]*grad[0]/2 + grad[1]*grad[1]) / product)
			if s == 0 {
				return 0
			}
			outer := 4 * math.Asinh(s) / (s * math.Sqrt(1+s*s))
			grad[0], grad[1] = outer*grad[0]/product, outer*(2*grad[1]/product-s*s/theta[1])
			return 4 * math.Asinh(s) * math.Asinh(s)
		}, nil
	}
}

func TestStepsApproachTheExactProximalOperator(t *testing.T) {
	start := vec{-0.5, 1.5}
	for _, metric := range metrics {
		if err := optim.CheckGradient(t.Context(), get(geodesic(metric)(start))(t), vec{1, 0.7}, 1e-7); err != nil {
			t.Fatal(err)
		}
		for midpoint, order := range map[bool]float64{false: 2, true: 3} {
			term := affine.Term{Model: normal(), Basis: affine.Order2(1), Metric: metric, Midpoint: midpoint}
			gap := func(h float64) float64 {
				exact := optim.Proximal{Proximity: geodesic(metric), H: h, Alpha: h, InnerSteps: 80}
				approximate := optim.Proximal{Proximity: term.Proximity, H: h, Alpha: h, InnerSteps: 80}
				want := steps(t, crossEntropy, start, exact, 1)
				return floats.Distance(want, steps(t, crossEntropy, start, approximate, 1), 2)
			}
			if !midpoint || metric == geometry.Fisher {
				hasOrder(t, fmt.Sprint(metric, " midpoint ", midpoint), order, 0.01, gap)
			} else if !testkit.Within(gap(0.2), 0, 1e-12) { // on the line this term is exact
				t.Errorf("the Wasserstein midpoint step is off by %g", gap(0.2))
			}
		}
	}
}

// For ½W2² to a normal, the exact proximal step goes h/(1 + h) of the way along the geodesic.
func TestTheExactProximalOperatorInClosedForm(t *testing.T) {
	start, target, exact := vec{-3, 0.5}, vec{7, 2}, geodesic(geometry.Wasserstein)
	got := steps(t, get(exact(target))(t), start, optim.Proximal{Proximity: exact, H: 3}, 1)
	if want := shifted(start, 0.75, shifted(target, -1, start)); !floats.EqualApprox(got, want, 1e-9) {
		t.Errorf("got %v, not %v", got, want)
	}
}

func TestFirstOrderAgreementWithTheNaturalGradientFlow(t *testing.T) {
	start := vec{-0.5, 1.5}
	for _, metric := range metrics {
		tensor := func(theta vec) (optim.Tensor, error) {
			if metric == geometry.Wasserstein {
				return optim.Diagonal{1, 1}, nil
			}
			return optim.Diagonal{1 / (theta[1] * theta[1]), 2 / (theta[1] * theta[1])}, nil
		}
		end := get(geometry.Flow(t.Context(), crossEntropy, tensor, start, vec{1}, geometry.FlowSettings{}))(t)[0].X
		term := affine.Term{Model: normal(), Basis: affine.Order2(1), Metric: metric}
		midpoint := term
		midpoint.Midpoint = true
		for name, stepper := range map[string]func(h float64) optim.Stepper{
			"forward Euler": func(h float64) optim.Stepper { return optim.Natural{Metric: tensor, Step: h} },
			"exact":         func(h float64) optim.Stepper { return optim.Proximal{Proximity: geodesic(metric), H: h} },
			"anchor":        func(h float64) optim.Stepper { return optim.Proximal{Proximity: term.Proximity, H: h} },
			"midpoint": func(h float64) optim.Stepper {
				return optim.Proximal{Proximity: midpoint.Proximity, H: h}
			},
			"linearised": func(h float64) optim.Stepper { return term.Linearised(math.Inf(1), h) },
		} {
			hasOrder(t, fmt.Sprint(metric, " ", name), 1, 1.0/32, func(h float64) float64 {
				return floats.Distance(steps(t, crossEntropy, start, stepper(h), int(1/h)), end, 2)
			})
		}
	}
}
