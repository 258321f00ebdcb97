package fit_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sort"
	"strings"
	"testing"

	"github.com/monge-go/monge/dist"
	"github.com/monge-go/monge/empirical"
	"github.com/monge-go/monge/fit"
	"github.com/monge-go/monge/internal/testkit"
)

var inf = math.Inf(1)

// A recorder turns values from a model into what a study would have written down.
type recorder func(t testing.TB, m dist.Model, values []float64, options *fit.Options) []empirical.Interval

func each(values []float64, f func(x float64) (lower, upper float64)) (rows []empirical.Interval) {
	for _, x := range values {
		lower, upper := f(x)
		rows = append(rows, empirical.Interval{Lower: lower, Upper: upper, Weight: 1})
	}
	return rows
}

func censoredAbove(level float64) recorder {
	return func(t testing.TB, m dist.Model, values []float64, _ *fit.Options) []empirical.Interval {
		limit := get(m.Quantile(level))(t)
		return each(values, func(x float64) (float64, float64) {
			if x > limit {
				return limit, inf
			}
			return x, x
		})
	}
}

func bucketed(t testing.TB, m dist.Model, values []float64, _ *fit.Options) []empirical.Interval {
	edges := []float64{-inf}
	for logit := -5.0; logit < 5.1; logit += 0.5 {
		edges = append(edges, get(m.Quantile(1/(1+math.Exp(-logit))))(t))
	}
	edges = append(edges, inf)
	return each(values, func(x float64) (float64, float64) {
		i := sort.SearchFloat64s(edges, x)
		return edges[i-1], edges[i]
	})
}

// inspected looks at each unit at two times of its own, and sees a few fail.
func inspected(_ testing.TB, m dist.Model, values []float64, _ *fit.Options) []empirical.Interval {
	rng, times := rand.New(rand.NewPCG(7, 7)), make([]float64, 2)
	return each(values, func(x float64) (float64, float64) {
		m.Sample(times, rng)
		if rng.IntN(4) == 0 {
			return x, x
		}
		edges := []float64{-inf, slices.Min(times), slices.Max(times), inf}
		i := sort.SearchFloat64s(edges, x)
		return edges[i-1], edges[i]
	})
}

func truncatedTo(low, high float64) recorder {
	return func(t testing.TB, m dist.Model, values []float64, options *fit.Options) []empirical.Interval {
		within := dist.Interval{Low: get(m.Quantile(low))(t), High: get(m.Quantile(high))(t)}
		options.Truncate = &within
		values = slices.DeleteFunc(values, func(x float64) bool { return x < within.Low || x > within.High })
		return each(values, func(x float64) (float64, float64) { return x, x })
	}
}

func recordedLogLik(m dist.Model, data *empirical.Data, options fit.Options) float64 {
	if within := options.Truncate; within != nil {
		return dataLogLik(m, data) - data.Count()*math.Log(mass(m, within.Low, within.High))
	}
	return dataLogLik(m, data)
}

// checkRecorded wants a fit at least as likely as the truth, and returns it.
func checkRecorded(t *testing.T, formula string, record recorder, n int, seed uint64) *fit.Result {
	truth := get(dist.Parse(formula))(t)
	options := named(t, truth.Components()[0].Family.String(), len(truth.Components()))
	data := get(empirical.FromIntervals(record(t, truth, draw(t, formula, n, seed), &options)))(t)
	got := fittedData(t, data, options)
	if want := recordedLogLik(truth, data, options); !(got.LogLik >= want) || got.Status == fit.NotConverged {
		t.Errorf("%v is %s at %.4f, and the truth has %.4f: %v", got.Model, got.Status, got.LogLik, want, got.Warnings)
	}
	testkit.Near(t, "reported log-likelihood", got.LogLik, recordedLogLik(got.Model, data, options), 1e-8)
	return got
}

var everyFamily = []string{
	"normal(1e6,3)", "lognormal(-20,0.7)", "exponential(3e-9)", "gamma(2.5,4)",
	"weibull(1.7,900)", "loglogistic(3,2)", "logistic(-4,2)",
	"laplace(1,0.5)", "gumbel(3,0.2)", "gev(10,2,0.15)", "gpd(5,0.2)", "student_t(0,2,3)", "beta(2,5)",
}

func TestEveryFamilyOnEveryKindOfRecord(t *testing.T) {
	for name, record := range map[string]recorder{
		"buckets": bucketed, "censored": censoredAbove(0.7), "inspected": inspected,
		"truncated": truncatedTo(0.2, 0.99),
	} {
		for _, formula := range everyFamily {
			t.Run(name+"/"+formula, func(t *testing.T) {
				t.Parallel()
				got := checkRecorded(t, formula, record, 3000, 1)
				for j, want := range get(dist.Parse(formula))(t).Params() {
					p := got.Parameters[j]
					if p.Uncertainty == nil || !testkit.Within(p.Value, want, 4*p.Uncertainty.StdErr) {
						t.Errorf("%s is %g ± %v, want %g: %v", p.Name, p.Value, p.Uncertainty, want, got.Warnings)
					}
				}
			})
		}
	}
}

func TestMixturesOnEveryKindOfRecord(t *testing.T) {
	for name, record := range map[string]recorder{
		"buckets": bucketed, "censored": censoredAbove(0.85), "inspected": inspected,
		"truncated": truncatedTo(0.1, 0.97),
	} {
		for _, formula := range []string{
			"0.3*normal(0,1)+0.7*normal(5,2)", "0.6*gamma(9,3)+0.4*gamma(30,3)", "0.2*weibull(0.8,1)+0.8*weibull(4,20)",
			"0.5*laplace(0,1)+0.5*laplace(8,1)", "0.5*lognormal(0,0.3)+0.3*lognormal(1.5,0.2)+0.2*lognormal(3,0.5)",
		} {
			t.Run(name+"/"+formula, func(t *testing.T) {
				t.Parallel()
				checkRecorded(t, formula, record, 2000, 2)
			})
		}
	}
}

func TestHeavyCensoring(t *testing.T) {
	for _, formula := range []string{
		"weibull(1.5,1e5)", "lognormal(10,1)", "gamma(2,1e-4)", "normal(100,15)", "loglogistic(2,50)",
	} {
		for _, seen := range []float64{0.03, 0.001} {
			if got := checkRecorded(t, formula, censoredAbove(seen), int(30/seen), 3); got.Status != fit.Converged {
				t.Errorf("%s with %g seen: %v", formula, seen, got.Warnings)
			}
		}
	}
	// The exponential's rate is the failures over the time on test, and its error rate/√failures.
	data := get(empirical.FromIntervals([]empirical.Interval{
		{Lower: 30, Upper: 30, Weight: 1}, {Lower: 70, Upper: 70, Weight: 1}, {Lower: 100, Upper: inf, Weight: 9999},
	}))(t)
	rate := fittedData(t, data, named(t, "exponential", 1)).Parameters[0]
	testkit.Near(t, "rate", rate.Value, 2e-6, 1e-4)
	testkit.Near(t, "its error", rate.Uncertainty.StdErr, 2e-6/math.Sqrt2, 1e-3)
}

func TestSearchOnTheLatencyHistogram(t *testing.T) {
	data := readData(t, testkit.Path("cases", "latency_histogram.csv"), "")
	got := fittedData(t, data, fit.Options{Quantiles: []float64{0.99}})
	p99 := got.Quantiles[0]
	if len(got.Model.Components()) != 2 || !testkit.Within(p99.Value, 1.161, 5e-4) ||
		!math.IsInf(got.W2, 1) || got.Statistics[0].DF != 4 {
		t.Errorf("%v has p99 %g, W2 %g and %v", got.Model, p99.Value, got.W2, got.Statistics)
	}
	testkit.Near(t, "lower end", p99.Uncertainty.Low, 1.14, 5e-3)
	testkit.Near(t, "upper end", p99.Uncertainty.High, 1.18, 5e-3)
}

func histogram(t testing.TB, edges []float64, counts ...float64) *empirical.Data {
	var rows []empirical.Interval
	for i, count := range counts {
		rows = append(rows, empirical.Interval{Lower: edges[i], Upper: edges[i+1], Weight: count})
	}
	return get(empirical.FromIntervals(rows))(t)
}

func TestEmptyBucketsChangeOnlyTheDegreesOfFreedom(t *testing.T) {
	padded := histogram(t, []float64{0, 1, 2, 3, 4, 5, 6, 7}, 0, 10, 40, 0, 25, 5, 0)
	with := fittedData(t, padded, named(t, "normal", 1))
	without := fittedData(t, histogram(t, []float64{1, 2, 3, 4, 5, 6}, 10, 40, 0, 25, 5), named(t, "normal", 1))
	saturated := 0.0
	for _, count := range []float64{10, 40, 25, 5} {
		saturated += count * math.Log(count/80)
	}
	testkit.Near(t, "log-likelihood", with.LogLik, without.LogLik, 1e-12)
	testkit.Near(t, "G²", with.Statistics[0].Value, 2*(saturated-with.LogLik), 1e-10)
	if with.Statistics[0].DF != 4 || without.Statistics[0].DF != 2 {
		t.Errorf("got %v and %v", with.Statistics, without.Statistics)
	}
}

// On one bucket of unit width the nearest normal has the uniform's mean, and sigma = 1/(2√π).
func TestW2SpreadsBucketsEvenly(t *testing.T) {
	got := fittedData(t, histogram(t, []float64{0, 0.1, 0.6, 1}, 10, 50, 40), withW2(named(t, "normal", 1)))
	sigma := 1 / (2 * math.Sqrt(math.Pi))
	testkit.Near(t, "mu", got.Parameters[0].Value, 0.5, 1e-7)
	testkit.Near(t, "sigma", got.Parameters[1].Value, sigma, 1e-7)
	testkit.Near(t, "W2", got.W2, math.Sqrt(1./12-sigma*sigma), 1e-7)

	// Overlapping intervals and exact values, against the same mass as many points.
	rows := []empirical.Interval{
		{Lower: 1, Upper: 4, Weight: 30}, {Lower: 2, Upper: 3, Weight: 50},
		{Lower: 2.5, Upper: 2.5, Weight: 3}, {Lower: 6, Upper: 9, Weight: 10},
		{Lower: 0.5, Upper: 1.5, Weight: 7},
	}
	var values, weights []float64
	for _, row := range rows {
		for i := range 5000 {
			values = append(values, row.Lower+(row.Upper-row.Lower)*(float64(i)+0.5)/5000)
			weights = append(weights, row.Weight/5000)
		}
	}
	options := withW2(named(t, "gamma", 1))
	ofIntervals := fittedData(t, get(empirical.FromIntervals(rows))(t), options)
	ofValues := fittedData(t, get(empirical.FromWeighted(values, weights))(t), options)
	testkit.Near(t, "W2", ofIntervals.W2, ofValues.W2, 1e-6)
}

func TestW2OnTruncatedData(t *testing.T) {
	truth, options := get(dist.Parse("gamma(3,2)"))(t), withW2(named(t, "gamma", 1))
	rows := truncatedTo(0.3, 0.95)(t, truth, draw(t, "gamma(3,2)", 50_000, 1), &options)
	data := get(empirical.FromIntervals(rows))(t)
	got := fittedData(t, data, options)
	testkit.Near(t, "shape", got.Parameters[0].Value, 3, 0.1)
	if got.Status != fit.Converged ||
		!testkit.Within(got.W2, 0, 0.01) || !testkit.Within(got.Statistics[0].Value, 0, 0.01) {
		t.Errorf("%v is %s, at W2 %g and %v", got.Model, got.Status, got.W2, got.Statistics)
	}
}

func TestWholeWeightsAreRepeatedRows(t *testing.T) {
	values, weights := draw(t, "0.5*normal(0,1)+0.5*normal(6,1)", 60, 4), make([]float64, 60)
	var repeated []float64
	for i, x := range values {
		weights[i] = float64(i % 4)
		repeated = append(repeated, slices.Repeat([]float64{x}, i%4)...)
	}
	options := named(t, "normal", fit.Auto)
	options.Bootstrap, options.Quantiles = 20, []float64{0.9}
	got, want := fittedData(t, get(empirical.FromWeighted(values, weights))(t), options), fitted(t, repeated, options)
	if a, b := string(get(got.MarshalJSON())(t)), string(get(want.MarshalJSON())(t)); a != b {
		t.Errorf("weighted:\n%s\nrepeated:\n%s", a, b)
	}
}

func TestSharesGiveTheSameModelWithoutErrors(t *testing.T) {
	edges := []float64{0, 1, 2, 4, 8, inf}
	counts := fittedData(t, histogram(t, edges, 100, 300, 400, 150, 50), named(t, "lognormal", 1))
	shares := fittedData(t, histogram(t, edges, 0.1, 0.3, 0.4, 0.15, 0.05), named(t, "lognormal", 1))
	testkit.Near(t, "sigma", shares.Parameters[1].Value, counts.Parameters[1].Value, 1e-6)
	if shares.Parameters[1].Uncertainty != nil || !strings.Contains(fmt.Sprint(shares.Warnings), "add up to only 1") {
		t.Errorf("%v, %v", shares.Parameters[1].Uncertainty, shares.Warnings)
	}
}

func TestResolutionRemediesZerosAndTies(t *testing.T) {
	values := draw(t, "weibull(0.8,2)", 5000, 5)
	for i, x := range values {
		values[i] = math.Round(x*2) / 2
	}
	options := named(t, "weibull", 1)
	options.Resolution = 0.5
	got := fitted(t, values, options)
	rounded := each(values, func(x float64) (float64, float64) { return x - 0.25, x + 0.25 })
	want := get(empirical.FromIntervals(rounded))(t)
	testkit.Near(t, "log-likelihood", got.LogLik, dataLogLik(got.Model, want), 1e-11)
	testkit.Near(t, "shape", got.Parameters[0].Value, 0.8, 0.04)
	if len(got.Warnings) > 0 || got.Statistics[0].Test != fit.G2 {
		t.Error(got.Warnings, got.Statistics)
	}
}

// A truncated exponential forgets where it began, however far out that is.
func TestTruncationFarInTheTail(t *testing.T) {
	values, sum := draw(t, "exponential(2)", 200, 6), 0.0
	for i, x := range values {
		values[i], sum = 40+x, sum+x
	}
	options := named(t, "exponential", 1)
	options.Truncate, options.Quantiles = &dist.Interval{Low: 40, High: inf}, []float64{0.5}
	got := fitted(t, values, options)
	testkit.Near(t, "rate", got.Parameters[0].Value, 200/sum, 1e-6)
	testkit.Near(t, "median", got.Quantiles[0].Value, math.Ln2*sum/200, 1e-6)
	testkit.Near(t, "recorded median", got.Quantiles[1].Value, 40+math.Ln2*sum/200, 1e-6)
}

func TestFitsThatRunAwayAreFlagged(t *testing.T) {
	pareto := draw(t, "gpd(0.7,0.7)", 500, 7)
	for i := range pareto {
		pareto[i]++
	}
	check := func(got *fit.Result) {
		t.Helper()
		if got.Status != fit.Boundary || got.Parameters[0].Uncertainty != nil ||
			!strings.Contains(got.Warnings[0], "do not determine") {
			t.Errorf("%v is %s: %v", got.Model, got.Status, got.Warnings)
		}
	}
	for _, name := range []string{"gamma", "normal", "logistic", "gumbel", "laplace"} {
		options := named(t, name, 1)
		options.Truncate = &dist.Interval{Low: 1, High: inf}
		got := fitted(t, pareto, options)
		check(got)
		want := recordedLogLik(got.Model, get(empirical.FromValues(pareto))(t), options)
		testkit.Near(t, name+" log-likelihood", got.LogLik, want, 1e-6)
	}
	// The second component may lie anywhere in the open bucket.
	edges := []float64{-inf, -2, -1, 0, 1, 2, 3, 6, 20, inf}
	check(fittedData(t, histogram(t, edges, 228, 1359, 3413, 3413, 1359, 214, 13, 0, 900), named(t, "normal", 2)))
}

func TestRefusalsOfRecords(t *testing.T) {
	edges, truncated := []float64{0, 1, 2, 4, 8, inf}, named(t, "normal", 1)
	truncated.Truncate = &dist.Interval{Low: 2, High: 100}
	for want, c := range map[string]struct {
		data    *empirical.Data
		options fit.Options
	}{
		"has 5 free parameters, and needs at least 6 occupied": {
			histogram(t, edges, 5, 9, 20, 9, 3), named(t, "lognormal", 2),
		},
		"needs at least 3 occupied buckets": {
			histogram(t, edges, 0, 9, 20, 0, 0), named(t, "normal", 1),
		},
		"could lie between 8 and +Inf": {histogram(t, edges, 0, 0, 0, 0, 50), fit.Options{}},
		"open end": {
			histogram(t, edges, 5, 9, 20, 9, 3), withW2(fit.Options{}),
		},
		"14 values are outside the range of truncation": {histogram(t, edges, 5, 9, 20, 9, 3), truncated},
		"5 values are negative": {
			histogram(t, []float64{-1, 0, 1, 2, 3}, 5, 9, 20, 9), named(t, "gamma", 1),
		},
		"open at both ends": {histogram(t, []float64{-inf, inf}, 5), fit.Options{}},
		"cannot hold a resolution": {
			get(empirical.FromValues([]float64{1e9, 2e9, 4e9}))(t), fit.Options{Resolution: 1e-12},
		},
	} {
		if _, err := fit.Data(t.Context(), c.data, c.options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
