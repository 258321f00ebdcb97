package hypercube

import (
	"context"
	"math"
	"sync"

	"github.com/monge-go/monge/internal/parallel"
)

// A Family is the exponential family p_θ(x) = exp(Σ θ_S·A_S(x))/Z of some terms, prepared
// to give some of its moments. It keeps its scratch space, so it serves one call at a time.
type Family struct {
	terms            []uint32
	exterior, wanted restrictions   // the exterior has the terms that differ from block to block
	parts            [][]float64    // the sums of each task
	halves           [2][][]float64 // the sums on the way from those to the whole cube
}

// NewFamily prepares the moments of the wanted terms, of which the first must be the constant, 0.
func NewFamily(variables int, terms, wanted []uint32) *Family {
	_, exterior := split(terms, terms)
	f := &Family{
		terms: terms, exterior: newRestrictions(variables, exterior), wanted: newRestrictions(variables, wanted),
	}
	free := taskSize(variables)
	for range 1 << (variables - free) {
		f.parts = append(f.parts, make([]float64, len(f.wanted[free].terms)))
	}
	f.halves = f.wanted.halves(variables)
	return f
}

// split parts the items, one a term, into those of the interior and those of the exterior.
func split[T any](terms []uint32, items []T) (interior, exterior []T) {
	for i, term := range terms {
		if term < 1<<blockVariables {
			interior = append(interior, items[i])
		} else {
			exterior = append(exterior, items[i])
		}
	}
	return interior, exterior
}

// Moments stores μ_S = E_θ[A_S] for each wanted term, and returns log Z. No θ overflows.
// Progress, if set, is told the fraction done; its calls never overlap.
func (f *Family) Moments(ctx context.Context, dst, theta []float64, progress func(fraction float64)) (float64, error) {
	variables := len(f.wanted) - 1
	innerTerms, _ := split(f.terms, f.terms)
	inner, outer := split(f.terms, theta)
	in := newInterior(BlockSize(variables), innerTerms, inner)
	free := taskSize(variables)
	parts := make([]scaledSums, len(f.parts))
	var reporting sync.Mutex
	done := 0
	newSummer := func() *summer {
		return &summer{newWalker(f.exterior), in, f.wanted, f.wanted.halves(free)}
	}
	parallel.EachWith(len(parts), newSummer, func(s *summer, task int) {
		s.enter(outer, free, uint32(task)<<free)
		parts[task] = s.sum(ctx, f.parts[task], free, uint32(task)<<free)
		if progress != nil {
			reporting.Lock()
			defer reporting.Unlock()
			done++
			progress(float64(done) / float64(len(parts)))
		}
	})
	if err := ctx.Err(); err != nil {
		return 0, err
	}
	whole := f.join(dst, parts, variables)
	total := whole.sums[0]
	for i, sum := range whole.sums {
		dst[i] = sum / total
	}
	return whole.logScale + math.Log(total), nil
}

// join sums the parts of a subcube in a fixed order, in dst if there are several.
func (f *Family) join(dst []float64, parts []scaledSums, free int) scaledSums {
	if len(parts) == 1 {
		return parts[0]
	}
	zero := f.join(f.halves[0][free-1], parts[:len(parts)/2], free-1)
	one := f.join(f.halves[1][free-1], parts[len(parts)/2:], free-1)
	return f.wanted.join(dst, zero, one, free)
}

// A summer is a walker with room for the sums on both halves of each of its subcubes.
type summer struct {
	*walker
	interior *interior
	wanted   restrictions
	halves   [2][][]float64
}

// sum stores in dst the sums of the subcube that the walker has entered.
func (s *summer) sum(ctx context.Context, dst []float64, free int, first uint32) scaledSums {
	if free <= blockVariables {
		values := s.values
		logScale := s.interior.weigh(values, s.restrictions[free].terms, s.coefficients[free])
		Transform(values)
		for i, term := range s.wanted[free].terms {
			dst[i] = values[term]
		}
		return scaledSums{dst, logScale}
	}
	if ctx.Err() != nil {
		return scaledSums{}
	}
	var parts [2]scaledSums
	for h, half := range halves(free, first) {
		s.fix(free, half)
		if parts[h] = s.sum(ctx, s.halves[h][free-1], free-1, half); parts[h].sums == nil {
			return scaledSums{}
		}
	}
	return s.wanted.join(dst, parts[0], parts[1], free)
}
