// Package likelihood has the log-likelihood of a mixture on points and
// intervals, and the Fisher-Rao metric that guides its maximisation.
package likelihood

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/monge-go/monge/empirical"
	"github.com/monge-go/monge/internal/family"
	"github.com/monge-go/monge/internal/parallel"
)

const (
	batch = 512     // points whose densities fit the first-level cache
	task  = 1 << 15 // points a core takes at a time
	// cached is how many points keep their logarithms from one evaluation to the next.
	cached = 1 << 13
)

// Data are weighted points and intervals, prepared for mixtures of some families. They never change.
type Data struct {
	values, weights []float64
	points          family.Points // of all values, if there are few
	bins            []bin
	grid            family.Grid
	total           float64
	exact           float64 // the points' part of total
}

// A bin is an interval between two points of the grid.
type bin struct {
	lower, upper int
	weight       float64
}

// New keeps values and weights.
func New(families []*family.Family, values, weights []float64, intervals []empirical.Interval) *Data {
	d := &Data{values: values, weights: weights, exact: floats.Sum(weights)}
	d.total = d.exact
	like := family.Of(families)
	if len(values) <= cached {
		d.points.Set(values, like.Support())
	}
	edges := make([]float64, 0, 2*len(intervals))
	d.bins = make([]bin, 0, len(intervals))
	for _, v := range intervals {
		edges = append(edges, v.Lower, v.Upper)
	}
	slices.Sort(edges)
	edges = slices.Compact(edges)
	for _, v := range intervals {
		lower, _ := slices.BinarySearch(edges, v.Lower)
		upper, _ := slices.BinarySearch(edges, v.Upper)
		d.bins = append(d.bins, bin{lower, upper, v.Weight})
		d.total += v.Weight
	}
	d.grid.Set(edges, like)
	return d
}

// LogLikelihood turns a [Loss.Value] into that of all the data, in units that are scale times
// smaller. Densities change with the units, and the probabilities of intervals do not.
func (d *Data) LogLikelihood(value, scale float64) float64 {
	return -d.total*value - d.exact*math.Log(scale)
}

// A Loss evaluates mixtures on its data. It holds buffers, so it serves one descent at a time.
type Loss struct {
	*Data
	densities family.Densities
	tails     family.Tails
	mass      []float64
}

// Value returns the negative log-likelihood of an observation, on average, and stores
// its gradient, in the order of [family.Mixture.Dim]. It is NaN once ctx has ended.
func (l *Loss) Value(ctx context.Context, m family.Mixture, grad []float64) float64 {
	clear(grad)
	var sum float64
	if len(l.values) > cached {
		sum = l.manyPoints(ctx, m, grad)
	} else if len(l.values) > 0 {
		l.densities.Fill(m, l.points)
		sum = l.densities.LogLikelihood(m, l.weights, grad)
	}
	if len(l.bins) > 0 {
		sum += l.intervals(m, grad)
	}
	floats.Scale(-1/l.total, grad)
	return -sum / l.total
}

type scratch struct {
	points    family.Points
	densities family.Densities
}

// eachBatch evaluates m on all cores, and passes each batch's first index to visit.
func eachBatch(ctx context.Context, m family.Mixture, values []float64, visit func(from, to int, d *family.Densities)) {
	parallel.EachWith(parallel.Blocks(len(values), task), func() *scratch { return new(scratch) }, func(s *scratch, t int) {
		for from := t * task; from < min((t+1)*task, len(values)) && ctx.Err() == nil; from += batch {
			to := min(from+batch, len(values))
			s.points.Set(values[from:to], m.Support())
			s.densities.Fill(m, s.points)
			visit(from, to, &s.densities)
		}
	})
}

func (l *Loss) manyPoints(ctx context.Context, m family.Mixture, grad []float64) (sum float64) {
	// A task's row has its gradient, its sum and a cache line of padding.
	width := len(grad) + 9
	rows := make([]float64, parallel.Blocks(len(l.values), task)*width)
	eachBatch(ctx, m, l.values, func(from, to int, d *family.Densities) {
		row := rows[from/task*width:]
		row[len(grad)] += d.LogLikelihood(m, l.weights[from:to], row)
	})
	if ctx.Err() != nil {
		return math.NaN()
	}
	for row := range slices.Chunk(rows, width) {
		floats.Add(grad, row[:len(grad)])
		sum += row[len(grad)]
	}
	return sum
}

// Shares stores the part of each point's weight that component k accounts for.
func (d *Data) Shares(ctx context.Context, dst []float64, m family.Mixture, k int) {
	eachBatch(ctx, m, d.values, func(from, to int, densities *family.Densities) {
		floats.MulTo(dst[from:to], d.weights[from:to], densities.Rows[k])
	})
}

// ScoreProducts returns the mean over the observations of the score times its transpose,
// in the coordinates into which pull turns rows of derivatives.
func (d *Data) ScoreProducts(m family.Mixture, pull func(rows [][]float64)) *mat.SymDense {
	var at family.Points
	var densities family.Densities
	at.Set(d.values, m.Support())
	densities.Fill(m, at)
	rows, score := densities.Rows, make([]float64, m.Dim())
	for k, c := range m {
		floats.AddConst(-c.Weight, rows[k])
	}
	weights := slices.Clone(d.weights)
	for _, b := range d.bins {
		clear(score)
		m.LogMass(d.grid.X[b.lower], d.grid.X[b.upper], score, 1)
		for j := range rows {
			rows[j] = append(rows[j], score[j])
		}
		weights = append(weights, b.weight)
	}
	pull(rows)
	products := mat.NewSymDense(len(rows), nil)
	for i, w := range weights {
		for j, row := range rows {
			score[j] = row[i]
		}
		products.SymRankOne(products, w/d.total, mat.NewVecDense(len(score), score))
	}
	return products
}
