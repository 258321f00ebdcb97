package optim_test

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/monge-go/monge/internal/testkit"
	"github.com/monge-go/monge/optim"
)

type vec = []float64

var (
	inf, nan = math.Inf(1), math.NaN()
	coupled  = optim.Dense{{2, 1}, {1, 2}}
	valley   = optim.Problem{Objective: rosenbrock}
)

func minimize(t *testing.T, p optim.Problem, start vec, s optim.Settings) optim.Result {
	t.Helper()
	r, err := optim.Minimize(t.Context(), p, start, s)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestEveryStepperSolvesEveryProblem(t *testing.T) {
	bowl := quadratic(coupled, 1, 1)
	for _, p := range []struct {
		name         string
		objective    optim.Objective
		metric       optim.Metric
		lower, upper vec
		start, want  vec
	}{
		{"Rosenbrock", rosenbrock, gaussNewton, nil, nil, vec{-1.2, 1}, vec{1, 1}},
		{"Rosenbrock in a box", rosenbrock, gaussNewton, vec{-2, -2}, vec{0.5, 2}, vec{-1.2, 1}, vec{0.5, 0.25}},
		{"bound met", bowl, constant(coupled), vec{2, -inf}, nil, vec{5, 5}, vec{2, 0.5}},
		{"bound left", bowl, constant(coupled), vec{0, 0}, nil, vec{0, 9}, vec{1, 1}},
		{"corner", bowl, constant(coupled), nil, vec{0, -1}, vec{-5, -3}, vec{0, -1}},
		{"start outside the box", bowl, constant(coupled), vec{2, -9}, vec{3, 9}, vec{-50, 50}, vec{2, 0.5}},
		{"fixed coordinate", bowl, constant(coupled), vec{-inf, 3}, vec{inf, 3}, vec{5, 3}, vec{0, 3}},
		{"domain", barrier, constant(optim.Diagonal{1e-3}), nil, nil, vec{20}, vec{1}},
		{"unseen coordinate", quadratic(optim.Diagonal{1, 0}, 1, 1), constant(optim.Diagonal{1, 0}),
			nil, nil, vec{5, 7}, vec{1, 7}},
	} {
		for name, stepper := range map[string]optim.Stepper{
			"gradient": nil,
			"L-BFGS":   optim.Natural{Memory: 5},
			"natural":  optim.Natural{Metric: p.metric},
			"damped":   optim.Natural{Metric: p.metric, Damping: 100, Memory: 3},
			"reach":    optim.Natural{Metric: p.metric, Reach: func(dst, _ vec) { copy(dst, vec{1, 1}) }},
		} {
			t.Run(p.name+"/"+name, func(t *testing.T) {
				inBox := func(grad, x vec) float64 {
					for j, v := range x {
						if p.lower != nil && v < p.lower[j] || p.upper != nil && v > p.upper[j] {
							t.Fatalf("evaluated at %v, outside the box", x)
						}
					}
					return p.objective(grad, x)
				}
				problem := optim.Problem{Objective: inBox, Lower: p.lower, Upper: p.upper}
				r := minimize(t, problem, p.start, optim.Settings{Stepper: stepper, MaxIterations: 100_000})
				if !r.Converged || !floats.EqualApprox(r.X, p.want, 1e-5) {
					t.Errorf("got %+v, want %v", r, p.want)
				}
			})
		}
	}
}

func TestOneNaturalStepSolvesAQuadratic(t *testing.T) {
	for _, g := range []optim.Tensor{coupled, optim.Diagonal{1e-8, 1e8}, optim.Dense{{1e-8, 0.9}, {0.9, 1e8}}} {
		r := minimize(t, optim.Problem{Objective: quadratic(g, 3, -2e-4)}, vec{0, 0}, natural(g))
		if r.Iterations != 1 || r.Evaluations != 2 || !r.Converged || !floats.EqualApprox(r.X, vec{3, -2e-4}, 1e-6) {
			t.Errorf("%v: %+v", g, r)
		}
	}
}

func TestReachLimitsAStep(t *testing.T) {
	stepper := optim.Natural{Metric: constant(optim.Diagonal{1e-20}), Reach: func(dst, _ vec) { dst[0] = 0.5 }}
	r := minimize(t, optim.Problem{Objective: barrier}, vec{2}, optim.Settings{Stepper: stepper, MaxIterations: 1})
	if !testkit.Within(r.X[0], 1.5, 1e-12) {
		t.Errorf("stepped from 2 to %g, want 1.5", r.X[0])
	}
}

func TestLeavingTheDomainShortensTheStep(t *testing.T) {
	for _, outside := range [][2]float64{{nan, 0}, {inf, 0}, {-inf, 0}, {-99, nan}} {
		f := func(grad, x vec) float64 {
			if grad[0] = outside[1]; x[0] <= 0 {
				return outside[0]
			}
			return barrier(grad, x)
		}
		settings := natural(optim.Diagonal{0.01}) // a full step goes from 5 to −75
		settings.MaxIterations = 1
		if r := minimize(t, optim.Problem{Objective: f}, vec{5}, settings); !(r.X[0] > 0 && r.X[0] < 5) {
			t.Errorf("with value and gradient %v outside, stepped to %g", outside, r.X[0])
		}
	}
}

func TestStopReasons(t *testing.T) {
	uphill := func(grad, x vec) float64 { return -quadratic(optim.Diagonal{-1, -1}, 0, 0)(grad, x) }
	lifted := func(grad, x vec) float64 { return 1e9 + quadratic(coupled, 1, 0)(grad, x) }
	for _, c := range []struct {
		name       string
		objective  optim.Objective
		settings   optim.Settings
		reason     optim.Reason
		converged  bool
		iterations int // −1 for any
	}{
		{"at the optimum", quadratic(coupled, -1.2, 1), optim.Settings{}, optim.Stationary, true, 0},
		{"loose tolerance", rosenbrock, optim.Settings{Tolerance: 1e6}, optim.Stationary, true, 0},
		{"limit", rosenbrock, optim.Settings{MaxIterations: 3}, optim.IterationLimit, false, 3},
		{"wrong gradient", uphill, optim.Settings{}, optim.NoProgress, false, 0},
		{"gain lost in rounding", lifted,
			optim.Settings{Stepper: optim.Natural{Metric: constant(optim.Diagonal{7, 9})}}, optim.NoProgress, true, -1},
		{"halted at once", rosenbrock, optim.Settings{Trace: func(optim.Iteration) bool { return false }},
			optim.Halted, false, 0},
		{"halted", rosenbrock, optim.Settings{Trace: func(it optim.Iteration) bool { return it.Number < 2 }},
			optim.Halted, false, 2},
	} {
		r := minimize(t, optim.Problem{Objective: c.objective}, vec{-1.2, 1}, c.settings)
		if r.Reason != c.reason || r.Converged != c.converged || c.iterations >= 0 && r.Iterations != c.iterations {
			t.Errorf("%s: %+v", c.name, r)
		}
	}
}

func TestDampingDoesNotPassForConvergence(t *testing.T) {
	settings := optim.Settings{Stepper: optim.Natural{Damping: 1e4}, Tolerance: 1e-3}
	r := minimize(t, optim.Problem{Objective: quadratic(optim.Diagonal{1}, 0)}, vec{1}, settings)
	if !(r.Value <= 1e-3) {
		t.Errorf("stopped early: %+v", r)
	}
}

func TestTraceAndResultDescribeTheRun(t *testing.T) {
	var rows []optim.Iteration
	calls, start, grad := 0, vec{-1.2, 1}, vec{0, 0}
	counted := optim.Problem{Objective: func(grad, x vec) float64 { calls++; return rosenbrock(grad, x) }}
	record := func(it optim.Iteration) bool {
		it.X = slices.Clone(it.X)
		rows = append(rows, it)
		return true
	}
	r := minimize(t, counted, start, optim.Settings{Stepper: optim.Natural{Memory: 4}, Trace: record})
	for i, row := range rows {
		descends := i == 0 || row.Value < rows[i-1].Value && row.Elapsed >= rows[i-1].Elapsed
		if row.Number != i || row.Value != rosenbrock(grad, row.X) || (row.Step > 0) != (i > 0) || !descends {
			t.Errorf("row %d is %+v", i, row)
		}
	}
	last := rows[len(rows)-1]
	if r.Iterations != last.Number || r.Evaluations != calls || r.Value != last.Value ||
		!slices.Equal(r.X, last.X) || !slices.Equal(r.Gradient, grad) {
		t.Errorf("%+v after %d calls and the row %+v", r, calls, last)
	}
	if !slices.Equal(start, vec{-1.2, 1}) {
		t.Errorf("the start became %v", start)
	}
}

func TestCancellationKeepsTheBestPoint(t *testing.T) {
	for at := 1; at < 30; at++ {
		ctx, cancel := context.WithCancel(t.Context())
		calls := 0
		f := func(grad, x vec) float64 {
			if calls++; calls == at {
				cancel()
			}
			return rosenbrock(grad, x)
		}
		r, err := optim.Minimize(ctx, optim.Problem{Objective: f}, vec{-1.2, 1}, optim.Settings{})
		cancel()
		if !errors.Is(err, context.Canceled) || r.Reason != optim.Interrupted || r.Converged || calls > at ||
			r.Value > 24.2 || r.Value != rosenbrock(vec{0, 0}, r.X) {
			t.Errorf("cancelled in call %d of %d: %+v, %v", at, calls, r, err)
		}
	}
}

func TestMetricErrorsAreWrapped(t *testing.T) {
	broken := errors.New("broken")
	for want, metric := range map[error]optim.Metric{
		broken:            func(vec) (optim.Tensor, error) { return nil, broken },
		optim.ErrSingular: constant(optim.Diagonal{-1, nan}),
	} {
		r, err := optim.Minimize(t.Context(), valley, vec{2, 3}, optim.Settings{Stepper: optim.Natural{Metric: metric}})
		if !errors.Is(err, want) || r.Reason != optim.Interrupted || !slices.Equal(r.X, vec{2, 3}) {
			t.Errorf("got %+v and %v, want the start and %v", r, err, want)
		}
	}
}

func TestBadInput(t *testing.T) {
	refusal := func(p optim.Problem, s optim.Settings, start ...float64) error {
		_, err := optim.Minimize(t.Context(), p, start, s)
		return err
	}
	box := func(lower, upper vec) optim.Problem {
		return optim.Problem{Objective: rosenbrock, Lower: lower, Upper: upper}
	}
	var plain optim.Settings
	for want, errs := range map[string][]error{
		"needs an objective": {refusal(optim.Problem{}, plain, 0), refusal(valley, plain)},
		"bounds for 2":       {refusal(box(vec{0}, nil), plain, 0, 0), refusal(box(nil, vec{1, 1, 1}), plain, 0, 0)},
		"empty range": {
			refusal(box(vec{0, 2}, vec{1, 1}), plain, 0, 0), refusal(box(vec{nan, 0}, nil), plain, 0, 0),
		},
		"at the start": {refusal(valley, plain, nan, 0), refusal(optim.Problem{Objective: barrier}, plain, -1)},
		"must have 2 rows": {
			refusal(valley, natural(nil), 0, 0),
			refusal(valley, natural(optim.Diagonal{1}), 0, 0),
			refusal(valley, natural(optim.Dense{{1, 0}, {1}}), 0, 0),
		},
		"must not be negative": {
			refusal(valley, optim.Settings{MaxIterations: -1}, 0, 0),
			refusal(valley, optim.Settings{Tolerance: nan}, 0, 0),
			refusal(valley, optim.Settings{Stepper: optim.Natural{Memory: -1}}, 0, 0),
			refusal(valley, optim.Settings{Stepper: optim.Natural{Damping: -1}}, 0, 0),
		},
	} {
		for i, err := range errs {
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("case %d: got %v, want an error with %q", i, err, want)
			}
		}
	}
}

func TestAwkwardMetricsAndBoundsStillReachTheOptimum(t *testing.T) {
	constant := func(g optim.Tensor) optim.Metric { return func([]float64) (optim.Tensor, error) { return g, nil } }
	bowl := func(g optim.Dense, centre ...float64) optim.Objective {
		return func(grad, x []float64) float64 {
			d := []float64{x[0] - centre[0], x[1] - centre[1]}
			g.MulVec(grad, d)
			return (grad[0]*d[0] + grad[1]*d[1]) / 2
		}
	}
	round, narrow := optim.Dense{{1, 0}, {0, 1}}, optim.Dense{{1, 0.99}, {0.99, 1}}
	for name, c := range map[string]struct {
		problem optim.Problem
		stepper optim.Natural
		want    float64 // the second coordinate
	}{
		"just inside a bound": {
			optim.Problem{Objective: bowl(narrow, -5, 6), Lower: []float64{0, math.Inf(-1)}},
			optim.Natural{Metric: constant(narrow)}, 6 - 0.99*5,
		},
		"no reach": {
			optim.Problem{Objective: bowl(round, 1, 1)}, optim.Natural{Reach: func(_, _ []float64) {}}, 1,
		},
		"blind metric": {
			optim.Problem{Objective: bowl(round, 1, 1)}, optim.Natural{Metric: constant(optim.Diagonal{1, 0})}, 1,
		},
		"huge curvature": {optim.Problem{Objective: bowl(optim.Dense{{1e14, 0}, {0, 1e14}}, 0, 0)}, optim.Natural{}, 0},
	} {
		got, err := optim.Minimize(t.Context(), c.problem, []float64{1e-15, 2}, optim.Settings{Stepper: c.stepper})
		if err != nil || !testkit.Within(got.X[1], c.want, 1e-5) {
			t.Errorf("%s: stopped at %v (%s), error %v", name, got.X, got.Reason, err)
		}
	}
	infinite := optim.Settings{Stepper: optim.Natural{Metric: constant(optim.Diagonal{1, math.Inf(1)})}}
	_, err := optim.Minimize(t.Context(), optim.Problem{Objective: bowl(round, 1, 1)}, []float64{0, 0}, infinite)
	if err == nil {
		t.Error("an infinite metric passed for convergence")
	}
}
