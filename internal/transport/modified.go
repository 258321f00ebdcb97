package transport

import (
	"context"
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/monge-go/monge/internal/family"
	"github.com/monge-go/monge/internal/quad"
	"github.com/monge-go/monge/internal/summary"
)

// A partner is a mixture that is read at given levels.
type partner struct {
	*reader
	mixture family.Mixture
	origin  float64
	xs      []float64 // from the origin
}

func newPartner(m family.Mixture, parts []part) *partner {
	moved, origin := centred(m)
	return &partner{reader: newReader(parts, true), mixture: moved, origin: origin}
}

// smallestLevel is where a tail is cut off when it must be matched with another.
const smallestLevel = 1e-300

func (p *partner) readAt(count int, level func(i int) family.Tail) {
	p.xs = resize(p.xs, count)
	for i := range p.xs {
		t := level(i)
		p.xs[i] = p.mixture.Quantile(max(t.P, smallestLevel), t.Upper)
	}
	p.read(place{p.origin, 0}, p.xs)
}

// match reads at the levels of another reader's points. In a deep gap a level has too few
// digits to fix a point, so there the two CDFs are compared term by term.
func (p *partner) match(r *reader) {
	p.readAt(len(r.logPDF), r.level)
	low, high := math.Inf(1), math.Inf(-1)
	for _, c := range p.parts {
		median := c.origin - p.origin + c.median
		low, high = min(low, median), max(high, median)
	}
	moved := false
	for i, x := range p.xs {
		if x > low && x < high && math.Exp(p.logPDF[i])*(high-low) < 1e-5*r.level(i).P {
			level := splitCDF(r.parts, func(k int) family.Tail { return r.tail(k, i) })
			p.xs[i], moved = p.bisect(level, low, high), true
		}
	}
	if moved {
		p.read(place{p.origin, 0}, p.xs)
	}
}

// splitCDF is a CDF as the weight of the components already passed, plus what their tails add or take.
func splitCDF(parts []part, tail func(k int) family.Tail) (cdf place) {
	for k, c := range parts {
		if t := tail(k); t.Upper {
			cdf.origin, cdf.offset = cdf.origin+c.Weight, cdf.offset-c.Weight*t.P
		} else {
			cdf.offset += c.Weight * t.P
		}
	}
	return cdf
}

func (p *partner) bisect(cdf place, low, high float64) float64 {
	for range 64 {
		middle := low/2 + high/2
		if splitCDF(p.parts, func(k int) family.Tail { return p.mixture[k].Tail(middle, nil) }).minus(cdf) < 0 {
			low = middle
		} else {
			high = middle
		}
	}
	return high
}

var errHeavy = errors.New("the tails are too heavy to be matched within the range of floating-point numbers")

// newMatchedLine is m's line, also cut where the map to the other mixture may jump.
func newMatchedLine(m, other family.Mixture) *line {
	moved, origin := centred(m)
	var cuts []place
	for _, level := range breaks(other) {
		if x := moved.Quantile(level.P, level.Upper); x-x == 0 {
			cuts = append(cuts, place{origin, x})
		}
	}
	return newLine(m, cuts...)
}

// matched integrates over the line a function that also reads p, at the same levels.
func (l *line) matched(
	ctx context.Context, r *reader, p *partner, noise []float64, f integrand,
) ([]*quad.Panel, error) {
	edge := make([]float64, len(noise)) // the largest squares next to the cut-off
	panels, err := l.integrate(ctx, r, noise, func(s *stretch, rows [][]float64, distances, logRates []float64) bool {
		p.match(r)
		resolved := f(s, rows, distances, logRates)
		for i := range distances {
			level := r.level(i).P
			for j, row := range rows {
				if level < smallestLevel || math.IsNaN(row[i]) && level < 1e-15 {
					row[i] = 0
				} else if level < 1e-250 {
					edge[j] = max(edge[j], row[i]*row[i])
				}
			}
		}
		return resolved
	})
	for j := 0; j < len(edge) && err == nil; j++ {
		total := 0.0
		for _, panel := range panels {
			total += panel.Squares[j]
		}
		if edge[j] > accuracy*total+noise[j]*noise[j] {
			err = errHeavy
		}
	}
	return panels, err
}

// Modified returns Ḡ_W = ∫ T′ ∇F ∇Fᵀ / ρ dx, where T takes m to a target of density σ.
//
// That is ∫ ∇F ∇Fᵀ / (ρσ) du, which has a spike at a gap of either density. With any c > 0 it
// splits into ∫ ∇F ∇Fᵀ / (cρ + σ) dx + c∫ ∇F ∇Fᵀ / (cρ + σ) dy, at y = T(x), which have none.
func Modified(ctx context.Context, m, target family.Mixture) ([][]float64, error) {
	if equal(m, target) {
		return Wasserstein(ctx, m)
	}
	own, other := newMatchedLine(m, target), newMatchedLine(target, m)
	logC := math.Log(own.spread) - math.Log(other.spread)
	if logC-logC != 0 {
		logC = 0
	}
	noise := own.weightNoise(own.dim(), math.Sqrt(own.spread)*math.Sqrt(other.spread))
	over := func(l *line, r *reader, p *partner, model, goal *reader, logFactor float64) ([]*quad.Panel, error) {
		return l.matched(ctx, r, p, noise, func(s *stretch, rows [][]float64, _, logRates []float64) bool {
			var logSums [quad.PanelNodes]float64
			for i, logRate := range logRates {
				logSums[i] = logAdd(logC+model.logPDF[i], goal.logPDF[i])
				model.gradient(rows, i, (logRate+logFactor-logSums[i])/2)
			}
			return !s.steepInGap(r, logSums[:])
		})
	}
	r, p := newReader(own.parts, true), newPartner(target, other.parts)
	inX, errX := over(own, r, p, r, p.reader, 0)
	r, p = newReader(other.parts, true), newPartner(m, own.parts)
	inY, err := over(other, r, p, p.reader, r, logC)
	if errX != nil {
		err = errX
	}
	switch {
	case err == nil:
		return gram(append(inX, inY...), own.dim()), nil
	case ctx.Err() == nil && (infiniteVariance(m) || infiniteVariance(target)):
		return nil, Infinite("the variance of the model or the target is infinite")
	}
	return nil, err
}

// chebyshevDegree is that of the polynomials that stand for ∇F ∇Fᵀ / ρ over many values.
const chebyshevDegree = 16

// A spikeSum adds up Ḡ_W over the levels on one side of a sample's median.
type spikeSum struct {
	*partner
	upper bool
	g     [][]float64
}

// ModifiedAtSample returns Ḡ_W = Σ (x_{i+1} − x_i) ∇F ∇Fᵀ / ρ, at the model's quantiles Q(u_i).
func ModifiedAtSample(ctx context.Context, m family.Mixture, s *summary.Sample) ([][]float64, error) {
	sum := spikeSum{partner: newPartner(m, newParts(m)), g: newSquare(m.Dim() - 1)}
	levels, jumps := make([]float64, 0, s.Len()), make([]float64, 0, s.Len())
	for i, below := 0, s.Weights[0]; i+1 < s.Len() && below <= s.Total/2; i, below = i+1, below+s.Weights[i+1] {
		levels, jumps = append(levels, below/s.Total), append(jumps, s.Values[i+1]-s.Values[i])
	}
	lower := len(levels)
	for i, above := s.Len()-1, 0.0; i > lower; i-- {
		above += s.Weights[i]
		levels, jumps = append(levels, above/s.Total), append(jumps, s.Values[i]-s.Values[i-1])
	}
	sum.add(ctx, levels[:lower], jumps[:lower])
	sum.upper = true
	sum.add(ctx, levels[lower:], jumps[lower:])
	for j, row := range sum.g {
		if !(row[j] <= math.MaxFloat64) {
			return nil, Infinite("the model has next to no density at one of the data's levels, " +
				"so an entry is beyond the range of floating-point numbers")
		}
	}
	return mirror(sum.g), ctx.Err()
}

// add interpolates in the level where that is exact to nine digits, and else halves the range.
func (s *spikeSum) add(ctx context.Context, levels, jumps []float64) {
	n := len(levels)
	if n == 0 || ctx.Err() != nil {
		return
	}
	if n <= 2*chebyshevDegree {
		s.accumulate(s.rowsAt(levels), jumps)
		return
	}
	nodes := make([]float64, chebyshevDegree+1)
	for q := range nodes {
		nodes[q] = levels[0] + (levels[n-1]-levels[0])*(1-math.Cos(math.Pi*float64(q)/chebyshevDegree))/2
	}
	if rows := s.rowsAt(nodes); levels[n-1]-levels[0] > 1e-12*levels[0] && polynomial(rows) {
		s.accumulate(rows, spreadOver(nodes, levels, jumps))
		return
	}
	s.add(ctx, levels[:n/2], jumps[:n/2])
	s.add(ctx, levels[n/2:], jumps[n/2:])
}

// rowsAt returns ∇F/√ρ at the levels.
func (s *spikeSum) rowsAt(levels []float64) [][]float64 {
	s.readAt(len(levels), func(i int) family.Tail { return family.Tail{P: levels[i], Upper: s.upper} })
	rows := newRows(len(s.g), len(levels))
	for i, logPDF := range s.logPDF {
		s.gradient(rows, i, -logPDF/2)
	}
	return rows
}

func (s *spikeSum) accumulate(rows [][]float64, weights []float64) {
	weighted := make([]float64, len(weights))
	for i, row := range rows {
		floats.MulTo(weighted, row, weights)
		for j := range i + 1 {
			s.g[i][j] += floats.Dot(weighted, rows[j])
		}
	}
}

// barycentric is the weight of a Chebyshev node (Berrut and Trefethen, Barycentric Lagrange interpolation).
func barycentric(q int) float64 {
	if q == 0 || q == chebyshevDegree {
		return 0.5
	}
	return float64(1 - 2*(q&1))
}

// polynomial reports whether the last two Chebyshev coefficients of each row's square vanish.
func polynomial(rows [][]float64) bool {
	for _, row := range rows {
		var last, previous, size float64
		for q, v := range row {
			term := barycentric(q) * v * v
			last, previous, size = last+term, previous+term*math.Cos(math.Pi*float64(q)/chebyshevDegree), size+v*v
		}
		if !(math.Abs(last)+math.Abs(previous) <= 1e-10*size) {
			return false
		}
	}
	return true
}

// spreadOver returns weights at the nodes that sum any polynomial as the jumps at the levels do.
func spreadOver(nodes, levels, jumps []float64) []float64 {
	weights, terms := make([]float64, len(nodes)), make([]float64, len(nodes))
	width := nodes[chebyshevDegree] - nodes[0]
	for i, u := range levels {
		sum := 0.0
		for q, node := range nodes {
			terms[q] = barycentric(q) / ((u-node)/width + 1e-100) // at a node, its own term swamps the rest
			sum += terms[q]
		}
		floats.AddScaled(weights, jumps[i]/sum, terms)
	}
	return weights
}
