package cli

import (
	"math"
	"strings"
	"testing"

	"github.com/monge-go/monge/dist"
	"github.com/monge-go/monge/fit"
)

func parse(t *testing.T, text string) dist.Model {
	t.Helper()
	model, err := dist.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return model
}

func TestPrintedFormulasAreShortAndKeepTheModel(t *testing.T) {
	for exact, want := range map[string]string{
		"1/3*normal(54.61487654,5.87123456)+2/3*normal(80,6)": "0.333333*normal(mu=54.6149,sigma=5.87123)+" +
			"0.666667*normal(mu=80,sigma=6)",
		"normal(10000000.123456789,1)":            "normal(mu=10000000.12346,sigma=1)",
		"normal(1.23456789e-9,1.23456789e-9)":     "normal(mu=1.23457e-09,sigma=1.23457e-09)",
		"lognormal(16.118095663303,1e-7)":         "lognormal(mu=16.118095663303,sigma=1e-07)",
		"gamma(123456789012345,12345678.9012345)": "gamma(shape=123456789012300,rate=12345678.90123)",
	} {
		if got := formula(readableComponents(parse(t, exact))); got != want {
			t.Errorf("%s is printed as %s, want %s", exact, got, want)
		} else {
			parse(t, got)
		}
	}
}

func TestSkippedFamiliesAreGroupedByReason(t *testing.T) {
	skip := func(formula, reason string) fit.Skip {
		return fit.Skip{Family: parse(t, formula).Components()[0].Family, Reason: reason}
	}
	got := describeSkipped([]fit.Skip{
		skip("gamma(1,1)", "zeros"), skip("beta(1,1)", "above 1"), skip("weibull(1,1)", "zeros"),
	})
	if want := "skipped gamma, weibull: zeros\nskipped beta: above 1\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestRankingOfInfiniteScoresHasNoNaN(t *testing.T) {
	uncovered := fit.Candidate{LogLik: math.Inf(-1), BIC: math.Inf(1)}
	got := ranking([]fit.Candidate{uncovered, uncovered})
	if strings.Contains(got, "NaN") || !strings.Contains(got, "+Inf") {
		t.Errorf("got\n%s", got)
	}
}
