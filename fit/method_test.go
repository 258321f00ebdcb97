package fit_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/monge-go/monge/dist"
	"github.com/monge-go/monge/fit"
	"github.com/monge-go/monge/internal/testkit"
)

const (
	paperStart  = "0.3*normal(-3,0.5)+0.7*normal(-5,0.4)"
	paperTarget = "0.6*normal(7,0.4)+0.4*normal(5,0.3)"
)

func from(t *testing.T, formula string, loss fit.Loss, method fit.Method) fit.Options {
	start := get(dist.Parse(formula))(t)
	return fit.Options{Start: &start, Loss: loss, Method: method, Trace: true}
}

func lossOf(r *fit.Result) float64 {
	if r.Loss == fit.W2 {
		return r.W2 * r.W2 / 2
	}
	return -r.LogLik
}

func TestWassersteinReachesTheOptimumFromTheFarStart(t *testing.T) {
	for seed := range uint64(12) {
		values := draw(t, paperTarget, []int{1000, 200, 20_000}[seed%3], seed)
		got := fitted(t, values, from(t, paperStart, fit.W2, ""))
		best := fitted(t, values, withW2(named(t, "normal", 2)))
		if testkit.Near(t, "W2", got.W2, best.W2, 1e-6); got.Iterations > 25 || got.Status != fit.Converged {
			t.Errorf("seed %d: %s after %d iterations", seed, got.Status, got.Iterations)
		}
	}
}

func TestEveryMethodReachesTheSameOptimum(t *testing.T) {
	for truth, start := range map[string]string{
		"0.4*normal(55e9,6e9)+0.6*normal(80e9,6e9)": "0.5*normal(50e9,8e9)+0.5*normal(85e9,8e9)",
		"gamma(4,0.05)":      "gamma(2,0.1)",
		"gev(1e7,0.2,-0.05)": "gev(1e7,0.4,0.05)",
		"weibull(2,1e-9)":    "weibull(1,3e-9)",
	} {
		for _, loss := range []fit.Loss{fit.Likelihood, fit.W2} {
			t.Run(fmt.Sprint(truth, loss), func(t *testing.T) {
				t.Parallel()
				values := draw(t, truth, 300, 1)
				want := lossOf(fitted(t, values, from(t, start, loss, "")))
				for _, method := range []fit.Method{
					fit.Gradient, fit.Diagonal, fit.Wasserstein, fit.Modified, fit.Fisher, fit.Proximal,
				} {
					if method == fit.Modified && loss != fit.W2 {
						continue
					}
					options := from(t, start, loss, method)
					for range 2 {
						got := fitted(t, values, options)
						testkit.Near(t, string(method), lossOf(got), want, 1e-6)
						if got.Status != fit.Converged || got.Method != method {
							t.Errorf("%s: %s by %s, with %q", method, got.Status, got.Method, got.Warnings)
						}
						checkTrace(t, got)
						parts := get(dist.Parse(start))(t).Components()
						options.Start = nil
						options.Families, options.Components = []dist.Family{parts[0].Family}, len(parts)
					}
				}
			})
		}
	}
}

func checkTrace(t *testing.T, r *fit.Result) {
	t.Helper()
	if len(r.Trace) != r.Iterations+1 || r.Trace[0].Size != 0 {
		t.Fatalf("%d rows for %d iterations", len(r.Trace), r.Iterations)
	}
	for i, s := range r.Trace[1:] {
		before := r.Trace[i]
		if !(s.Loss <= before.Loss+1e-4*math.Abs(before.Loss)) || s.Elapsed < before.Elapsed || !(s.Size > 0) {
			t.Errorf("%+v follows %+v", s, before)
		}
	}
	testkit.Near(t, "the last loss", r.Trace[r.Iterations].Loss, lossOf(r), 1e-7)
}

func TestAStartIsNotSearchedAround(t *testing.T) {
	values := draw(t, "0.5*normal(0,1)+0.3*normal(10,1)+0.2*normal(30,1)", 600, 2)
	got := fitted(t, values, from(t, "0.5*normal(0,1)+0.5*normal(20,10)", "", ""))
	best := fitted(t, values, named(t, "normal", 2))
	if got.Status != fit.Converged || !(got.LogLik < best.LogLik-1 || got.Model.Params()[1] < 1) {
		t.Errorf("got %v, and the search %v", got.Model, best.Model)
	}
	testkit.Near(t, "the first loss", got.Trace[0].Loss, -logLik(got.Trace[0].Model, values), 1e-12)
	if text := got.Trace[0].Model.String(); !strings.Contains(text, "mu=20") {
		t.Errorf("the run began at %s", text)
	}
}

func TestAwkwardStartsStillArrive(t *testing.T) {
	for _, c := range []struct {
		truth, start string
		loss         fit.Loss
	}{
		{"gamma(3,1e-12)", "gamma(1,1)", fit.W2},
		{"gamma(3,1e-12)", "gamma(1,1)", fit.Likelihood},
		{"gpd(1,-1.3)", "gpd(2,0.1)", fit.Likelihood},
		{"gev(0,1,-1.3)", "gev(0,2,0)", fit.Likelihood},
	} {
		values, options := draw(t, c.truth, 200, 1), from(t, c.start, c.loss, "")
		got := fitted(t, values, options)
		want := fitted(t, values, fit.Options{Families: []dist.Family{got.Model.Components()[0].Family}, Loss: c.loss})
		if testkit.Near(t, c.truth, lossOf(got), lossOf(want), 1e-6); got.Status != want.Status {
			t.Errorf("%+v: %s, and %s without a start", c, got.Status, want.Status)
		}
	}
}

func TestTheExactPreconditionerTakesOneStep(t *testing.T) {
	// In (mu, sigma) the Hessian of ½W2² is the identity, in any units.
	for _, scale := range []float64{1, 1e12} {
		options := from(t, fmt.Sprintf("normal(0,%g)", 2*scale), fit.W2, fit.Diagonal)
		options.Preconditioner = []float64{1, 1}
		got := fitted(t, draw(t, fmt.Sprintf("normal(%g,%g)", 50*scale, 2*scale), 500, 3), options)
		testkit.Near(t, "mu after a step", got.Trace[1].Model.Params()[0], got.Model.Params()[0], 1e-6)
		if got.Trace[1].Size != 1 {
			t.Errorf("the step was %g", got.Trace[1].Size)
		}
	}
}

func TestBadRunsSaySo(t *testing.T) {
	values := append(draw(t, "normal(5,1)", 200, 4), 20, 20, 20)
	limited := from(t, paperStart, fit.W2, fit.Gradient)
	limited.MaxIterations = 3
	clash := from(t, "normal(0,1)", "", "")
	clash.Components = 2
	for want, options := range map[string]fit.Options{
		"not_converged[the fit stopped short of an optimum at iteration 3": limited,

		"boundary[from this start a component": from(t, "0.9*normal(5,1)+0.1*normal(20,1)", "", ""),

		"needs the w2 loss":     from(t, "normal(0,1)", "", fit.Modified),
		"unknown method":        {Method: "newton"},
		"components at 1":       clash,
		"no density":            from(t, "gpd(1,-0.5)", "", ""),
		"tensor does not exist": from(t, "student_t(0,1,1.5)", "", fit.Wasserstein),
	} {
		got, err := fit.Values(t.Context(), values, options)
		said := fmt.Sprint(err)
		if err == nil {
			said = fmt.Sprint(got.Status, got.Warnings)
		}
		if !strings.Contains(said, want) {
			t.Errorf("%q does not say %q", said, want)
		}
	}
}
