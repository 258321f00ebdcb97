package exist

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/monge-go/monge/internal/hypercube"
)

// sliceVariables is enough to keep many cores busy.
const sliceVariables = 22

// function is Σ coefficients[j]·A_terms[j](x).
type function struct {
	terms        []uint32
	coefficients []float64
}

// function takes a coefficient for each term of the table, and leaves out those that are rounding error.
func (t table) function(coefficients []float64) (f function) {
	for j, c := range coefficients {
		if math.Abs(c) > roundoff/1024 {
			f.terms, f.coefficients = append(f.terms, t.terms[j]), append(f.coefficients, c)
		}
	}
	return f
}

func (f function) at(x uint32) (sum float64) {
	for j, s := range f.terms {
		sum += f.coefficients[j] * hypercube.Parity(s, x)
	}
	return sum
}

// byWeight lists the variables on which f depends, the heaviest first.
func (f function) byWeight() []int {
	var weight [hypercube.MaxVariables]float64
	for j, s := range f.terms {
		for i := range members(s) {
			weight[i] += f.coefficients[j] * f.coefficients[j]
		}
	}
	heavierFirst := func(i, j int) int { return cmp.Compare(weight[j], weight[i]) }
	return slices.SortedStableFunc(members(union(f.terms)), heavierFirst)
}

// negative returns a state where f is negative, if there is one. It tries every state
// of the variables on which f depends, a slice at a time so that it can stop early.
func (f function) negative(ctx context.Context) (state uint32, found bool, err error) {
	variables := slices.Collect(members(union(f.terms)))
	free := variables[:min(len(variables), sliceVariables)]
	fixed := union(f.terms) &^ maskOf(free)
	slice := function{make([]uint32, len(f.terms)), make([]float64, len(f.terms))}
	for j, s := range f.terms {
		for k, i := range free {
			slice.terms[j] |= s >> i & 1 << k
		}
	}
	for state := range subsets(fixed) {
		for j, s := range f.terms {
			slice.coefficients[j] = f.coefficients[j] * hypercube.Parity(s, state)
		}
		x, least, err := slice.minimum(ctx, len(free))
		if err != nil {
			return 0, false, err
		}
		if least < -roundoff {
			for k, i := range free {
				state |= x >> k & 1 << i
			}
			return state, true, nil
		}
	}
	return 0, false, nil
}

func (f function) minimum(ctx context.Context, variables int) (state uint32, value float64, err error) {
	size := uint32(hypercube.BlockSize(variables))
	states, values := make([]uint32, 1<<variables/size), make([]float64, 1<<variables/size)
	err = hypercube.Walk(ctx, variables, f.terms, f.coefficients, func(first uint32, block []float64) {
		j := floats.MinIdx(block)
		states[first/size], values[first/size] = first+uint32(j), block[j]
	})
	best := floats.MinIdx(values)
	return states[best], values[best], err
}
