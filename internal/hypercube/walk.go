package hypercube

import (
	"context"

	"github.com/monge-go/monge/internal/parallel"
)

const (
	blockVariables = 12 // a block of values stays in the fastest cache
	taskVariables  = 6  // the highest variables, whose values name a task for one core
)

// BlockSize is the number of states that [Walk] shows at a time.
func BlockSize(variables int) int { return 1 << min(variables, blockVariables) }

// Walk shows visit the values of Σ coefficients[i]·A_terms[i](x) at every state, a block at a
// time: values[j] belongs to the state first+j. The term 0 is the constant.
//
// Calls come from all cores at once, so visit should store what it finds by first/[BlockSize].
// It may overwrite values, but not keep them. The only error is that of ctx.
func Walk(
	ctx context.Context, variables int, terms []uint32, coefficients []float64,
	visit func(first uint32, values []float64),
) error {
	rs := newRestrictions(variables, terms)
	free := taskSize(variables)
	parallel.EachWith(1<<(variables-free), func() *walker { return newWalker(rs) }, func(w *walker, task int) {
		var descend func(free int, first uint32)
		descend = func(free int, first uint32) {
			if free <= blockVariables {
				Values(w.values, rs[free].terms, w.coefficients[free], 0)
				visit(first, w.values)
			} else if ctx.Err() == nil {
				for _, half := range halves(free, first) {
					w.fix(free, half)
					descend(free-1, half)
				}
			}
		}
		w.enter(coefficients, free, uint32(task)<<free)
		descend(free, uint32(task)<<free)
	})
	return ctx.Err()
}

// taskSize is the number of free variables in the subcube of one task.
func taskSize(variables int) int {
	return min(variables, max(variables-taskVariables, blockVariables+4))
}

// halves are the first states of the two halves of a subcube.
func halves(free int, first uint32) [2]uint32 { return [2]uint32{first, first | 1<<(free-1)} }

// A walker holds the coefficients of a polynomial on a chain of nested subcubes.
type walker struct {
	restrictions restrictions
	coefficients [][]float64
	values       []float64
}

func newWalker(rs restrictions) *walker {
	return &walker{rs, rs.vectors(len(rs) - 1), make([]float64, BlockSize(len(rs)-1))}
}

// enter moves from the whole cube to the subcube that starts at first.
func (w *walker) enter(coefficients []float64, free int, first uint32) {
	top := len(w.restrictions) - 1
	copy(w.coefficients[top], coefficients)
	for k := top; k > free; k-- {
		w.fix(k, first)
	}
}

func (w *walker) fix(free int, state uint32) {
	w.restrictions.fix(w.coefficients[free-1], w.coefficients[free], free, state)
}
