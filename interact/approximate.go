package interact

import "cmp"

const (
	pseudoIterations    = 1000
	separatedIterations = 50 // without an optimum, more steps only make the terms larger
	pseudoGain          = 1e-11
)

func (j job) fitPseudolikelihood() (*Result, error) {
	separated, decided, err := j.separation()
	if err != nil {
		return nil, err
	}
	limit := pseudoIterations
	if separated != nil {
		limit = separatedIterations
	}
	p := j.newPseudolikelihood()
	run, err := p.descend(cmp.Or(j.MaxIterations, limit), pseudoGain)
	if err != nil {
		return nil, err
	}

	r := j.result(p.uncentred(run.X), Spin, run.Iterations)
	r.warn("the fit is approximate: " +
		"it maximises the pseudolikelihood, and has no log-likelihood, G² or standard errors")
	switch {
	case separated != nil:
		r.noEstimate("maximum-pseudolikelihood", separated,
			"in some rows they can be predicted without error (separation)")
	case !run.Converged:
		r.stoppedShort(run.Reason, "raise the L1 penalty")
	case !decided:
		r.warn("the data are so close to separation that an estimate may not exist; add an L1 penalty")
	}
	return r, nil
}
