package fit_test

import (
	"encoding/json"
	"errors"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/monge-go/monge/dist"
	"github.com/monge-go/monge/empirical"
	"github.com/monge-go/monge/fit"
	"github.com/monge-go/monge/internal/family/owntest"
	"github.com/monge-go/monge/internal/testkit"
)

// withoutModels takes out what reflect cannot compare, and returns it as formulas.
func withoutModels(r fit.Result) (rest fit.Result, formulas string) {
	formulas, r.Model, r.Candidates = r.Model.String(), dist.Model{}, append([]fit.Candidate(nil), r.Candidates...)
	for i, c := range r.Candidates {
		formulas, r.Candidates[i].Model = formulas+" "+c.Model.String(), dist.Model{}
	}
	return r, formulas
}

func TestAResultSurvivesARoundTrip(t *testing.T) {
	asking := func(options fit.Options) fit.Options {
		options.Quantiles, options.ReturnPeriods = []float64{0.01, 0.5, 0.99}, []float64{100}
		return options
	}
	values := get(empirical.FromValues(draw(t, "0.4*gamma(9,3)+0.6*gamma(60,3)", 150, 1)))(t)
	truncated := fixing(named(t, "gamma", 2), map[string]float64{"shape1": 9})
	truncated.Truncate, truncated.Bootstrap = &dist.Interval{Low: 0.1, High: inf}, 20
	mixed := mixing(t, "normal", "gamma")
	mixed.Mixtures = append(mixed.Mixtures, mixing(t, "beta", "normal").Mixtures...)
	for name, want := range map[string]*fit.Result{
		"search":    fittedData(t, values, asking(fit.Options{})),
		"truncated": fittedData(t, values, asking(truncated)),
		"mixed":     fittedData(t, values, asking(mixed)),
		"w2":        fittedData(t, values, asking(withW2(named(t, "gpd", 1)))),
		"counts":    fitted(t, draw(t, "poisson(3)", 100, 1), asking(named(t, "poisson", 1))),
		"open ends": fittedData(t, histogram(t, []float64{-inf, 1, 2, 3, 4, inf}, 50, 200, 300, 200, 60),
			asking(fit.Options{})),
	} {
		var got fit.Result
		must(t, json.Unmarshal(get(json.Marshal(want))(t), &got))
		checkAnswers(t, want)
		a, aModels := withoutModels(got)
		if b, bModels := withoutModels(*want); !reflect.DeepEqual(a, b) || aModels != bModels {
			t.Errorf("%s: saved\n%s\nand opened\n%s", name, get(json.Marshal(want))(t), get(json.Marshal(got))(t))
		}
	}
}

func TestFitsSavedByARelease(t *testing.T) {
	for _, name := range []string{"fit-format1.json", "fit-format1-intervals.json"} {
		text := get(os.ReadFile(testkit.Path("..", "cmd", "monge", "testdata", "saved", name)))(t)
		got := get(fit.Load(text))(t)
		var saved, again map[string]any
		must(t, errors.Join(json.Unmarshal(text, &saved), json.Unmarshal(get(json.Marshal(got))(t), &again)))
		for _, field := range []string{"components", "loglik", "n", "ks", "candidates", "skipped", "warnings"} {
			if !reflect.DeepEqual(saved[field], again[field]) {
				t.Errorf("%s: %s was %v, and is %v", name, field, saved[field], again[field])
			}
		}
		if got.Verdict.Grade != fit.Untested {
			t.Error(got.Verdict)
		}
	}
}

func TestLoadingWhatIsNoFit(t *testing.T) {
	var r fit.Result
	if err := json.Unmarshal(get(json.Marshal(dist.Model{}))(t), &r); err == nil ||
		!strings.Contains(err.Error(), "without a fit") {
		t.Errorf("a bare model: %v", err)
	}
	own := owntest.Nakagami
	text := get(json.Marshal(fitted(t, draw(t, "gamma(3,1)", 50, 1), fit.Options{Families: []dist.Family{own}})))(t)
	if got := get(fit.Load(text, own))(t); fit.FamilyName(got.Model) != own.String() ||
		json.Unmarshal(text, &r) == nil {
		t.Errorf("a user's family opens as %v, or without its definition", got.Model)
	}
}

func FuzzLoad(f *testing.F) {
	f.Add(get(json.Marshal(fitted(f, draw(f, threeNormals, 100, 1), fit.Options{Quantiles: []float64{0.9}})))(f))
	f.Fuzz(func(t *testing.T, text []byte) {
		if r, err := fit.Load(text); err == nil {
			get(fit.Load(get(json.Marshal(r))(t)))(t)
		}
	})
}

// The level is that of R's evd.
func TestASavedDigestAndThresholdStayReadable(t *testing.T) {
	text := get(os.ReadFile("../cmd/monge/testdata/saved/threshold-format1.json"))(t)
	got := get(get(fit.Load(text))(t).Ask(t.Context(), fit.Options{ReturnPeriods: []float64{100}, Level: 0.9}))(t)
	level := got.Quantiles[0]
	if testkit.Near(t, "the level", level.Value, 428.696, 1e-3); got.Column != "loss" || level.Uncertainty == nil ||
		!(173 < level.Uncertainty.Low && level.Uncertainty.Low < 250) {
		t.Errorf("%q has %v at 90%%, which should lie just within 173 to 2090", got.Column, level.Uncertainty)
	}
}
