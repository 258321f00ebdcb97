// Package search finds each model's best members, and ranks them by BIC.
//
// It runs many short descents on the models' summaries, grows mixtures a component at a time, and finishes
// the leaders on the exact data. It knows of a model only what [model.Model] says.
package search

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/monge-go/monge/internal/model"
	"github.com/monge-go/monge/internal/parallel"
)

// Options are those of one search.
type Options struct {
	// Seed picks the random starts.
	Seed uint64
	// Progress, if set, is told what the search turns to next.
	Progress func(stage string)
}

// A Fit is the best member of one model and size, on the exact data.
type Fit[P any] struct {
	model.Solution[P]
	// Model is an index into those that were searched.
	Model, Size int
	// Copies counts the components that only repeat another, because more of them gain nothing.
	Copies int
	BIC    float64
}

// Run returns the fits, best first. Of equally good ones, the earlier model wins.
// A model with no sound optimum has none, and all are missing once ctx has ended.
func Run[P any](ctx context.Context, models []model.Model[P], options Options) []Fit[P] {
	if options.Progress == nil {
		options.Progress = func(string) {}
	}
	paths := make([]*path[P], len(models))
	for i, m := range models {
		paths[i] = newPath(m, options.Seed)
		paths[i].index, paths[i].ranked = i, len(models) > 1 || paths[i].choosesSize()
	}
	entries := shortlist(searchLeaders(ctx, growAll(ctx, paths, options)))
	options.Progress("finishing on the exact data")
	return finishAll(ctx, entries)
}

// An entry is a model and size that may become a candidate.
type entry[P any] struct {
	*path[P]
	size int
	bic  float64 // on the summary, if it has rivals
}

// BIC takes weights that are shares as if they averaged 1.
func BIC[P any](m model.Model[P], size int, logLik float64) float64 {
	traits := m.Traits()
	return float64(m.Parameters(size))*math.Log(traits.Count) - 2*logLik*traits.Count/traits.Weight
}

// byBIC ranks last a likelihood that is infinite either way.
func byBIC(a, b float64) int {
	finite := func(x float64) float64 {
		if x-x != 0 {
			return math.MaxFloat64
		}
		return x
	}
	return cmp.Compare(finite(a), finite(b))
}

func (p *path[P]) entry(ctx context.Context, size int) entry[P] {
	e := entry[P]{p, size, math.Inf(1)}
	if optima := p.optima[size-1]; len(optima) > 0 && p.ranked {
		e.bic = BIC(p.model, size, p.model.LogLikelihood(ctx, optima[0].Member))
	}
	return e
}

func sortEntries[P any](entries []entry[P]) []entry[P] {
	slices.SortStableFunc(entries, func(a, b entry[P]) int { return byBIC(a.bic, b.bic) })
	return entries
}

// growAll grows all paths in step: to their least size, and then for as long as each has a chance of winning.
func growAll[P any](ctx context.Context, paths []*path[P], options Options) (entries []entry[P]) {
	best := map[*path[P]]entry[P]{}
	for size := 1; len(paths) > 0; size++ {
		options.Progress(stage(size))
		for _, e := range parallel.Map(paths, func(p *path[P]) entry[P] {
			if p.grow(ctx); size == p.Least && !p.choosesSize() {
				p.searchThoroughly(ctx, size)
			}
			return p.entry(ctx, size)
		}) {
			if size < e.Least {
				continue
			}
			if entries = append(entries, e); size == e.Least || byBIC(e.bic, best[e.path].bic) < 0 {
				best[e.path] = e
			}
		}
		sortEntries(entries)
		paths = slices.DeleteFunc(paths, func(p *path[P]) bool {
			return size >= p.Least && !promising(best[p], entries[0])
		})
	}
	return entries
}

// promising reports whether the path of this, its best entry, should grow on.
func promising[P any](own, leader entry[P]) bool {
	next, patience := len(own.optima)+1, 1
	if own.bic <= leader.bic+CloseBIC {
		patience = 2
	}
	return next <= own.size+patience && next <= leader.size+2 && next <= own.Most
}

func stage(size int) string {
	if size == 1 {
		return "trying 1 component"
	}
	return fmt.Sprintf("trying %d components", size)
}

// searchLeaders searches the leading sizes thoroughly. A model of one size has had that already.
func searchLeaders[P any](ctx context.Context, entries []entry[P]) []entry[P] {
	for i, e := range entries[:min(len(entries), contenders)] {
		if e.choosesSize() && e.bic <= entries[0].bic+2*CloseBIC {
			e.searchThoroughly(ctx, e.size)
			entries[i] = e.entry(ctx, e.size)
		}
	}
	return sortEntries(entries)
}

// shortlist keeps the leading entries and each model's best, since each costs a pass over the data.
func shortlist[P any](entries []entry[P]) (kept []entry[P]) {
	for _, e := range entries {
		listed := slices.ContainsFunc(kept, func(k entry[P]) bool { return k.path == e.path })
		if (len(e.optima[e.size-1]) > 0 || !e.choosesSize()) && (!listed || len(kept) < shortlisted) {
			kept = append(kept, e)
		}
	}
	return kept
}

// finishAll returns the fits ranked by BIC, and then by size and the models' order.
func finishAll[P any](ctx context.Context, entries []entry[P]) []Fit[P] {
	fits := parallel.Map(entries, func(e entry[P]) Fit[P] {
		slack := 0.0
		if behind := e.bic - entries[0].bic; behind < math.Inf(1) {
			slack = slackShare * behind
		}
		fit, ok := e.finish(ctx, e.size, slack)
		if !ok || fit.Copies > 0 && e.choosesSize() {
			return Fit[P]{}
		}
		fit.Model, fit.Size, fit.BIC = e.index, e.size, BIC(e.model, e.size, fit.LogLik)
		return fit
	})
	fits = slices.DeleteFunc(fits, func(f Fit[P]) bool { return f.Size == 0 })
	slices.SortStableFunc(fits, func(a, b Fit[P]) int {
		return cmp.Or(byBIC(a.BIC, b.BIC), cmp.Compare(a.Size, b.Size), cmp.Compare(a.Model, b.Model))
	})
	// On tiny values the beta is the gamma but for rounding, which must not decide.
	for i, f := range fits {
		if f.BIC < fits[0].BIC+tiedBIC && f.Model < fits[0].Model {
			fits[0], fits[i] = f, fits[0]
		}
	}
	return fits
}
