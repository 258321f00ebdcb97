package fit_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/monge-go/monge/dist"
	"github.com/monge-go/monge/empirical"
	"github.com/monge-go/monge/fit"
	"github.com/monge-go/monge/internal/testkit"
)

func mixing(t testing.TB, names ...string) fit.Options {
	var families []dist.Family
	for _, name := range names {
		families = append(families, get(dist.Lookup(name))(t))
	}
	return fit.Options{Mixtures: [][]dist.Family{families}}
}

// The log-likelihood is that of R's MASS::fitdistr, and the rest are closed forms.
func TestPoissonOnTheDiscoveries(t *testing.T) {
	options := named(t, "poisson", 1)
	options.Quantiles = []float64{0.5, 0.9}
	got := fitted(t, readColumn(t, testkit.Path("data", "discoveries.csv"), ""), options)
	testkit.Near(t, "log-likelihood", got.LogLik, -216.84566, 1e-7)
	testkit.Near(t, "mean", got.Parameters[0].Value, 3.1, 1e-7)
	testkit.Near(t, "its error", got.Parameters[0].Uncertainty.StdErr, math.Sqrt(3.1/100), 1e-5)
	// The mean's interval is 2.77 to 3.46, at whose ends p90 is 5 and 6.
	q := got.Quantiles[1]
	if q.Value != 5 || q.Uncertainty.Low != 5 || q.Uncertainty.High != 6 || *q.Data.Value != 6 {
		t.Errorf("p90 is %g with %v, and the data's %g", q.Value, q.Uncertainty, *q.Data.Value)
	}
	if got.Verdict.Grade == fit.NoMisfit { // the variance is 5.1
		t.Error(got.Verdict)
	}
}

func TestPoissonAtAnyMean(t *testing.T) {
	for _, formula := range []string{"poisson(0.02)", "poisson(4)", "poisson(900)", "poisson(3e9)"} {
		for _, n := range []int{200, 20_000} {
			values := draw(t, formula, n, 1)
			got := fitted(t, values, named(t, "poisson", 1))
			testkit.Near(t, formula, got.Parameters[0].Value, stat.Mean(values, nil), 1e-6)
			testkit.Near(t, formula+" log-likelihood", got.LogLik, logLik(got.Model, values), 1e-7)
		}
	}
	testkit.Near(t, "constant counts", fitted(t, []float64{3, 3, 3}, named(t, "poisson", 1)).Parameters[0].Value, 3,
		1e-6)
	truth := "0.6*poisson(1)+0.4*poisson(9)"
	values := draw(t, truth, 500, 1)
	got := fitted(t, values, named(t, "poisson", fit.Auto))
	if len(got.Model.Components()) != 2 || !(got.LogLik >= logLik(get(dist.Parse(truth))(t), values)) {
		t.Errorf("got %v", got.Model)
	}
}

// Without its zeros, a Poisson's mean m has m/(1 − exp(−m)) equal to that of the data.
func TestZeroTruncatedPoisson(t *testing.T) {
	values := slices.DeleteFunc(draw(t, "poisson(1.5)", 1000, 1), func(x float64) bool { return x == 0 })
	options := named(t, "poisson", 1)
	options.Truncate = &dist.Interval{Low: 1, High: inf}
	mean := fitted(t, values, options).Parameters[0].Value
	testkit.Near(t, "the recorded mean", mean/-math.Expm1(-mean), stat.Mean(values, nil), 1e-6)
}

func TestADensityCompetesWithCountsByItsCells(t *testing.T) {
	values, options := draw(t, "poisson(2)", 400, 1), named(t, "poisson", 1)
	options.Families = append(options.Families, get(dist.Lookup("normal"))(t))
	got := fitted(t, values, options)
	cells := each(values, func(x float64) (float64, float64) { return x - 0.5, x + 0.5 })
	normal := got.Candidates[1]
	testkit.Near(t, "the normal's", normal.LogLik, dataLogLik(normal.Model, get(empirical.FromIntervals(cells))(t)),
		1e-10)
	if fit.FamilyName(got.Model) != "poisson" {
		t.Errorf("%v wins", got.Model)
	}
}

func TestRefusalsOfModels(t *testing.T) {
	three := mixing(t, "normal", "gamma")
	three.Components = 3
	for _, c := range []struct {
		values  []float64
		options fit.Options
		want    string
	}{
		{[]float64{1, 2.5, 3.5}, named(t, "poisson", 1), "whole numbers of 0 or more, but 2 values are not"},
		{[]float64{-1, 2, 3}, named(t, "poisson", 1), "whole numbers of 0 or more, but 1 value is not"},
		{[]float64{1, 2, 3}, withW2(named(t, "poisson", 1)), "W2 needs a density"},
		{[]float64{1, 2, 3}, mixing(t, "normal", "poisson"), "mixes counts with continuous values"},
		{[]float64{1, 2, 3}, three, "has 2 components"},
		{[]float64{1, 2, 3}, mixing(t, "normal", "gamma"), "normal+gamma with 2 components needs at least 6"},
		{[]float64{-6, -5, -4, -3, -2, -1}, mixing(t, "normal", "gamma"), "has a gamma component, which needs"},
	} {
		if _, err := fit.Values(t.Context(), c.values, c.options); !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

// The log-likelihood is that of R's optim from twelve starts.
func TestNormalAndLognormalOnCacheLatencies(t *testing.T) {
	values := readColumn(t, testkit.Path("cases", "cache.csv"), "")
	for _, options := range []fit.Options{mixing(t, "normal", "lognormal"), mixing(t, "lognormal", "normal")} {
		got := fitted(t, values, options)
		testkit.Near(t, "log-likelihood", got.LogLik, -2893.64768, 1e-8)
		if fit.FamilyName(got.Model) != "normal+lognormal" || got.Parameters[5].Uncertainty == nil {
			t.Errorf("%v: %v", got.Model, got.Warnings)
		}
	}
}

func TestMixedFamiliesAreAtLeastAsLikelyAsTheTruth(t *testing.T) {
	for _, formula := range []string{
		"0.4*normal(-1,1)+0.6*lognormal(1,0.8)", "0.3*lognormal(-20,0.5)+0.7*normal(1e-8,1e-9)",
		"0.2*exponential(1e-8)+0.8*weibull(6,5e8)", "0.5*laplace(0,1)+0.5*gev(8,2,0.2)",
		"0.3*beta(2,8)+0.4*gamma(30,10)+0.3*normal(8,1)", "0.3*normal(0,1)+0.3*gumbel(5,1)+0.4*normal(12,1)",
	} {
		for name, record := range map[string]recorder{
			"exact": exactly, "buckets": bucketed, "censored": censoredAbove(0.9), "truncated": truncatedTo(0.05, 0.97),
		} {
			t.Run(name+"/"+formula, func(t *testing.T) {
				t.Parallel()
				truth, options := get(dist.Parse(formula))(t), fit.Options{Mixtures: make([][]dist.Family, 1)}
				for _, c := range truth.Components() {
					options.Mixtures[0] = append(options.Mixtures[0], c.Family)
				}
				data := get(empirical.FromIntervals(record(t, truth, draw(t, formula, 1500, 1), &options)))(t)
				got := fittedData(t, data, options)
				want := recordedLogLik(truth, data, options)
				if !(got.LogLik >= want) || got.Status == fit.NotConverged {
					t.Errorf("%v is %s at %.4f, and the truth has %.4f", got.Model, got.Status, got.LogLik, want)
				}
				testkit.Near(t, "reported log-likelihood", got.LogLik, recordedLogLik(got.Model, data, options), 1e-8)
				if name == "exact" {
					if closest := fittedData(t, data, withW2(options)); !(closest.W2 <= got.W2) {
						t.Errorf("by W2, %v is at %g, and the likelihood's fit at %g", closest.Model, closest.W2,
							got.W2)
					}
				}
			})
		}
	}
}

func TestAStartMayMixFamilies(t *testing.T) {
	values := readColumn(t, testkit.Path("cases", "cache.csv"), "")
	start := get(dist.Parse("0.5*lognormal(4,1)+0.5*normal(12,2)"))(t)
	for _, method := range []fit.Method{fit.Fisher, fit.Wasserstein, fit.Proximal} {
		got := fitted(t, values, fit.Options{Start: &start, Method: method})
		testkit.Near(t, string(method), got.LogLik, -2893.64768, 1e-7)
	}
}
