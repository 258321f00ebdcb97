package mixture

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/monge-go/monge/affine"
	"github.com/monge-go/monge/geometry"
	"github.com/monge-go/monge/geometry/graph"
	"github.com/monge-go/monge/internal/family"
	"github.com/monge-go/monge/optim"
)

const (
	// firstH keeps the term weak. Far from the anchor its C is wrong, and a strong term
	// would make components shrink or hand over their weight where they should travel.
	firstH     = 64
	innerSteps = 3
)

// proximity is the affine term in the loss's own metric, with the indicators of cells as
// its basis. Unlike powers of x, these have means under any tail, and see every component.
func (d *descent) proximity(anchor []float64) (optim.Objective, error) {
	cuts := quartiles(d.mixture(anchor))
	cells := affine.Weighted{Probabilities: d.cellProbabilities(cuts)}
	for cell := range len(cuts) + 1 {
		cells.Points = append(cells.Points, []float64{float64(cell)})
	}
	factor := 1 / d.unit
	if d.Loss.Geometry() == geometry.Wasserstein {
		path, length, err := cellPath(cuts)
		if err != nil {
			return nil, err
		}
		cells.Graph, factor = path, d.Loss.Curvature(length)/d.unit
	}
	// Those of the cells below each cut span the same functions, and make C^W diagonal.
	indicators := func(dst, cell []float64) { floats.AddConst(1, dst[int(cell[0]):]) }
	below := affine.Basis{Dim: 1, Size: len(cuts), Values: indicators}
	half, err := affine.Term{Model: cells, Basis: below, Metric: d.Loss.Geometry()}.Proximity(anchor)
	return func(grad, x []float64) float64 {
		value := half(grad, x)
		floats.Scale(factor/firstH, grad)
		return factor / firstH * value
	}, err
}

// quartiles lists those of every component, ascending. Cuts further out would make
// thin cells that bar the way, and a component that must travel would shrink instead.
func quartiles(m family.Mixture) (cuts []float64) {
	for _, c := range m {
		cuts = append(cuts, c.Quantile(0.25, false), c.Quantile(0.5, false), c.Quantile(0.25, true))
	}
	slices.Sort(cuts)
	return slices.Compact(cuts)
}

// cellPath joins neighbouring cells. Its distances are in units of the length that it returns.
func cellPath(cuts []float64) (path *graph.Graph, length float64, err error) {
	last := len(cuts) - 1
	length = max(cuts[last]-cuts[0], math.SmallestNonzeroFloat64)
	edges := make([]graph.Edge, len(cuts))
	for i := range edges {
		distance := max((cuts[min(i+1, last)]-cuts[max(i-1, 0)])/length/2, 1e-30)
		edges[i] = graph.Edge{From: i, To: i + 1, Weight: 1 / (distance * distance)}
	}
	path, err = graph.New(len(cuts)+1, edges)
	return path, length, err
}

// cellProbabilities gives the mass between the cuts, and its derivatives in the chart's coordinates.
func (d *descent) cellProbabilities(cuts []float64) func([]float64) ([]float64, func(grad, f []float64), error) {
	ends := slices.Concat([]float64{math.Inf(-1)}, cuts, []float64{math.Inf(1)})
	return func(x []float64) ([]float64, func(grad, f []float64), error) {
		m := d.mixture(x) // not nil, since the loss is finite at x
		p, scores := make([]float64, len(cuts)+1), make([][]float64, len(cuts)+1)
		for i := range p {
			scores[i] = make([]float64, len(x))
			p[i] = math.Exp(m.LogMass(ends[i], ends[i+1], scores[i], 1))
		}
		return p, func(grad, f []float64) {
			for i, score := range scores {
				if p[i] > 0 {
					floats.AddScaled(grad, f[i]*p[i], score)
				}
			}
			d.Loss.FromLogWeights(grad, m)
			d.chart.pull(slices.Collect(slices.Chunk(grad, 1)), m)
		}, nil
	}
}
