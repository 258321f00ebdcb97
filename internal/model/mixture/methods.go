package mixture

import (
	"context"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/monge-go/monge/dist"
	"github.com/monge-go/monge/empirical"
	"github.com/monge-go/monge/geometry"
	"github.com/monge-go/monge/internal/family"
	"github.com/monge-go/monge/optim"
)

// A Method is a way of descending a loss. Each [geometry.Metric] names one, which is its natural gradient.
type Method string

// The other methods. Package fit describes them.
const (
	Gradient Method = "gradient"
	Diagonal Method = "diagonal"
	Modified Method = "modified"
	Proximal Method = "proximal"
)

// natural reports whether the method is the loss's own natural gradient.
func (m *Model) natural() bool { return m.Method == "" || m.Method == Method(m.Loss.Geometry()) }

// stepper returns a method other than the loss's own. Those with a tensor that follows the model get
// the secant correction; the others would turn into a different method by it.
func (d *descent) stepper(ctx context.Context, natural optim.Natural, start family.Mixture) optim.Stepper {
	switch {
	case d.Preconditioner != nil:
		return optim.Natural{Metric: d.preconditioner}
	case d.Method == Proximal:
		return optim.Proximal{Proximity: d.proximity, InnerSteps: innerSteps, Metric: natural.Metric, Reach: d.reach}
	case d.Method == Gradient:
		return optim.Natural{Metric: d.identity, Reach: d.logReach}
	case d.Method == Diagonal:
		diagonal := sync.OnceValue(func() optim.Diagonal { return d.diagonalAt(start) })
		return optim.Natural{Metric: func([]float64) (optim.Tensor, error) { return diagonal(), nil }}
	}
	natural.Metric = d.otherMetric(ctx)
	return natural
}

// dataSpread is the length by which a tensor of one loss's units is turned into the other's.
func (d *descent) dataSpread() float64 {
	s := d.Sample
	if spread := s.Values[s.Rank(0.84)] - s.Values[s.Rank(0.16)]; spread > 0 {
		return spread / 2
	}
	return max(s.Values[s.Len()-1]-s.Values[0], math.Abs(s.Values[0]))
}

// unitless is the factor that gives a tensor without units those of the objective.
func (d *descent) unitless() float64 { return d.Loss.Curvature(d.dataSpread()) / d.unit }

func (d *descent) identity(x []float64) (optim.Tensor, error) {
	g, spread := optim.Diagonal(slices.Repeat([]float64{d.unitless()}, len(x))), d.dataSpread()
	for _, i := range d.chart.locations() {
		g[i] /= spread * spread
	}
	return g, nil
}

// logReach keeps a long first step from throwing a logarithm onto a plateau.
func (d *descent) logReach(dst, _ []float64) {
	for i := range dst {
		dst[i] = 4
	}
	for _, i := range d.chart.locations() {
		dst[i] = 0
	}
}

func (d *descent) diagonalAt(start family.Mixture) optim.Diagonal {
	sameFamily := func(a, b family.Component) bool { return a.Family.Whole() == b.Family.Whole() }
	if !slices.EqualFunc(start, d.chart.like, sameFamily) { // components of different families have changed places
		start = d.chart.like
	}
	diagonal := make(optim.Diagonal, start.Dim())
	d.metric(d.chart.encode(start)).Diagonal(diagonal)
	return diagonal
}

// preconditioner is the user's, whose coordinates are in the data's own units.
func (d *descent) preconditioner(x []float64) (optim.Tensor, error) {
	factor := d.Loss.Curvature(1/d.Units.Scale) / d.unit
	return d.pullBack(d.Original(d.mixture(x)), optim.Diagonal(d.Preconditioner), factor, d.Units.Scale), nil
}

func (d *descent) otherMetric(ctx context.Context) optim.Metric {
	target := sync.OnceValues(func() (*empirical.Data, error) {
		return empirical.FromWeighted(d.Sample.Nodes(d.Cells))
	})
	tensor := func(m dist.Model) (optim.Dense, error) {
		if d.Method != Modified {
			return geometry.Tensor(ctx, m, geometry.Metric(d.Method))
		}
		data, err := target()
		if err != nil {
			return nil, err
		}
		return geometry.ModifiedTensor(ctx, m, data)
	}
	return func(x []float64) (optim.Tensor, error) {
		m, factor := d.mixture(x), d.unitless()
		if d.knots.update(x, m); d.Method != Method(geometry.Fisher) {
			factor /= d.dataSpread() * d.dataSpread()
		}
		g, err := tensor(dist.Model(m.Seal()))
		if err != nil {
			return nil, err
		}
		return d.pullBack(m, g, factor, 1), nil
	}
}

// pullBack turns a tensor in the coordinates of a [dist.Model] into factor times the same
// tensor in the chart's. The model's locations move by stretch times the chart's.
func (d *descent) pullBack(m family.Mixture, g optim.Tensor, factor, stretch float64) optim.Dense {
	dim := m.Dim()
	jacobian := slices.Collect(slices.Chunk(make([]float64, dim*(dim-1)), dim-1))
	for k, c := range m {
		for j := range len(m) - 1 {
			jacobian[k][j] = d.Loss.WeightSlope(m, j, k)
		}
		for j, p := range c.Family.Params {
			i := d.chart.slots[k] + j
			if jacobian[i][i-1] = 1; p.Role == family.Location {
				jacobian[i][i-1] = stretch
			}
		}
	}
	d.chart.pull(jacobian, m)
	pulled, product := make(optim.Dense, dim), make([]float64, dim-1)
	for i, row := range jacobian {
		g.MulVec(product, row)
		for _, other := range jacobian {
			pulled[i] = append(pulled[i], factor*floats.Dot(product, other))
		}
	}
	return pulled
}
