package main

import (
	"context"
	"fmt"
	"math"
	"time"

	"github.com/monge-go/monge/optim"
)

const (
	closeEnough    = 1e-9 // above the least divergence
	maxEvaluations = 1 << 14
	timings        = 15
)

// A run is one descent with a fixed setting. Its lists start with the starting point.
type run struct {
	setting
	excess, evaluations []float64 // by outer step
	elapsed             time.Duration
}

func (r run) steps() int    { return len(r.excess) - 1 }
func (r run) cost() float64 { return r.evaluations[r.steps()] }
func (r run) left() float64 { return r.excess[r.steps()] }
func (r run) arrived() bool { return r.left() < closeEnough }

// descend runs until it arrives, has used its evaluations, or is worse than at the start.
func (p problem) descend(ctx context.Context, m method, s setting, budget float64) run {
	r := run{setting: s}
	// A step too large for the metric to exist ends the run unarrived, like any other divergence.
	_, _ = optim.Minimize(ctx, optim.Problem{Objective: p.objective}, p.start, optim.Settings{
		Stepper: m.stepper(s), MaxIterations: maxEvaluations, Tolerance: math.SmallestNonzeroFloat64,
		Trace: func(at optim.Iteration) bool {
			r.excess, r.evaluations = append(r.excess, at.Value-p.least), append(r.evaluations, float64(at.Evaluations))
			r.elapsed = at.Elapsed
			return !r.arrived() && r.cost() < budget && r.left() <= r.excess[0]
		},
	})
	return r
}

// tune returns the run of the grid that arrives in the fewest evaluations, and of
// those the closest. A run is cut off once it costs as much as the best so far.
func (p problem) tune(ctx context.Context, m method) (best run, err error) {
	found := false
	for budget := 4.0; budget <= maxEvaluations; budget *= 3 {
		for _, h := range m.strengths {
			for _, alpha := range m.alphas {
				r := p.descend(ctx, m, setting{alpha, h}, budget)
				if r.arrived() &&
					(!found || r.cost() < best.cost() || r.cost() == best.cost() && r.left() < best.left()) {
					best, found, budget = r, true, r.cost()
				}
			}
		}
		if found {
			return best, nil
		}
	}
	return best, fmt.Errorf("%s: no setting of the grid arrives", m.name)
}

// leastTime repeats a run, so that other work on the machine hardly counts.
func (p problem) leastTime(ctx context.Context, m method, r run) time.Duration {
	least := r.elapsed
	for range timings {
		least = min(least, p.descend(ctx, m, r.setting, r.cost()).elapsed)
	}
	return least
}
