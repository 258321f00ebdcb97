package fit_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/monge-go/monge/dist"
	"github.com/monge-go/monge/empirical"
	"github.com/monge-go/monge/fit"
	"github.com/monge-go/monge/internal/testkit"
)

func refusedFor(err error) string {
	if refusal, ok := errors.AsType[*fit.Refusal](err); ok {
		return refusal.Option
	}
	return "no option"
}

// enteringLate follows each unit from an age of its own, if it lives that long, for a limited time.
func enteringLate(t testing.TB, formula string, n int, seed uint64) (r empirical.Records) {
	truth, rng := get(dist.Parse(formula))(t), rand.New(rand.NewPCG(seed, 9))
	span := get(truth.Quantile(0.7))(t)
	for _, life := range draw(t, formula, 10*n, seed) {
		if entry := span * rng.Float64(); life > entry && len(r.Lower) < n {
			lower, upper := life, life
			if life > entry+span {
				lower, upper = entry+span, inf
			}
			r.Lower, r.Upper, r.Entry = append(r.Lower, lower), append(r.Upper, upper), append(r.Entry, entry)
		}
	}
	return r
}

func lateLogLik(t testing.TB, m dist.Model, r empirical.Records) float64 {
	sum := dataLogLik(m, get(empirical.FromRecords(r))(t))
	for _, entry := range r.Entry {
		sum -= math.Log(m.Survival(entry))
	}
	return sum
}

// An exponential's rate is the failures over the time at risk, and its error rate/√failures.
func TestLateEntryOfAnExponential(t *testing.T) {
	for _, n := range []int{300, 40_000} {
		r, options := enteringLate(t, "exponential(1e-9)", n, 1), named(t, "exponential", 1)
		options.Quantiles = []float64{0.5}
		got := fittedData(t, get(empirical.FromRecords(r))(t), options)
		rate := got.Records.Exact / (floats.Sum(r.Lower) - floats.Sum(r.Entry))
		testkit.Near(t, "rate", got.Parameters[0].Value, rate, 1e-5)
		testkit.Near(t, "its error", got.Parameters[0].Uncertainty.StdErr, rate/math.Sqrt(got.Records.Exact), 1e-3)
		if own := got.Quantiles[0].Data; n > 1000 && !(own.Low < math.Ln2*1e9 && math.Ln2*1e9 < own.High) {
			t.Errorf("the data's median lies in %v", own)
		}
	}
	options := named(t, "exponential", 1)
	options.Bootstrap = 200
	got := fittedData(t, get(empirical.FromRecords(enteringLate(t, "exponential(1)", 300, 1)))(t), options)
	rate := got.Parameters[0]
	testkit.Near(t, "the bootstrap's error", rate.Uncertainty.StdErr, rate.Value/math.Sqrt(got.Records.Exact), 0.2)
}

func TestLateEntryInMixturesAndTheSearch(t *testing.T) {
	for _, formula := range []string{"weibull(2.5,80)", "0.4*lognormal(0,0.2)+0.6*lognormal(1.5,0.2)"} {
		truth, r := get(dist.Parse(formula))(t), enteringLate(t, formula, 1500, 1)
		got := fittedData(t, get(empirical.FromRecords(r))(t), fit.Options{})
		testkit.Near(t, "log-likelihood", got.LogLik, lateLogLik(t, got.Model, r), 1e-9)
		if !(got.LogLik > lateLogLik(t, truth, r)-1) || len(got.Model.Components()) != len(truth.Components()) {
			t.Errorf("%s: got %v", formula, got.Model)
		}
	}
}

func TestTheVerdictAllowsForLateEntry(t *testing.T) {
	counts := map[fit.Grade]int{}
	for seed := range uint64(200) {
		data := get(empirical.FromRecords(enteringLate(t, "weibull(2.5,80)", 300, seed)))(t)
		counts[fittedData(t, data, named(t, "weibull", 1)).Verdict.Grade]++
		if wrong := fittedData(t, data, named(t, "exponential", 1)).Verdict; wrong.Grade != fit.Poor {
			t.Fatal(wrong)
		}
	}
	if counts[fit.NoMisfit] < 184 {
		t.Error(counts)
	}
}

func TestACapCensorsWhatReachesIt(t *testing.T) {
	values, options := readColumn(t, testkit.Path("cases", "capped_claims.csv"), ""), named(t, "lognormal", 1)
	if got := fitted(t, values, options); got.Diagnostics[0].Option != "cap" {
		t.Errorf("with no cap given: %v", got.Diagnostics)
	}
	options.Cap = new(25000.0)
	testkit.Near(t, "log-likelihood, by survreg", fitted(t, values, options).LogLik, -5423.81586, 1e-8)
}

// The sandwich error of a weighted mean is √Σw²(x − mean)² / Σw.
func TestSurveyWeights(t *testing.T) {
	path := testkit.Path("cases", "survey_weights.csv")
	values, weights := readColumn(t, path, "income"), readColumn(t, path, "weight")
	data, options := get(empirical.FromWeighted(values, weights))(t), named(t, "normal", 1)
	if _, err := fit.Data(t.Context(), data, options); refusedFor(err) != "weight-kind" {
		t.Errorf("with no kind given: %v", err)
	}
	mean, total, squares := stat.Mean(values, weights), floats.Sum(weights), 0.0
	for i, x := range values {
		term := weights[i] * (x - mean)
		squares += term * term
	}
	options.WeightKind, options.Mean = fit.Survey, true
	got := fittedData(t, data, options)
	testkit.Near(t, "error", got.Parameters[0].Uncertainty.StdErr, math.Sqrt(squares)/total, 1e-3)
	testkit.Near(t, "effective size", got.EffectiveN, total*total/floats.Dot(weights, weights), 1e-9)
	testkit.Near(t, "log-likelihood", got.LogLik, dataLogLik(got.Model, data), 1e-10)
	u := got.Answers[0].Uncertainty
	testkit.Near(t, "the mean's interval", u.High-u.Low, 3.92*math.Sqrt(squares)/total, 0.01)
	options.Bootstrap = 300
	testkit.Near(t, "by bootstrap", fittedData(t, data, options).Parameters[0].Uncertainty.StdErr,
		math.Sqrt(squares)/total, 0.15)

	floats.Scale(1/333.3, weights)
	search := fittedData(t, get(empirical.FromWeighted(values, weights))(t), fit.Options{})
	if len(search.Model.Components()) != 1 || !hasCode(search, "survey_weights") {
		t.Errorf("fractions give %v: %v", search.Model, search.Warnings)
	}
}

func series(correlation float64, n int, seed uint64) []float64 {
	rng, values := rand.New(rand.NewPCG(seed, 3)), make([]float64, n)
	x := rng.NormFloat64()
	for i := range values {
		x = correlation*x + math.Sqrt(1-correlation*correlation)*rng.NormFloat64()
		values[i] = x
	}
	return values
}

func TestIntervalsAllowForSerialCorrelation(t *testing.T) {
	options, covered := named(t, "normal", 1), 0
	options.Quantiles = []float64{0.5}
	for seed := range uint64(200) {
		got := fitted(t, series(0.8, 2000, seed), options)
		if u := got.Quantiles[0].Uncertainty; u.Low < 0 && 0 < u.High && hasCode(got, "serial_correlation") {
			covered++
		}
	}
	if covered < 180 || covered == 200 {
		t.Errorf("%d of 200 intervals hold the median", covered)
	}
	// The variance of such a series's mean is (1 + 0.8)/(1 − 0.8) times the usual.
	options.Bootstrap = 200
	testkit.Near(t, "by bootstrap", fitted(t, series(0.8, 2000, 1), options).Parameters[0].Uncertainty.StdErr,
		3/math.Sqrt(2000), 0.3)
}

func TestOrderThatIsNoCorrelation(t *testing.T) {
	values := series(0, 3000, 1)
	pasted, inParts := slices.Clone(values), slices.Clone(values)
	floats.AddConst(5, pasted[1000:])
	floats.AddConst(5, pasted[2000:])
	for part := range slices.Chunk(inParts, 100) {
		slices.Sort(part)
	}
	for name, values := range map[string][]float64{
		"independent": values, "sorted": slices.Sorted(slices.Values(values)), "pasted": pasted,
		"sorted in parts": inParts,
	} {
		if get(empirical.FromValues(values))(t).Serial() {
			t.Errorf("%s values are taken for a series", name)
		}
	}
	options := named(t, "normal", 1)
	options.Independent = true
	if got := fitted(t, series(0.8, 2000, 1), options); got.EffectiveN != 0 {
		t.Error(got.Warnings)
	}
}

func TestRivalsHideNoMassBelowZero(t *testing.T) {
	losses := slices.DeleteFunc(draw(t, "lognormal(8.5,1.3)", 800, 1), func(x float64) bool { return x < 500 })
	options := fit.Options{Truncate: &dist.Interval{Low: 500, High: inf}, Components: 1, Quantiles: []float64{0.99}}
	truth := math.Exp(8.5 + 1.3*2.326)
	if u := fitted(t, losses, options).Quantiles[0].Uncertainty; !(u.Low > truth/2 && u.Low < truth && u.High > truth) {
		t.Errorf("p99 is %g, and has %v", truth, u)
	}
}
