package fit_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/monge-go/monge/empirical"
	"github.com/monge-go/monge/fit"
	"github.com/monge-go/monge/internal/testkit"
)

type referenceFit struct {
	File, Column, Family, Outcome string
	Components                    int
	LogLik, KS, CvM, AD, W2       float64
	StdErr                        map[string]float64
	W2AtMLE                       float64 `json:"w2_at_mle"`
}

func (r referenceFit) String() string {
	return fmt.Sprintf("%s/%s/%d-%s", r.File, r.Column, r.Components, r.Family)
}

func checkOptimum(t *testing.T, data *empirical.Data, row referenceFit) *fit.Result {
	got := fittedData(t, data, named(t, row.Family, row.Components))
	if !(got.LogLik >= row.LogLik-1e-6) || got.Status != fit.Converged {
		t.Errorf("%v is %s with log-likelihood %.9f, want %.9f", got.Model, got.Status, got.LogLik, row.LogLik)
	}
	testkit.Near(t, "reported log-likelihood", got.LogLik, dataLogLik(got.Model, data), 1e-11)
	for _, p := range got.Parameters {
		if p.Uncertainty == nil {
			t.Fatalf("%s has no standard error: %v", p.Name, got.Warnings)
		}
		if row.StdErr != nil {
			testkit.Near(t, "standard error of "+p.Name, p.Uncertainty.StdErr, row.StdErr[p.Name], 1e-3)
		}
	}
	return got
}

func TestLikelihoodFitsOfSciPyAndR(t *testing.T) {
	for _, row := range readJSON[referenceFit](t, testkit.Path("reference", "likelihood-fits.json")) {
		t.Run(row.String(), func(t *testing.T) {
			got := checkOptimum(t, readData(t, testkit.Path("data", row.File), row.Column), row)
			if row.KS > 0 {
				testkit.Near(t, "KS", got.Statistics[0].Value, row.KS, 1e-5)
				testkit.Near(t, "CvM", got.Statistics[1].Value, row.CvM, 1e-5)
				testkit.Near(t, "AD", got.Statistics[2].Value, row.AD, 1e-5)
			}
		})
	}
}

func TestW2FitsOfSciPy(t *testing.T) {
	for _, row := range readJSON[referenceFit](t, testkit.Path("reference", "w2-fits.json")) {
		t.Run(row.String(), func(t *testing.T) {
			values := readColumn(t, testkit.Path("data", row.File), row.Column)
			options := named(t, row.Family, row.Components)
			got := fitted(t, values, withW2(options))
			testkit.Near(t, "W2", got.W2, row.W2, 1e-7)
			testkit.Near(t, "W2 at the likelihood fit", fitted(t, values, options).W2, row.W2AtMLE, 1e-6)
			testkit.Near(t, "reported log-likelihood", got.LogLik, logLik(got.Model, values), 1e-11)
			if got.Status != fit.Converged || got.Method != fit.Wasserstein {
				t.Errorf("status %s by method %s", got.Status, got.Method)
			}
		})
	}
}

func TestHardCases(t *testing.T) {
	words := map[string][]string{
		"weibull_zeros.csv": {"3 values are exactly 0", "leave those values out"},
		"constant.csv":      {"every value is", "check the column"},
		"gpd_no_mle.csv":    {"boundary", "no maximum-likelihood estimate exists"},
		"t_light_tails.csv": {"boundary", "the normal is the limit"},
		"gmm_ties.csv":      {"10 rows share the value 60"},
	}
	for _, row := range readJSON[referenceFit](t, testkit.Path("cases", "expected.json")) {
		t.Run(row.File, func(t *testing.T) {
			data := readData(t, testkit.Path("cases", row.File), "")
			if row.Outcome == "fit" {
				checkOptimum(t, data, row)
				return
			}
			got, err := fit.Data(t.Context(), data, named(t, row.Family, row.Components))
			if (err != nil) != (row.Outcome == "refuse") {
				t.Fatalf("want the outcome %q, got the error %v", row.Outcome, err)
			}
			said := fmt.Sprint(err)
			if err == nil {
				said = fmt.Sprint(got.Model, got.Status, got.Warnings)
				if got.Status == fit.Boundary && got.Parameters[0].Uncertainty != nil {
					t.Error("a fit on a boundary has a standard error")
				}
			}
			for _, want := range words[row.File] {
				if !strings.Contains(said, want) {
					t.Errorf("%q does not say %q", said, want)
				}
			}
		})
	}
}

func TestMarronWandDensities(t *testing.T) {
	type density struct {
		Name              string
		Weight, Mu, Sigma []float64
	}
	for i, d := range readJSON[density](t, testkit.Path("reference", "marron-wand.json")) {
		t.Run(d.Name, func(t *testing.T) {
			t.Parallel()
			var terms []string
			for k, w := range d.Weight {
				terms = append(terms, fmt.Sprintf("%v*normal(%v,%v)", w, d.Mu[k], d.Sigma[k]))
			}
			checkBeatsTruth(t, strings.Join(terms, "+"), 100_000, uint64(i))
		})
	}
}
