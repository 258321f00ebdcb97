package hypercube

import (
	"math"
	"slices"
)

// restrictions follow a list of terms as the variables are fixed one by one, from the highest
// down to those of a block. Entry k is the restriction to k free variables. Terms merge on the
// way down, so the many small subcubes each cost little.
type restrictions []restriction

type restriction struct {
	terms []uint32 // without the fixed variables
	below []int32  // where each term is once one more variable is fixed
}

func newRestrictions(variables int, terms []uint32) restrictions {
	rs := make(restrictions, variables+1)
	rs[variables].terms = terms
	for k := variables; k > blockVariables; k-- {
		rs[k-1].terms, rs[k].below = merge(rs[k].terms, 1<<(k-1))
	}
	return rs
}

// merge lists in order the distinct terms that are left without the highest variable, and where each term went.
func merge(terms []uint32, highest uint32) (merged []uint32, places []int32) {
	keys := make([]uint64, len(terms)) // what is left of each term, and then its index
	for i, term := range terms {
		keys[i] = uint64(term&^highest)<<32 | uint64(i)
	}
	slices.Sort(keys)
	merged, places = make([]uint32, 0, len(terms)), make([]int32, len(terms))
	for k, key := range keys {
		if k == 0 || key>>32 != keys[k-1]>>32 {
			merged = append(merged, uint32(key>>32))
		}
		places[uint32(key)] = int32(len(merged) - 1)
	}
	return merged, places
}

// vectors makes a vector for each restriction up to the one with this many free variables.
func (rs restrictions) vectors(free int) [][]float64 {
	v := make([][]float64, free+1)
	for k := range v {
		v[k] = make([]float64, len(rs[k].terms))
	}
	return v
}

// halves makes room for the sums on both halves of each subcube with up to this many free variables.
func (rs restrictions) halves(free int) [2][][]float64 {
	return [2][][]float64{rs.vectors(free - 1), rs.vectors(free - 1)}
}

// fix stores the coefficients that are left when the highest of the free variables takes its value in state.
func (rs restrictions) fix(dst, coefficients []float64, free int, state uint32) {
	clear(dst)
	r, highest := rs[free], uint(free-1)&31
	sign := [2]float64{1, Parity(1<<highest, state)}
	for i, term := range r.terms {
		dst[r.below[i]] += sign[term>>highest&1] * coefficients[i]
	}
}

// scaledSums are Σ_x exp(Σ θ_T·A_T(x) − logScale)·A_S(x) over a subcube, for the terms S of a restriction.
type scaledSums struct {
	sums     []float64
	logScale float64
}

// join stores in dst the sums of a subcube, from those of the halves in which the highest
// of the free variables is 0 and 1. It keeps the larger scale.
func (rs restrictions) join(dst []float64, zero, one scaledSums, free int) scaledSums {
	r, highest := rs[free], uint(free-1)&31
	logScale := max(zero.logScale, one.logScale)
	weight0, weight1 := math.Exp(zero.logScale-logScale), math.Exp(one.logScale-logScale)
	signed := [2]float64{weight1, -weight1}
	below, sums0, sums1 := r.below[:len(dst)], zero.sums, one.sums[:len(zero.sums)]
	for i, term := range r.terms[:len(dst)] {
		dst[i] = weight0*sums0[below[i]] + signed[term>>highest&1]*sums1[below[i]]
	}
	return scaledSums{dst, logScale}
}
