package interact

import (
	"cmp"
	"math"

	"github.com/monge-go/monge/internal/exist"
	"github.com/monge-go/monge/optim"
)

// A gain is the log-likelihood per observation that a Newton step would add.
const (
	soughtGain   = 1e-14
	acceptedGain = 1e-10 // first-order methods stall in rounding before the gain that is sought
)

func (j job) fitLikelihood() (*Result, error) {
	verdict, err := j.existence()
	if err != nil {
		return nil, err
	}
	asked, tolerance := j.Method, soughtGain
	if !verdict.Exists {
		// Only Newton steps approach a limit at infinity at a steady rate.
		j.Method, tolerance = Fisher, acceptedGain/10
	}
	// Parity needs no recoding and is well conditioned. Only a penalty in binary coding gives another model.
	coding := Parity
	if j.L1 > 0 && j.Coding == Binary {
		coding = Binary
	}
	l := newLikelihood(j.ctx, j.data, j.structure, coding, j.Progress)
	start, err := j.start(l, coding)
	if err != nil {
		return nil, err
	}
	run, err := j.descend(l, start, tolerance)
	if err != nil {
		return nil, err
	}
	var variances []float64
	if verdict.Exists && j.L1 == 0 && run.Gain <= acceptedGain {
		if variances, err = j.measure(l, &run); err != nil {
			return nil, err
		}
	}

	r := j.result(run.X, coding, run.Iterations)
	j.score(r, l.objective(run.Gradient, run.X))
	if !verdict.Exists {
		r.noEstimate("maximum-likelihood", membersOf(verdict.Variables), verdict.Reason)
	}
	if asked != j.Method {
		r.warn("the method %s was used in place of %s, which is too slow to approach the limit", j.Method, asked)
	}
	if run.Gain > acceptedGain {
		r.stoppedShort(run.Reason, j.remedy())
	}
	if r.Status == Converged && j.L1 == 0 {
		r.setStandardErrors(variances)
	}
	if err := j.ctx.Err(); err != nil {
		return nil, err
	}
	return r, nil
}

func (j job) existence() (exist.Verdict, error) {
	if j.L1 > 0 {
		return exist.Verdict{Exists: true}, nil
	}
	j.Progress("testing whether an estimate exists", 0)
	return exist.Decide(j.ctx, len(j.variables), j.masks(), j.data.states())
}

func membersOf(mask uint32) (variables []int) {
	for i := range maxExactVariables {
		if mask>>i&1 == 1 {
			variables = append(variables, i)
		}
	}
	return variables
}

// descend runs the method, and then measures the gain that is left in the Fisher metric,
// since each method's own measure has a different scale.
func (j job) descend(l *likelihood, start []float64, tolerance float64) (optim.Result, error) {
	problem := optim.Problem{Objective: l.objective, L1: j.penalties(j.L1)}
	stepper, err := l.stepper(j.Method)
	if err != nil {
		return optim.Result{}, err
	}
	settings := optim.Settings{
		Stepper: stepper, MaxIterations: cmp.Or(j.MaxIterations, j.defaultIterations()), Tolerance: tolerance,
	}
	if j.Method != Fisher {
		settings.Tolerance = math.SmallestNonzeroFloat64
	}
	run, err := optim.Minimize(j.ctx, problem, start, settings)
	switch {
	case j.ctx.Err() != nil:
		return run, j.ctx.Err()
	case run.X == nil || j.Method == Fisher:
		return run, err
	}
	// Another metric that failed, as the Laplacian's does where p underflows, still leaves its best point.
	measure := optim.Settings{Stepper: optim.Natural{Metric: l.fisher}, Tolerance: math.Inf(1)}
	left, err := optim.Minimize(j.ctx, problem, run.X, measure)
	run.Gain = left.Gain
	return run, err
}

// defaultIterations lets the methods that converge linearly take many steps where steps are cheap.
func (j job) defaultIterations() int {
	switch j.Method {
	case Fisher:
		return 200
	case Gradient:
		return min(max(1<<30>>len(j.variables), 1000), 100_000)
	case Wasserstein:
		return 1000
	}
	return min(max(1<<27>>len(j.variables), 200), 20_000)
}

func (j job) remedy() string {
	if j.Method != Fisher {
		return "use the method " + string(Fisher)
	}
	return "lower the order, or add an L1 penalty"
}

// score fills in the statistics that follow from −loglik/n.
func (j job) score(r *Result, loss float64) {
	free := float64(len(j.terms))
	for _, theta := range r.Model.theta[len(j.variables):] {
		if j.L1 > 0 && theta == 0 {
			free--
		}
	}
	r.LogLik = -r.N * loss
	r.G2 = 2 * r.N * max(loss-j.data.entropy(), 0)
	r.DF = math.Ldexp(1, len(j.variables)) - 1 - free
	r.AIC, r.BIC = 2*free-2*r.LogLik, free*math.Log(r.N)-2*r.LogLik
}
