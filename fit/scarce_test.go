package fit_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/monge-go/monge/dist"
	"github.com/monge-go/monge/empirical"
	"github.com/monge-go/monge/fit"
	"github.com/monge-go/monge/internal/testkit"
)

// The references are SciPy's Nelder-Mead on its own likelihoods.
func TestTwoPlacesApartIdentifyTwoParameters(t *testing.T) {
	oneFailure := get(empirical.FromIntervals([]empirical.Interval{
		{Lower: 30, Upper: 30, Weight: 1}, {Lower: 100, Upper: inf, Weight: 999},
	}))(t)
	for name, want := range map[string]float64{"weibull": -12.49394703133, "lognormal": -12.45592537384} {
		got := fittedData(t, oneFailure, named(t, name, 1))
		testkit.Near(t, name, got.LogLik, want, 1e-9)
		if got.Parameters[0].Uncertainty == nil {
			t.Errorf("%s: %v", name, got.Warnings)
		}
	}
	gapped := histogram(t, []float64{1, 2, 3, 4}, 10, 0, 10)
	if got := fittedData(t, gapped, named(t, "normal", 1)); got.Status != fit.Converged {
		t.Errorf("two buckets apart: %v", got.Warnings)
	}
	openEnded := histogram(t, []float64{-inf, 2, 3, inf}, 10, 0, 20)
	if got := fittedData(t, openEnded, named(t, "normal", 1)); got.Status != fit.Boundary {
		t.Errorf("two open buckets give %v, which is %s", got.Model, got.Status)
	}
}

var prometheusEdges = []float64{0, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, inf}

func expectedHistogram(t testing.TB, formula string, total float64) *empirical.Data {
	truth, counts := get(dist.Parse(formula))(t), make([]float64, len(prometheusEdges)-1)
	for i := range counts {
		counts[i] = math.Round(total * mass(truth, prometheusEdges[i], prometheusEdges[i+1]))
	}
	return histogram(t, prometheusEdges, counts...)
}

func TestRareSlowComponentInAHistogram(t *testing.T) {
	for _, total := range []float64{1e6, 1e11} {
		rare := 400 / total
		formula := fmt.Sprintf("%.12f*lognormal(-3.9,0.6)+%.12f*lognormal(0,0.8)", 1-rare, rare)
		data := expectedHistogram(t, formula, total)
		got := fittedData(t, data, named(t, "lognormal", fit.Auto))
		if len(got.Parameters) != 6 || got.Status != fit.Converged {
			t.Fatalf("among %g: %v is %s", total, got.Model, got.Status)
		}
		testkit.Near(t, "slow weight", got.Parameters[3].Value, rare, 0.05)
		if u := got.Parameters[3].Uncertainty; u == nil || !(u.StdErr >= 20/total) {
			t.Errorf("among %g the weight has %v, and a count of 400 alone varies by 20", total, u)
		}
	}
}

func TestBootstrapOfHugeCounts(t *testing.T) {
	options := named(t, "lognormal", 1)
	data := expectedHistogram(t, "lognormal(-3,1)", 5e12)
	want := fittedData(t, data, options).Parameters[1].Uncertainty.StdErr
	options.Bootstrap = 400
	testkit.Near(t, "error of sigma", fittedData(t, data, options).Parameters[1].Uncertainty.StdErr, want, 0.12)
	got := fittedData(t, expectedHistogram(t, "lognormal(-3,1)", 1e20), options)
	if got.Parameters[1].Uncertainty != nil || !strings.Contains(fmt.Sprint(got.Warnings), "only by rounding") {
		t.Error(got.Parameters[1].Uncertainty, got.Warnings)
	}
}

func TestWeightsThatAverageOneHaveErrors(t *testing.T) {
	values, options := draw(t, "normal(0,1)", 100, 1), named(t, "normal", 1)
	got := fittedData(t, get(empirical.FromWeighted(values, slices.Repeat([]float64{0.999999}, 100)))(t), options)
	if got.Parameters[0].Uncertainty == nil {
		t.Fatal(got.Warnings)
	}
	testkit.Near(t, "error of mu", got.Parameters[0].Uncertainty.StdErr, got.Parameters[1].Value/10, 1e-4)
}

func TestFixedValuesThatEndTheSupport(t *testing.T) {
	values := draw(t, "gamma(3,1)", 200, 1)
	options := named(t, "gpd", 1)
	options.Fixed = map[string]float64{"xi": -1}
	testkit.Near(t, "the uniform's end", fitted(t, values, options).Parameters[0].Value, slices.Max(values), 1e-9)

	options.Fixed["xi"] = -1.5
	heavy := withW2(named(t, "student_t", 1))
	heavy.Fixed = map[string]float64{"nu": 1}
	for want, options := range map[string]fit.Options{
		"no maximum-likelihood estimate": options, "infinite variance": heavy,
	} {
		if _, err := fit.Values(t.Context(), values, options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestW2FitsHeavyTailsThatTruncationEnds(t *testing.T) {
	const cauchy = "student_t(0,1,1)"
	options := withW2(named(t, "student_t", 1))
	rows := truncatedTo(0.02, 0.98)(t, get(dist.Parse(cauchy))(t), draw(t, cauchy, 5000, 1), &options)
	testkit.Near(t, "nu", fittedData(t, get(empirical.FromIntervals(rows))(t), options).Parameters[2].Value, 1, 0.15)
}

// The error of such a quantile exceeds the quantile itself.
func TestFarQuantilesHaveBothEnds(t *testing.T) {
	values, options := draw(t, "student_t(0,1,3)", 200, 1), named(t, "student_t", 1)
	options.ReturnPeriods = []float64{1e17}
	q := fitted(t, values, options).Quantiles[0]
	if u := q.Uncertainty; !(slices.Max(values) < u.Low && u.Low < q.Value && q.Value < u.High && u.High < inf) {
		t.Errorf("%g has %v", q.Value, *u)
	}
}

// Data with a density that falls faster than 1/x send a Weibull's scale to an end of the range of numbers.
func TestARunawayIsFlaggedInAnyUnits(t *testing.T) {
	for _, unit := range []float64{1e-9, 1, 1e9} {
		values := make([]float64, 100)
		for i := range values {
			values[i] = unit / math.Pow(1-0.3*(float64(i)+0.5)/100, 2)
		}
		options := named(t, "weibull", 1)
		options.Truncate = &dist.Interval{Low: unit, High: unit / 0.49}
		if got := fitted(t, values, options); got.Status != fit.Boundary {
			t.Errorf("in units of %g, %v is %s", unit, got.Model, got.Status)
		}
	}
}

// A power law fits values on a short range about as well as any gamma, and has no quantiles.
func TestAnUnboundedQuantileHasAnInfiniteEnd(t *testing.T) {
	values := make([]float64, 200)
	for i := range values {
		values[i] = 1 + (float64(i)+0.5)/200
	}
	options := named(t, "gamma", 1)
	options.Truncate, options.Quantiles = &dist.Interval{Low: 1, High: 2}, []float64{0.99}
	options.Fixed = map[string]float64{"shape": 1.3}
	if u := fitted(t, values, options).Quantiles[0].Uncertainty; u == nil || u.High != inf {
		t.Errorf("got %v", u)
	}
}
