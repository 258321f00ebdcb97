package fit_test

import (
	"encoding/json"
	"math"
	"testing"

	"github.com/monge-go/monge/dist"
	"github.com/monge-go/monge/empirical"
	"github.com/monge-go/monge/fit"
	"github.com/monge-go/monge/internal/testkit"
)

func asked(t testing.TB, formula string, questions fit.Options) *fit.Result {
	bare := fit.Result{Candidate: fit.Candidate{Model: get(dist.Parse(formula))(t)}}
	return get(bare.Ask(t.Context(), questions))(t)
}

func TestMeansHaveTheirClosedForms(t *testing.T) {
	for formula, want := range map[string]float64{
		"normal(3,2)": 3, "lognormal(1,2.5)": math.Exp(1 + 2.5*2.5/2), "exponential(4e-9)": 2.5e8, "gamma(0.1,2)": 0.05,
		"weibull(0.3,2)": 2 * math.Gamma(1+1/0.3), "loglogistic(1.2,3)": 3 * math.Pi / 1.2 / math.Sin(math.Pi/1.2),
		"laplace(1,2)": 1, "gumbel(1,2)": 1 + 2*0.5772156649, "gev(1,2,0.7)": 1 + 2*(math.Gamma(0.3)-1)/0.7,
		"gpd(2,0.97)": 2 / 0.03, "gpd(2,-0.7)": 2 / 1.7, "student_t(1,2,1.5)": 1, "beta(0.3,0.4)": 3. / 7,
		"poisson(3.1)": 3.1, "0.3*normal(-4,1)+0.7*gamma(9,2)": 1.95,
	} {
		testkit.Near(t, formula, asked(t, formula, fit.Options{Mean: true}).Answers[0].Value, want, 1e-5)
	}
	for _, formula := range []string{"gpd(1,1)", "gev(0,1,1.4)", "student_t(0,1,1)",
		"0.99*normal(0,1)+0.01*loglogistic(0.9,1)"} {
		got := asked(t, formula, fit.Options{Mean: true, TailMeans: []float64{0.9}})
		if got.Answers[0].Value != inf || got.Answers[1].Value != inf || !hasCode(got, "infinite_mean") {
			t.Errorf("%s: %v", formula, got.Answers)
		}
	}
}

func TestTailMeansAndHazardsHaveTheirClosedForms(t *testing.T) {
	normal := get(dist.Parse("normal(0,1)"))(t)
	for _, p := range []float64{0.01, 0.5, 0.9999} {
		z, questions := get(normal.Quantile(p))(t), fit.Options{TailMeans: []float64{p}}
		testkit.Near(t, "a normal's", asked(t, "normal(5,2)", questions).Answers[0].Value, 5+2*normal.PDF(z)/(1-p),
			1e-6)
		quantile := 2 * (math.Pow(1-p, -0.4) - 1) / 0.4
		testkit.Near(t, "a Pareto's", asked(t, "gpd(2,0.4)", questions).Answers[0].Value, (quantile+2)/0.6, 1e-6)
	}
	// Beyond the median of a mixture whose first half lies far below lies all of the second.
	got := asked(t, "0.5*normal(0,1)+0.5*gamma(400,2)", fit.Options{TailMeans: []float64{0.5}})
	testkit.Near(t, "a mixture's", got.Answers[0].Value, 200, 1e-6)
	far := asked(t, "weibull(3,2)", fit.Options{Hazard: []float64{100}})
	testkit.Near(t, "a hazard where the survival underflows", far.Answers[0].Value, 1.5*50*50, 1e-9)
}

// The profile of a normal's mean is n·log(1 + t²/n).
func TestLevelsAndBounds(t *testing.T) {
	values, options := draw(t, "normal(10,2)", 40, 1), named(t, "normal", 1)
	options.Mean, options.Level = true, 0.8
	both := fitted(t, values, options)
	mean, half := both.Answers[0], both.Parameters[1].Value*math.Sqrt(math.Expm1(1.2815516*1.2815516/40))
	testkit.Near(t, "80% interval", mean.Uncertainty.High-mean.Value, half, 1e-3)
	options.Level, options.Bound = 0.9, fit.Lower
	one := fitted(t, values, options)
	testkit.Near(t, "90% bound", mean.Value-one.Answers[0].Uncertainty.Low, half, 1e-3)
	if one.Answers[0].Uncertainty.High != inf || one.Parameters[0].Uncertainty.High != inf {
		t.Error(one.Answers[0].Uncertainty, one.Parameters[0].Uncertainty)
	}
}

func TestAMeanThatMayBeInfiniteHasNoUpperEnd(t *testing.T) {
	options := named(t, "gpd", 1)
	options.Mean = true
	values := make([]float64, 60) // the quantiles of gpd(1, 0.8)
	for i := range values {
		values[i] = (math.Pow((float64(i)+0.5)/60, -0.8) - 1) / 0.8
	}
	got := fitted(t, values, options)
	if xi, mean := got.Parameters[1], got.Answers[0]; !(xi.Value < 1 && xi.Uncertainty.High > 1.1) ||
		mean.Uncertainty.High != inf {
		t.Errorf("xi is %g with %v, and the mean %g with %v", xi.Value, xi.Uncertainty, mean.Value, mean.Uncertainty)
	}
}

func TestASavedFitAnswersAsTheFitWould(t *testing.T) {
	values := func(formula string, n int) *empirical.Data {
		return get(empirical.FromValues(draw(t, formula, n, 1)))(t)
	}
	truncated, over := named(t, "gamma", 1), fit.Options{Threshold: new(2.0), Years: 30}
	truncated.Truncate = &dist.Interval{Low: 0.01, High: 40}
	for name, c := range map[string]struct {
		data    *empirical.Data
		options fit.Options
	}{
		"few maxima": {readData(t, "../examples/portpirie.csv", "sea_level"), named(t, "gev", 1)},
		"many":       {values("0.3*lognormal(0,0.3)+0.7*lognormal(1.2,0.4)", 50_000), named(t, "lognormal", 2)},
		"searched":   {values("lognormal(1,0.5)", 300), fit.Options{}},
		"fixed":      {values("gamma(4,1)", 300), fixing(named(t, "gamma", 1), map[string]float64{"shape": 4})},
		"truncated":  {values("gamma(4,1)", 300), truncated},
		"threshold":  {values("gamma(2,1)", 3000), over},
		"late": {get(empirical.FromRecords(enteringLate(t, "weibull(2.5,4)", 2000, 1)))(t),
			named(t, "weibull", 1)},
		"histogram": {histogram(t, []float64{0, 1, 2, 4, 8, 16, inf}, 100, 300, 400, 150, 48, 2),
			named(t, "lognormal", 1)},
	} {
		text := get(json.Marshal(fittedData(t, c.data, c.options)))(t)
		questions := c.options
		questions.Quantiles, questions.ReturnPeriods, questions.Level = []float64{0.9}, []float64{100}, 0.9
		questions.Survival, questions.Hazard, questions.TailMeans = []float64{4.4}, []float64{4}, []float64{0.95}
		got, want := get(get(fit.Load(text))(t).Ask(t.Context(), questions))(t), fittedData(t, c.data, questions)
		same := func(what string, value, wanted float64, u, wantedU *fit.Uncertainty) {
			room := 0.04 * (wantedU.High - wantedU.Low)
			if testkit.Near(t, name+" "+what, value, wanted, 1e-9); u == nil ||
				!testkit.Within(u.Low, wantedU.Low, room) || !testkit.Within(u.High, wantedU.High, room) {
				t.Errorf("%s: %s has %v, want %v", name, what, u, wantedU)
			}
		}
		for i, q := range want.Quantiles {
			same(q.Name(), got.Quantiles[i].Value, q.Value, got.Quantiles[i].Uncertainty, q.Uncertainty)
		}
		for i, a := range want.Answers {
			same(a.Name(), got.Answers[i].Value, a.Value, got.Answers[i].Uncertainty, a.Uncertainty)
		}
		if len(text) > 16_000 {
			t.Errorf("%s: the saved fit has %d bytes", name, len(text))
		}
	}
}

func TestASavedSearchStillAgreesWithItsBuckets(t *testing.T) {
	data := readData(t, testkit.Path("cases", "latency_rare_stalls.csv"), "")
	text := get(json.Marshal(fittedData(t, data, fit.Options{})))(t)
	got := get(get(fit.Load(text))(t).Ask(t.Context(), fit.Options{Quantiles: []float64{0.9999}, Mean: true}))(t)
	if q, mean := got.Quantiles[0], got.Answers[0]; q.Value != inf || q.Uncertainty.Low != 10 || mean.Value != inf ||
		!mean.FromData {
		t.Errorf("p99.99 is %g with %v, and the mean is %+v", q.Value, q.Uncertainty, mean)
	}
}

func TestAShareNeverContradictsTheBuckets(t *testing.T) {
	data := histogram(t, []float64{0, 0.1, 0.25, 0.5, inf}, 0, 15072, 4928, 0)
	got := fittedData(t, data, fit.Options{Survival: []float64{0.25, 0.5}}).Answers
	testkit.Near(t, "the share above 0.25", got[0].Value, 0.2464, 1e-12)
	testkit.Near(t, "the most above 0.5", got[1].Uncertainty.High, 1-math.Pow(0.025, 1./20000), 1e-6)
}

func TestScores(t *testing.T) {
	values := draw(t, "0.5*normal(0,1)+0.5*normal(6,1)", 400, 1)
	got := fitted(t, values, named(t, "normal", 2))
	score, sum := got.Scorer(), 0.0
	for _, x := range values {
		s, _ := score(x)
		sum += s.LogPDF
	}
	testkit.Near(t, "log-likelihood", sum, got.LogLik, 1e-10)
	c := got.Model.Components()[1]
	s, ok := score(3.5)
	testkit.Near(t, "membership", s.Membership, c.Weight*get(c.Family.New(c.Params...))(t).PDF(3.5)/got.Model.PDF(3.5),
		1e-10)
	if _, scored := score(math.NaN()); !ok || scored || s.Component != 1 || s.Percentile != got.Model.CDF(3.5) {
		t.Errorf("got %+v", s)
	}
}

// Means in closed form agree with the mean of many quantiles.
func TestTailMeansInClosedForm(t *testing.T) {
	for _, formula := range []string{"gamma(0.7,3)", "beta(2,0.8)", "student_t(3,2,9)"} {
		model, got := get(dist.Parse(formula))(t), asked(t, formula, fit.Options{Mean: true, TailMeans: []float64{0.8}})
		for i, from := range []float64{0, 0.8} {
			const n = 20_000
			sum := 0.0
			for k := range n {
				sum += get(model.Quantile(from + (1-from)*(float64(k)+0.5)/n))(t)
			}
			testkit.Near(t, formula, got.Answers[i].Value, sum/n, 1e-4)
		}
	}
}
