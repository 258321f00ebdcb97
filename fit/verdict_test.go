package fit_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/monge-go/monge/dist"
	"github.com/monge-go/monge/empirical"
	"github.com/monge-go/monge/fit"
	"github.com/monge-go/monge/internal/testkit"
)

func exactly(_ testing.TB, _ dist.Model, values []float64, _ *fit.Options) []empirical.Interval {
	return each(values, func(x float64) (float64, float64) { return x, x })
}

// roundedUnsaid rounds to a fifth of the interquartile range, and does not tell the fit.
func roundedUnsaid(t testing.TB, m dist.Model, values []float64, _ *fit.Options) []empirical.Interval {
	step := (get(m.Quantile(0.75))(t) - get(m.Quantile(0.25))(t)) / 5
	return each(values, func(x float64) (float64, float64) {
		return step * math.Round(x/step), step * math.Round(x/step)
	})
}

var recordings = map[string]recorder{
	"exact": exactly, "rounded": roundedUnsaid, "buckets": bucketed, "censored": censoredAbove(0.7),
	"inspected": inspected, "truncated": truncatedTo(0.1, 0.99),
}

// grades counts those of fits to seeded samples.
func grades(t *testing.T, truth string, options fit.Options, record recorder, n, samples int) map[fit.Grade]int {
	counts := map[fit.Grade]int{}
	for seed := range uint64(samples) {
		rows := record(t, get(dist.Parse(truth))(t), draw(t, truth, n, seed), &options)
		counts[fittedData(t, get(empirical.FromIntervals(rows))(t), options).Verdict.Grade]++
	}
	return counts
}

// studies/coverage measures this on more families and sizes.
func TestTheTrueFamilyIsSeldomFaulted(t *testing.T) {
	for name, record := range recordings {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for _, n := range []int{40, 300} {
				got := grades(t, "weibull(6,10)", named(t, "weibull", 1), record, n, 300)
				if got[fit.NoMisfit] < 276 || got[fit.Poor]+got[fit.Approximate] > 4 || got[fit.Doubtful] == 0 {
					t.Errorf("at n = %d, of 300: %v", n, got)
				}
			}
		})
	}
}

func TestAWrongFamilyIsFaulted(t *testing.T) {
	if got := grades(t, "exponential(1)", named(t, "normal", 1), exactly, 30, 400); got[fit.NoMisfit] > 60 {
		t.Errorf("a normal on 30 exponential values, of 400: %v", got)
	}
	for name, record := range recordings {
		got := grades(t, "gamma(3,1)", named(t, "laplace", 1), record, 3000, 5)
		if got[fit.Poor]+got[fit.Approximate] != 5 {
			t.Errorf("%s: %v", name, got)
		}
	}
}

func TestGrades(t *testing.T) {
	values := func(formula string, n int) *empirical.Data {
		return get(empirical.FromValues(draw(t, formula, n, 1)))(t)
	}
	weighted := func(weight float64) *empirical.Data {
		return get(empirical.FromWeighted(draw(t, "normal(0,1)", 200, 1), slices.Repeat([]float64{weight}, 200)))(t)
	}
	normal, fewRefits, refits := named(t, "normal", 1), named(t, "normal", 1), named(t, "normal", 1)
	fewRefits.Bootstrap, refits.Bootstrap = 10, 200
	edges := []float64{-inf, 0, 1, 2, inf}
	for name, c := range map[string]struct {
		data    *empirical.Data
		options fit.Options
		grade   fit.Grade
		reason  string
	}{
		"true":         {weighted(1), normal, fit.NoMisfit, "chance explains"},
		"bootstrapped": {weighted(1), refits, fit.NoMisfit, "chance explains"},
		"few refits":   {weighted(1), fewRefits, fit.Untested, "10 refits cannot reject"},
		"shares":       {weighted(0.005), normal, fit.Untested, "not whole counts"},
		"percentages":  {histogram(t, edges, 15.9, 34.1, 34.1, 15.9), normal, fit.Untested, "not whole counts"},
		"few values":   {values("normal(0,1)", 12), normal, fit.Untested, "So few observations"},
		"saturated": {histogram(t, []float64{-inf, 0, 1, inf}, 50, 90, 20), normal, fit.Untested,
			"parameters enough"},
		"much data":    {values("gamma(2000,1)", 300_000), normal, fit.Approximate, "little, but more than chance"},
		"a wrong tail": {values("0.998*normal(0,1)+0.002*normal(7,1)", 5000), normal, fit.Poor, "upper tail is wrong"},
		"two peaks": {
			readData(t, testkit.Path("cases", "cache.csv"), ""), named(t, "lognormal", 1), fit.Poor, "",
		},
		"few refits, and wrong": {values("exponential(1)", 200), fewRefits, fit.Poor, ""},
		"dragged by an outlier": {
			get(empirical.FromValues(append(draw(t, "lognormal(3,0.3)", 1000, 1), 3e4)))(t),
			withW2(named(t, "lognormal", 1)), fit.Poor, "",
		},
	} {
		if got := fittedData(t, c.data, c.options).Verdict; got.Grade != c.grade ||
			!strings.Contains(got.Reason, c.reason) {
			t.Errorf("%s: got %v, want %s", name, got, c.grade)
		}
	}
}
