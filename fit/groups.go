package fit

import (
	"context"
	"iter"
	"slices"

	"github.com/monge-go/monge/empirical"
	"github.com/monge-go/monge/internal/parallel"
)

// groupsAtATime are fitted before any is handed on, so that results do not pile up.
const groupsAtATime = 1024

// A Group is one of several samples that get the same fit.
type Group struct {
	// Key is the caller's name for it, such as its value in each grouping column.
	Key  []string
	Data *empirical.Data
	// Result or Err is set by [Groups]. A group that comes with an error is passed through.
	Result *Result
	Err    error
}

// Groups fits each group on its own, on all cores, and yields them in their order. One that has no fit
// gets the error, and does not stop the rest. Options.Progress is not called. The sequence ends early
// if ctx does, so check that afterwards.
func Groups(ctx context.Context, groups []Group, options Options) iter.Seq[Group] {
	options.Progress = nil
	fit := func(g Group) Group {
		if g.Err == nil {
			g.Result, g.Err = Data(ctx, g.Data, options)
		}
		return g
	}
	return func(yield func(Group) bool) {
		for batch := range slices.Chunk(groups, groupsAtATime) {
			for _, g := range parallel.Map(batch, fit) {
				if ctx.Err() != nil || !yield(g) {
					return
				}
			}
		}
	}
}
