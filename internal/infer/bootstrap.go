package infer

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/monge-go/monge/internal/model"
	"github.com/monge-go/monge/internal/parallel"
)

const (
	refitSlack    = 1e-4 // the gain that a refit may leave
	refitsAtATime = 256  // between reports of progress
)

// A Bootstrap refits a member to many samples.
type Bootstrap[P any] struct {
	Member P
	Refits int
	// Seed and Stream pick the samples. Each has random numbers of its own, so the result does not
	// depend on the number of cores.
	Seed, Stream uint64
	// Draw returns the model bound to a new sample, or reports false.
	Draw func(*rand.Rand) (model.Model[P], bool)
	// Progress is told how many refits are done.
	Progress func(done int)
}

// Replicates have a row of measurements for each refit that had a sound optimum.
type Replicates [][]float64

// Run returns what measure says of each refit.
func (b Bootstrap[P]) Run(ctx context.Context, measure func(model.Model[P], P) []float64) Replicates {
	rows := make(Replicates, b.Refits)
	for done := 0; done < len(rows) && ctx.Err() == nil; done += refitsAtATime {
		b.Progress(done)
		parallel.Each(min(refitsAtATime, len(rows)-done), func(i int) {
			if ctx.Err() != nil {
				return
			}
			m, ok := b.Draw(rand.New(rand.NewPCG(b.Seed, b.Stream<<32+uint64(done+i))))
			if !ok {
				return
			}
			if s, ok := m.Finish(ctx, model.Solution[P]{Member: b.Member}, refitSlack); ok && !m.Degenerate(s.Member) {
				rows[done+i] = measure(m, s.Member)
			}
		})
	}
	failed := func(row []float64) bool { return row == nil || slices.ContainsFunc(row, math.IsNaN) }
	return slices.DeleteFunc(rows, failed)
}

// Interval is the percentile interval of measurement i that leaves out a share at each end.
// It reports false if its spread is not finite.
func (r Replicates) Interval(i int, miss float64) (Interval, bool) {
	values := make([]float64, len(r))
	for b, row := range r {
		values[b] = row[i]
	}
	slices.Sort(values)
	spread := stat.StdDev(values, nil)
	return Interval{spread, percentile(values, miss), percentile(values, 1-miss)}, spread-spread == 0
}

// percentile puts the k-th of n ascending values at k/(n+1), which a new value falls below that often.
func percentile(ascending []float64, p float64) float64 {
	last := float64(len(ascending) - 1)
	at := min(max(p*(last+2)-1, 0), last)
	low, high := ascending[int(at)], ascending[int(math.Ceil(at))]
	return low + (at-math.Floor(at))*(high-low)
}

// PValue is the share of measurements i that reach an observed one, which counts among them.
func (r Replicates) PValue(i int, observed float64) float64 {
	reached := 1
	for _, row := range r {
		if row[i] >= observed-refitSlack/10 {
			reached++
		}
	}
	return float64(reached) / float64(len(r)+1)
}
