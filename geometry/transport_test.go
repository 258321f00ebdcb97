package geometry_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/monge-go/monge/dist"
	"github.com/monge-go/monge/empirical"
	"github.com/monge-go/monge/geometry"
	"github.com/monge-go/monge/internal/testkit"
	"github.com/monge-go/monge/optim"
)

func weighted(t testing.TB, values, weights []float64) *empirical.Data {
	t.Helper()
	if weights == nil {
		weights = slices.Repeat([]float64{1}, len(values))
	}
	d, err := empirical.FromWeighted(values, weights)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func drawn(t testing.TB, model string, n int) *empirical.Data {
	values := make([]float64, n)
	formula(t, "%s", model).Sample(values, rand.New(rand.NewPCG(3, 3)))
	return weighted(t, values, nil)
}

func checkW2(t *testing.T, a, b geometry.Distribution, want, tolerance float64) {
	t.Helper()
	for range 2 {
		if got, err := geometry.W2(t.Context(), a, b); err != nil || !testkit.Within(got, want, tolerance*want) {
			t.Errorf("W2(%.200v, %.200v) = %v, %v; want %v", fmt.Sprint(a), fmt.Sprint(b), got, err, want)
		}
		a, b = b, a
	}
}

func TestW2BetweenModels(t *testing.T) {
	for _, c := range []struct {
		a, b            string
		want, tolerance float64
	}{
		{"normal(0,1)", "normal(3,5)", 5, 1e-10},
		{"normal(1e7,1e-9)", "normal(1e7,3e-9)", 2e-9, 1e-10},
		{"normal(0,1e200)", "normal(3e200,5e200)", 5e200, 1e-10},
		{"normal(0,1e-200)", "normal(3e-200,5e-200)", 5e-200, 1e-10},
		{"gamma(0.05,1)", "gamma(0.05,0.5)", math.Sqrt(0.05 * 1.05), 1e-9},
		{"gamma(1e-5,1)", "gamma(1e-5,0.5)", math.Sqrt(1e-5 * 1.00001), 1e-9},
		{"gamma(5e-4,1)", "gamma(5e-4,0.5)", math.Sqrt(5e-4 * 1.0005), 1e-9},
		{"beta(1,1)", "gpd(2,-1)", math.Sqrt(1.0 / 3), 1e-10},
		{"lognormal(0,3)", "lognormal(0,10)", math.Sqrt(math.Exp(18) + math.Exp(200) - 2*math.Exp(84.5)), 1e-9},
		{"student_t(0,1,2.001)", "student_t(0,2,2.001)", math.Sqrt(2001), 1e-8},
		{"student_t(0,1,1)", "student_t(3,1,1)", 3, 1e-10},
		{"gev(0,1,4)", "gev(3,1,4)", 3, 1e-10},
		{"0.3*normal(-3,0.5)+0.7*normal(-5,0.4)", "0.6*normal(7,0.4)+0.4*normal(5,0.3)", 10.61177, 1e-6},
		{"0.3*normal(0,1)+0.7*gamma(2,1)", "0.7*gamma(2,1)+0.3*normal(0,1)", 0, 0},
		{"0.3*normal(0,1)+0.7*normal(1e6,1)", "0.3*normal(0,2)+0.7*normal(1e6,2)", 1, 1e-8},
		{"0.3*normal(0,1e-9)+0.7*normal(1e3,1e-9)", "0.3000001*normal(0,1e-9)+0.6999999*normal(1e3,1e-9)",
			math.Sqrt(0.1), 1e-8},
		{"0.5*student_t(0,1,1.5)+0.5*normal(1,1)", "0.5*student_t(2,1,1.5)+0.5*normal(3,1)", 2, 1e-8},
		{"0.4*normal(0,1)+0.6*normal(0,1)", "normal(0,1)", 0, 0},
	} {
		checkW2(t, formula(t, "%s", c.a), formula(t, "%s", c.b), c.want, c.tolerance)
	}
}

func TestInfiniteW2(t *testing.T) {
	for _, heavy := range []string{
		"student_t(0,1,2)", "student_t(0,1,0.1)", "gpd(1e-9,0.5)", "0.999999*normal(0,1)+0.000001*loglogistic(1.9,1)",
	} {
		for _, other := range []geometry.Distribution{
			dist.Model{}, formula(t, "student_t(0,2,2)"), formula(t, "gpd(2e-9,0.5)"),
			weighted(t, []float64{1, 2}, nil),
		} {
			w2, err := geometry.W2(t.Context(), formula(t, "%s", heavy), other)
			if !math.IsInf(w2, 1) || !errors.Is(err, geometry.ErrInfinite) ||
				!strings.Contains(err.Error(), "variance") {
				t.Errorf("%s against %v: %v, %v", heavy, other, w2, err)
			}
		}
	}
}

func TestW2WithData(t *testing.T) {
	checkW2(t, weighted(t, []float64{0, 1, 5}, []float64{1, 2, 1}), weighted(t, []float64{0, 2}, []float64{1, 2}),
		math.Sqrt(1.0/12+5.0/12+9.0/4), 1e-15)
	checkW2(t, weighted(t, []float64{0, 1e300}, []float64{1, 1e-200}), weighted(t, []float64{0}, nil), 1e200, 1e-15)
	checkW2(t, weighted(t, []float64{1, 2, 4}, []float64{3, 3, 3}), weighted(t, []float64{1, 2, 4}, nil), 0, 0)
	for _, unit := range []float64{1e-200, 1e-9, 1, 1e12, 1e200} {
		checkW2(t, formula(t, "normal(0,%v)", unit), weighted(t, []float64{-unit, unit}, nil),
			unit*math.Sqrt(2-2*math.Sqrt(2/math.Pi)), 1e-8)
		checkW2(t, formula(t, "gamma(0.05,%v)", 1/unit), weighted(t, []float64{0}, nil),
			unit*math.Sqrt(0.05*1.05), 1e-8)
	}
	checkW2(t, formula(t, "normal(1e7,1e-9)"), weighted(t, []float64{1e7}, nil), 1e-9, 1e-8)
	checkW2(t, formula(t, "student_t(0,1,2.001)"), weighted(t, []float64{0}, nil), math.Sqrt(2001), 1e-6)

	// Samples of equal size are matched in order.
	a, b := drawn(t, "gamma(2,1)", 5000), drawn(t, "normal(1,3)", 5000)
	xs, _ := a.Points()
	ys, _ := b.Points()
	checkW2(t, a, b, floats.Distance(xs, ys, 2)/math.Sqrt(5000), 1e-12)
	// Against the uniform, each value has the integral of a parabola.
	sum := 0.0
	for i, x := range xs {
		sum += (math.Pow(float64(i+1)/5000-x, 3) - math.Pow(float64(i)/5000-x, 3)) / 3
	}
	checkW2(t, a, formula(t, "beta(1,1)"), math.Sqrt(sum), 1e-8)
}

func TestTransportRefusesWhatIsNoDistribution(t *testing.T) {
	binned, _ := empirical.FromIntervals([]empirical.Interval{{Lower: 0, Upper: 1, Weight: 2}})
	for _, bad := range []geometry.Distribution{
		nil, (*empirical.Data)(nil), (*dist.Model)(nil), &empirical.Data{}, binned,
	} {
		_, errW2 := geometry.W2(t.Context(), bad, dist.Model{})
		_, errPlan := geometry.NewPlan(dist.Model{}, bad)
		_, errTensor := geometry.ModifiedTensor(t.Context(), dist.Model{}, bad)
		_, errHessian := geometry.W2Hessian(t.Context(), dist.Model{}, bad)
		if slices.Contains([]error{errW2, errPlan, errTensor, errHessian}, nil) {
			t.Errorf("%#v was accepted", bad)
		}
	}
}

func TestPlanBetweenNormalsStaysNormal(t *testing.T) {
	plan, _ := geometry.NewPlan(formula(t, "normal(1,2)"), formula(t, "normal(9,6)"))
	quarter := formula(t, "normal(3,3)")
	for _, x := range []float64{-60, -3, 1, 2.5, 40, 1000} {
		if got := plan.Map(x); !testkit.Within(got, 6+3*x, 1e-12*(1+math.Abs(x))) {
			t.Errorf("T(%v) = %v", x, got)
		}
		if got, err := plan.PDF(0.25, x); err != nil || !testkit.Within(got, quarter.PDF(x), 1e-9*quarter.PDF(x)) {
			t.Errorf("the density at %v is %v, %v; want %v", x, got, err, quarter.PDF(x))
		}
	}
	if got, err := plan.Quantile(0.25, quarter.CDF(7)); err != nil || !testkit.Within(got, 7, 1e-12) {
		t.Errorf("the quantile is %v, %v", got, err)
	}
	for _, bad := range [][2]float64{{-0.1, 0.5}, {math.NaN(), 0.5}, {0.5, math.NaN()}} {
		_, errQuantile := plan.Quantile(bad[0], bad[1])
		if _, err := plan.PDF(bad[0], bad[1]); err == nil || errQuantile == nil {
			t.Errorf("%v was accepted", bad)
		}
	}
}

func TestPlanWithData(t *testing.T) {
	data := weighted(t, []float64{10, 20}, nil)
	plan, _ := geometry.NewPlan(formula(t, "beta(1,1)"), data)
	// Half way, the uniform has split into halves on [5, 5.25] and [10.25, 10.5].
	for x, want := range map[float64]float64{4: 0, 5.1: 2, 7: 0, 10.4: 2, 11: 0} {
		if got, err := plan.PDF(0.5, x); err != nil || !testkit.Within(got, want, 1e-9) {
			t.Errorf("the density at %v is %v, %v", x, got, err)
		}
	}
	if _, err := plan.PDF(1, 10); err == nil || plan.Map(0.2) != 10 || plan.Map(0.7) != 20 {
		t.Errorf("data have a density, or the map is wrong")
	}
	if back, _ := geometry.NewPlan(data, formula(t, "beta(1,1)")); !testkit.Within(back.Map(20), 0.75, 1e-14) {
		t.Errorf("T(20) = %v", back.Map(20))
	}
	a, b := drawn(t, "gamma(2,1)", 333), drawn(t, "normal(1,3)", 333)
	xs, _ := a.Points()
	ys, _ := b.Points()
	plan, _ = geometry.NewPlan(a, b)
	for i, x := range xs {
		own, _ := a.Quantile(a.CDF(x))
		if half, _ := plan.Quantile(0.5, float64(i+1)/333); own != x || plan.Map(x) != ys[i] || half != x/2+ys[i]/2 {
			t.Errorf("value %d goes to %v through %v", i, plan.Map(x), half)
		}
	}
}

func TestModifiedTensorIsTheSumOverValues(t *testing.T) {
	data := drawn(t, "0.5*normal(0,1)+0.5*gamma(3,1)", 4000)
	xs, _ := data.Points()
	for _, model := range []string{"0.3001*normal(-3,0.2)+0.6999*laplace(2,0.4)", "gamma(0.3,2)", "gev(1e3,2,-0.8)"} {
		m := formula(t, "%s", model)
		want := make(optim.Dense, len(m.Params()))
		for j := range want {
			want[j] = make([]float64, len(want))
		}
		for i := 1; i < len(xs); i++ {
			x, _ := m.Quantile(float64(i) / 4000)
			grad, _ := m.CDFGradient(x)
			for j, row := range want {
				floats.AddScaled(row, (xs[i]-xs[i-1])*grad[j]/m.PDF(x), grad)
			}
		}
		if got, err := geometry.ModifiedTensor(t.Context(), m, data); err != nil || !(tensorError(got, want) < 1e-8) {
			t.Errorf("%s: %v, %v; want %v", model, got, err, want)
		}
	}
}

// Towards a stretched copy, T′ is a constant.
func TestModifiedTensorScalesWithTheMap(t *testing.T) {
	for _, pair := range [][2]string{
		{"normal(1e7,1e-9)", "normal(0,3e-9)"},
		{"gamma(0.05,3)", "gamma(0.05,1)"},
		{"gamma(0.002,3)", "gamma(0.002,1)"},
		{"student_t(0,1,2.2)", "student_t(5,3,2.2)"},
		{"gpd(1,-2)", "gpd(3,-2)"},
		{"0.3*normal(0,1)+0.7*normal(9,1)", "0.3*normal(0,3)+0.7*normal(27,3)"},
		{"0.3*normal(0,1)+0.7*normal(30,1)", "0.3*normal(0,3)+0.7*normal(90,3)"},
	} {
		m := formula(t, "%s", pair[0])
		want, _ := geometry.Tensor(t.Context(), m, geometry.Wasserstein)
		for _, row := range want {
			floats.Scale(3, row)
		}
		got, err := geometry.ModifiedTensor(t.Context(), m, formula(t, "%s", pair[1]))
		if err != nil || !(tensorError(got, want) < 1e-7) {
			t.Errorf("%v: %v, %v; want %v", pair, got, err, want)
		}
	}
}

func TestLossDerivativesMatchFiniteDifferences(t *testing.T) {
	targets := []geometry.Distribution{
		drawn(t, "gamma(3,1)", 25), formula(t, "weibull(0.8,2)"), formula(t, "0.45*normal(-9,0.1)+0.55*laplace(4,0.1)"),
	}
	for _, model := range []string{
		"0.3*normal(-1,0.5)+0.7*normal(2,0.8)", "gamma(0.4,2)", "gev(1,2,-0.2)", "student_t(0,1,3)",
		"beta(0.2,0.3)", "0.6*laplace(0,1)+0.4*lognormal(0,0.5)",
	} {
		for k, target := range targets {
			m := formula(t, "%s", model)
			_, grad, err := geometry.W2Loss(t.Context(), m, target)
			hessian, errHessian := geometry.W2Hessian(t.Context(), m, target)
			if err != nil || errHessian != nil {
				t.Errorf("%s, target %d: %v, %v", model, k, err, errHessian)
				continue
			}
			const h = 1e-4
			for j := range grad {
				at := func(step float64) (float64, []float64) {
					params := m.Params()
					params[j] += step
					moved, _ := m.WithParams(params)
					value, grad, err := geometry.W2Loss(t.Context(), moved, target)
					if err != nil {
						t.Fatal(moved, k, err)
					}
					return value, grad
				}
				ahead, row := at(h)
				behind, gradBehind := at(-h)
				floats.Sub(row, gradBehind)
				floats.Scale(0.5/h, row)
				if slope := (ahead - behind) / (2 * h); !testkit.Within(slope, grad[j], 1e-5*floats.Norm(grad, 2)) {
					t.Errorf("%s, target %d: gradient %d is %v, not %v", model, k, j, grad[j], slope)
				}
				if !(floats.Distance(row, hessian[j], 2) < 1e-4*floats.Norm(row, 2)) {
					t.Errorf("%s, target %d: row %d is %v, not %v", model, k, j, hessian[j], row)
				}
			}
		}
	}
}

// The targets differ from the models in the last digits, so that every integral is taken.
func TestHessianIsTheTensorAtATargetInTheFamily(t *testing.T) {
	for _, model := range []string{
		"0.3*normal(-3,0.5)+0.7*normal(-5,0.4)", "gamma(0.5,3)", "gev(1,2,0.15)", "beta(0.2,0.3)",
	} {
		m := formula(t, "%s", model)
		for _, factor := range []float64{1, 1 + 1e-10} {
			params := m.Params()
			floats.Scale(factor, params)
			target, _ := m.WithParams(params)
			hessian, err := geometry.W2Hessian(t.Context(), m, target)
			if err != nil {
				t.Error(model, err)
			}
			checkTensor(t, m, geometry.Wasserstein, hessian, 1e-7)
		}
	}
}

func BenchmarkModifiedTensorOfAMillion(b *testing.B) {
	const model = "0.3*normal(-3,0.5)+0.7*normal(-5,0.4)"
	for m, data := formula(b, model), drawn(b, model, 1e6); b.Loop(); {
		if _, err := geometry.ModifiedTensor(b.Context(), m, data); err != nil {
			b.Fatal(err)
		}
	}
}
