package family

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
)

func TestLogMass(t *testing.T) {
	// An interval's ends, as probabilities below them.
	ends := [][2]float64{
		{1e-4, 1e-3}, {0.1, 0.2}, {0.2, 0.9}, {0.8, 0.99}, {0, 0.1}, {0, 0.9}, {0.1, 1}, {0.9, 1}, {0, 1},
	}
	eachMixture(t, func(t *testing.T, m Mixture) {
		for _, p := range ends {
			lower, upper := math.Inf(-1), math.Inf(1)
			if p[0] > 0 {
				lower = m.Quantile(p[0], false)
			}
			if p[1] < 1 {
				upper = m.Quantile(p[1], false)
			}
			grad := slices.Repeat([]float64{5}, m.Dim())
			if got, want := m.LogMass(lower, upper, grad, 3), math.Log(p[1]-p[0]); !near(got, want, 1e-11) {
				t.Errorf("%v: the log-mass is %.15g, want %.15g", p, got, want)
			}
			floats.AddConst(-5, grad)
			checkGradient(t, m, grad, func(m Mixture) float64 {
				return 3 * m.LogMass(lower, upper, make([]float64, m.Dim()), 1)
			})
		}
	})
}

func TestLogMassWhereTheMassUnderflows(t *testing.T) {
	for _, c := range []struct {
		m                  Mixture
		lower, upper, want float64
	}{
		{Mixture{Exponential.Component(1, []float64{2})}, 1000, 1001, -2000 + math.Log1p(-math.Exp(-2))},
		{
			Mixture{Laplace.Component(0.5, []float64{0, 1}), Normal.Component(0.5, []float64{0, 1})},
			math.Inf(-1), -900, -900 - 2*math.Ln2,
		},
		{Mixture{Gamma.Component(1, []float64{2, 1})}, 999, math.Inf(1), math.Log(1000) - 999},
	} {
		grad := make([]float64, c.m.Dim())
		if got := c.m.LogMass(c.lower, c.upper, grad, 1); !near(got, c.want, 1e-14) {
			t.Errorf("(%g, %g]: the log-mass is %.15g, want %.15g", c.lower, c.upper, got, c.want)
		}
		checkGradient(t, c.m, grad, func(m Mixture) float64 {
			return m.LogMass(c.lower, c.upper, make([]float64, m.Dim()), 1)
		})
	}
}

func TestLogMassOfAnImpossibleInterval(t *testing.T) {
	m := Mixture{Beta.Component(0.5, []float64{2, 2}), GPD.Component(0.5, []float64{1, -0.5})}
	for _, ends := range [][2]float64{{-2, -1}, {3, 4}, {0.5, 0.5}} {
		grad := make([]float64, m.Dim())
		if got := m.LogMass(ends[0], ends[1], grad, 1); !math.IsInf(got, -1) || floats.Norm(grad, 1) != 0 {
			t.Errorf("%v: log-mass %g and gradient %v, want −Inf and no change", ends, got, grad)
		}
	}
}
