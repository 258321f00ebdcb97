package transport

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/monge-go/monge/internal/family"
	"github.com/monge-go/monge/internal/quad"
)

// An Infinite is the reason why an integral has no finite value.
type Infinite string

func (reason Infinite) Error() string { return string(reason) }

const (
	errVariance = Infinite("the model's variance is infinite")
	errRange    = Infinite("an entry is beyond the range of floating-point numbers")
	errDeepGap  = Infinite("the gap between two components is so deep " +
		"that an entry is beyond the range of floating-point numbers")
	errJump = Infinite("the density does not fall to 0 at an end of the support that moves with the parameters")
)

var errUnresolved = errors.New("floating-point numbers cannot resolve the model well enough to integrate it; " +
	"use less extreme parameters")

// accuracy is the relative error past which a result is refused.
const accuracy = 1e-6

// Wasserstein returns G_W = ∫ ∇F ∇Fᵀ / ρ dx in the coordinates of package dist.
func Wasserstein(ctx context.Context, m family.Mixture) ([][]float64, error) {
	l := newLine(m)
	if l.gap != nil {
		return nil, Infinite(fmt.Sprintf("there is no density between %.6g and %.6g, "+
			"so no mass can flow from one side to the other", l.gap[0], l.gap[1]))
	}
	g, err := l.information(ctx, true)
	if err != nil && ctx.Err() == nil && infiniteVariance(m) {
		return nil, errVariance
	}
	return g, err
}

// Fisher returns G_F = ∫ ∇ρ ∇ρᵀ / ρ dx in the coordinates of package dist.
func Fisher(ctx context.Context, m family.Mixture) ([][]float64, error) {
	return newLine(m).information(ctx, false)
}

// information integrates the products of ∇F/√ρ, or of ∇ρ/√ρ, with a last entry √ρ as a check.
func (l *line) information(ctx context.Context, tails bool) ([][]float64, error) {
	r, dim := newReader(l.parts, tails), l.dim()
	noise := l.weightNoise(dim+1, 1)
	if tails {
		floats.Scale(l.spread, noise)
	}
	panels, err := l.integrate(ctx, r, noise, func(s *stretch, rows [][]float64, _, logRates []float64) bool {
		for i, logRate := range logRates {
			r.gradient(rows, i, (logRate-r.logPDF[i])/2)
			rows[dim][i] = math.Exp((logRate + r.logPDF[i]) / 2)
		}
		return !tails || !s.steepInGap(r, r.logPDF)
	})
	if err != nil {
		return nil, err
	}
	g := gram(panels, dim+1)
	if !(math.Abs(g[dim][dim]-1) < accuracy) || l.doubt(panels, g) > 10*accuracy {
		return nil, errUnresolved
	}
	for j := range dim {
		// The score has mean 0 unless mass enters through a moving end.
		if !tails && math.Abs(g[j][dim]) > 1e-4*math.Sqrt(g[j][j])+1e-12 && j >= len(l.parts)-1 {
			return nil, errJump
		}
		g[j] = g[j][:dim:dim]
	}
	return g[:dim], nil
}

// steepInGap reports whether the peak of 1/ρ in a gap could hide between a panel's nodes.
func (s *stretch) steepInGap(r *reader, logPDF []float64) bool {
	return s.inner && r.past[0] == 0 && slices.Max(logPDF)-slices.Min(logPDF) > 40
}

// weightNoise is the rounding in the weights' entries: differences that cancel between like components.
func (l *line) weightNoise(count int, unit float64) []float64 {
	noise := make([]float64, count)
	floats.AddConst(1e-14*unit, noise[:len(l.parts)-1])
	return noise
}

func (l *line) dim() int {
	dim := -1
	for _, p := range l.parts {
		dim += 1 + len(p.Params)
	}
	return dim
}

// An integrand fills rows once the reader holds the nodes, which lie at these distances from
// the stretch's anchor. Products of rows must carry the factor dx/dt = exp(logRate).
type integrand func(s *stretch, rows [][]float64, distances, logRates []float64) bool

// integrate returns panels whose rays are the line's stretches.
func (l *line) integrate(ctx context.Context, r *reader, noise []float64, f integrand) ([]*quad.Panel, error) {
	panels, err := quad.Norms(ctx, l.rays(r, f), noise)
	if err != nil && ctx.Err() == nil {
		last := panels[len(panels)-1]
		err = l.stretches[last.Ray].explain(last, err)
	}
	return panels, err
}

func (l *line) rays(r *reader, f integrand) []quad.Ray {
	rays := make([]quad.Ray, len(l.stretches))
	distances, logRates := make([]float64, quad.PanelNodes), make([]float64, quad.PanelNodes)
	for k, s := range l.stretches {
		rays[k] = s.ray
		rays[k].Fill = func(rows [][]float64, ts []float64) bool {
			for i, t := range ts {
				distances[i], logRates[i] = s.at(t)
			}
			if ts[0] > s.ray.Break {
				r.continueLaws(s, ts)
			} else {
				r.read(s.from.place, distances)
			}
			return f(s, rows, distances, logRates)
		}
	}
	return rays
}

// explain says why the integral failed on a panel of the stretch.
func (s *stretch) explain(p *quad.Panel, err error) error {
	switch {
	case errors.Is(err, quad.ErrUnsettled):
		return errUnresolved
	case p.From >= s.ray.Break && s.from.end && s.bend() < 1e-3:
		return Infinite(fmt.Sprintf("its integral diverges at %.6g, an end of a support, "+
			"where the density changes too fast with the parameters or falls too fast",
			s.from.origin+s.from.offset))
	case p.From >= s.ray.Break:
		return errUnresolved
	case s.inner:
		return errDeepGap
	}
	return errRange
}

func (s *stretch) bend() (bend float64) {
	for _, w := range s.laws {
		bend = max(bend, w.bend)
	}
	return bend
}

// doubt estimates the relative error that comes from following power laws.
func (l *line) doubt(panels []*quad.Panel, g [][]float64) (doubt float64) {
	for _, p := range panels {
		if s := l.stretches[p.Ray]; p.From >= s.ray.Break {
			for j, square := range p.Squares {
				if square > 0 {
					doubt = max(doubt, min(s.bend(), 1)*square/g[j][j])
				}
			}
		}
	}
	return doubt
}

// gram sums the products of the panels' first dim rows.
func gram(panels []*quad.Panel, dim int) [][]float64 {
	g := newSquare(dim)
	for _, p := range panels {
		for i, row := range p.Rows[:dim] {
			for j := 0; j <= i && p.Squares[i] > 0; j++ {
				g[i][j] += floats.Dot(row, p.Rows[j])
			}
		}
	}
	return mirror(g)
}

func newSquare(dim int) [][]float64 { return newRows(dim, dim) }

func newRows(count, n int) [][]float64 {
	return slices.Collect(slices.Chunk(make([]float64, count*n), n))
}

// mirror copies the lower triangle into the upper one.
func mirror(g [][]float64) [][]float64 {
	for i, row := range g {
		for j, entry := range row[:i] {
			g[j][i] = entry
		}
	}
	return g
}
