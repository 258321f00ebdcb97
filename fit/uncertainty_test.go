package fit_test

import (
	"fmt"
	"math"
	"runtime"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/monge-go/monge/dist"
	"github.com/monge-go/monge/empirical"
	"github.com/monge-go/monge/fit"
	"github.com/monge-go/monge/internal/testkit"
)

func TestErrorsOfANormalInAnyUnits(t *testing.T) {
	for _, formula := range []string{"normal(0,1)", "normal(1e12,50)", "normal(3e-30,1e-30)"} {
		for _, n := range []int{40, 20_000} {
			got := fitted(t, draw(t, formula, n, 1), named(t, "normal", 1))
			mu, sigma := got.Parameters[0], got.Parameters[1]
			testkit.Near(t, formula+" mu", mu.Uncertainty.StdErr, sigma.Value/math.Sqrt(float64(n)), 1e-5)
			testkit.Near(t, formula+" sigma", sigma.Uncertainty.StdErr, sigma.Value/math.Sqrt(2*float64(n)), 1e-5)
		}
	}
}

// Far apart, each component is a sample of its own, and the weight a binomial share.
func TestErrorsOfASeparatedMixture(t *testing.T) {
	got := fitted(t, draw(t, "0.3*normal(0,1)+0.7*normal(50,2)", 500, 1), named(t, "normal", 2))
	p := got.Parameters
	testkit.Near(t, "weight", p[0].Uncertainty.StdErr, math.Sqrt(p[0].Value*p[3].Value/500), 1e-5)
	testkit.Near(t, "mu2", p[4].Uncertainty.StdErr, p[5].Value/math.Sqrt(500*p[3].Value), 1e-5)
}

func TestErrorAtTheLaplaceKink(t *testing.T) {
	p := fitted(t, draw(t, "laplace(3,2)", 1000, 1), named(t, "laplace", 1)).Parameters
	testkit.Near(t, "mu", p[0].Uncertainty.StdErr, p[1].Value/math.Sqrt(1000), 0.01)
	testkit.Near(t, "scale", p[1].Uncertainty.StdErr, p[1].Value/math.Sqrt(1000), 0.01)
}

// The profile of a normal's median is n·log(1 + t²/n).
func TestProfileOfANormalMedian(t *testing.T) {
	options := named(t, "normal", 1)
	options.Quantiles = []float64{0.5}
	got := fitted(t, draw(t, "normal(10,2)", 8, 1), options)
	q, half := got.Quantiles[0], got.Parameters[1].Value*math.Sqrt(math.Expm1(3.841459/8))
	testkit.Near(t, "below", q.Value-q.Uncertainty.Low, half, 1e-3)
	testkit.Near(t, "above", q.Uncertainty.High-q.Value, half, 1e-3)
}

// Coles, "An Introduction to Statistical Modeling of Extreme Values", section 3.4.1.
func TestHundredYearLevelAtPortPirie(t *testing.T) {
	options := named(t, "gev", 1)
	options.ReturnPeriods = []float64{100}
	q := fitted(t, readColumn(t, "../examples/portpirie.csv", "sea_level"), options).Quantiles[0]
	testkit.Near(t, "level", q.Value, 4.69, 1e-3)
	testkit.Near(t, "lower end", q.Uncertainty.Low, 4.50, 3e-3)
	testkit.Near(t, "upper end", q.Uncertainty.High, 5.27, 3e-3)
}

func TestNoErrorsWhereTheTheoryFails(t *testing.T) {
	options := named(t, "gev", 1)
	options.Bootstrap = 20
	got := fitted(t, draw(t, "gev(0,1,-0.7)", 400, 1), options)
	if got.Parameters[0].Uncertainty != nil || !strings.Contains(fmt.Sprint(got.Warnings), "-0.5") {
		t.Error(got.Parameters[0].Uncertainty, got.Warnings)
	}
	byW2 := fitted(t, draw(t, "normal(0,1)", 100, 1), withW2(named(t, "normal", 1)))
	if u := byW2.Parameters[0].Uncertainty; u != nil {
		t.Error("a W2 fit has errors without a bootstrap:", u)
	}
}

// Both losses put a normal's mu at the mean, whose error is known whatever the data's shape.
func TestBootstrapOfAMean(t *testing.T) {
	values := draw(t, "gamma(2,1)", 150, 1)
	for _, options := range []fit.Options{named(t, "normal", 1), withW2(named(t, "normal", 1))} {
		options.Bootstrap = 400
		got := fitted(t, values, options)
		u, want := got.Parameters[0].Uncertainty, stat.PopStdDev(values, nil)/math.Sqrt(150)
		testkit.Near(t, "error", u.StdErr, want, 0.1)
		testkit.Near(t, "width", u.High-u.Low, 3.92*want, 0.15)
		if got.Bootstrap != 400 || got.Statistics[2].P != 1./401 {
			t.Errorf("%d refits, %v", got.Bootstrap, got.Statistics)
		}
	}
}

// With a refit, AD has Stephens's distribution for an estimated normal, and G² the chi-square.
func TestPValuesAgreeWithTheory(t *testing.T) {
	options := named(t, "normal", 1)
	options.Bootstrap = 2000
	ad := fitted(t, draw(t, "student_t(0,1,12)", 100, 3), options).Statistics[2]
	a := ad.Value * (1 + 0.75/100 + 2.25/1e4)
	want := 1 - math.Exp(-8.318+42.796*a-59.938*a*a)
	if !(0.2 <= a && a <= 0.34) || !testkit.Within(ad.P, want, 0.04) {
		t.Errorf("AD = %g has p = %g, want %g", a, ad.P, want)
	}
	buckets := histogram(t, []float64{-inf, -1, 0, 0.5, 1, inf}, 1600, 3350, 1980, 1460, 1610)
	g2 := fittedData(t, buckets, options).Statistics[0]
	if want := math.Exp(-g2.Value / 2); g2.DF != 2 || !testkit.Within(g2.P, want, 0.03) {
		t.Errorf("%+v, want p = %g", g2, want)
	}
}

func TestBootstrapIgnoresTheNumberOfCores(t *testing.T) {
	values, options := draw(t, "0.4*gamma(9,3)+0.6*gamma(60,3)", 120, 1), named(t, "gamma", 2)
	options.Bootstrap, options.Quantiles, options.Truncate = 30, []float64{0.9}, &dist.Interval{Low: 0.1, High: inf}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	one := string(get(fitted(t, values, options).MarshalJSON())(t))
	runtime.GOMAXPROCS(4)
	if four := string(get(fitted(t, values, options).MarshalJSON())(t)); one != four {
		t.Errorf("one core:\n%s\nfour:\n%s", one, four)
	}
}

func fixing(options fit.Options, fixed map[string]float64) fit.Options {
	options.Fixed = fixed
	return options
}

func TestFixedParametersGiveTheSmallerFamily(t *testing.T) {
	values := draw(t, "gamma(1.3,4e-9)", 300, 1)
	for _, loss := range []fit.Loss{fit.Likelihood, fit.W2} {
		for _, c := range []struct {
			family, name, same string
			value              float64
		}{
			{"gamma", "shape", "exponential", 1}, {"weibull", "shape", "exponential", 1},
			{"gpd", "xi", "exponential", 0}, {"gev", "XI", "gumbel", 0},
		} {
			options, smaller := fixing(named(t, c.family, 1), map[string]float64{c.name: c.value}), named(t, c.same, 1)
			options.Loss, smaller.Loss = loss, loss
			got, want := fitted(t, values, options), fitted(t, values, smaller)
			testkit.Near(t, c.family+" BIC", got.BIC, want.BIC, 1e-7)
			testkit.Near(t, c.family+" W2", got.W2, want.W2, 1e-5)
		}
	}
}

func TestFixedParametersOfAMixture(t *testing.T) {
	values := readColumn(t, "../examples/faithful.csv", "waiting")
	free := fitted(t, values, named(t, "normal", 2))
	for i, name := range []string{"weight1", "mu1", "sigma1", "weight2", "mu2", "sigma2"} {
		// One standard error from the optimum, the likelihood is about a half lower.
		value := free.Parameters[i].Value + free.Parameters[i].Uncertainty.StdErr
		got := fitted(t, values, fixing(named(t, "normal", 2), map[string]float64{name: value}))
		if p := got.Parameters[i]; p.Value != value || !p.Fixed || p.Uncertainty != nil {
			t.Errorf("%s: %+v", name, p)
		}
		testkit.Near(t, name, free.LogLik-got.LogLik, 0.5, 0.15)
		testkit.Near(t, name+" AIC", got.AIC, 8-2*got.LogLik, 1e-12)
	}
	common := fitted(t, values, fixing(named(t, "normal", fit.Auto), map[string]float64{"sigma": 6}))
	if p := common.Parameters; len(p) != 6 || p[2].Value != 6 || p[5].Value != 6 {
		t.Error(common.Model)
	}
}

func TestEverythingFixedMeasuresAGivenModel(t *testing.T) {
	values := draw(t, "normal(1e9,2)", 50, 1)
	got := fitted(t, values, fixing(named(t, "normal", 1), map[string]float64{"mu": 1e9, "sigma": 3}))
	testkit.Near(t, "log-likelihood", got.LogLik, logLik(get(dist.Parse("normal(1e9,3)"))(t), values), 1e-12)
	if got.Status != fit.Converged || got.AIC != -2*got.LogLik {
		t.Error(got.Status, got.AIC, got.Warnings)
	}
}

func TestOptionsThatMakeNoSense(t *testing.T) {
	normal := func(components int, fixed map[string]float64) fit.Options {
		return fixing(named(t, "normal", components), fixed)
	}
	for want, options := range map[string]fit.Options{
		"name that family":          {Fixed: map[string]float64{"mu": 1}},
		"it has mu, sigma":          normal(1, map[string]float64{"rate": 1}),
		"cannot be fixed at -1":     normal(1, map[string]float64{"sigma": -1}),
		"belongs to component 3":    normal(2, map[string]float64{"mu3": 1}),
		"fixed twice":               normal(2, map[string]float64{"mu": 1, "mu2": 1}),
		"or 2 of the 3":             normal(3, map[string]float64{"weight1": 0.5}),
		"write 99% as 0.99":         {Quantiles: []float64{99}},
		"above 1":                   {ReturnPeriods: []float64{0.01}},
		"from low to high":          {Truncate: &dist.Interval{Low: 2, High: 1}},
		"2 to 100000 refits":        {Bootstrap: 1e9},
		"step to which values were": {Resolution: math.NaN()},
	} {
		if err := options.Check(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestPValuesOfHistogramsThatListNoEmptyBucket(t *testing.T) {
	options, sum := named(t, "lognormal", 1), 0.0
	options.Bootstrap = 19
	for seed := range uint64(30) {
		rows := each(draw(t, "lognormal(0,1)", 100, seed), func(x float64) (float64, float64) {
			bucket := math.Floor(30 * math.Log(x))
			return math.Exp(bucket / 30), math.Exp((bucket + 1) / 30)
		})
		options.Seed = seed + 1
		sum += fittedData(t, get(empirical.FromIntervals(rows))(t), options).Statistics[0].P
	}
	testkit.Near(t, "the mean p-value of true models", sum/30, 0.525, 0.3)
}
