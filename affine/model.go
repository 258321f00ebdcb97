package affine

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/monge-go/monge/geometry"
)

// A Model is a family of distributions ρ_θ, seen through the moments of a basis.
// One with moments in closed form may ignore the basis, which can then be left zero.
type Model interface {
	// Moments fails where θ is outside the family. Its result must stay valid through later calls.
	Moments(basis Basis, metric geometry.Metric, theta []float64) (Moments, error)
}

// Moments are the expectations of Theorem 1 at one θ. Derivatives in θ come only as products
// with a vector ξ, so no Jacobian is needed. Every grad is zero on entry.
type Moments struct {
	// Mean is E_θ[Ψ].
	Mean []float64
	// Matrix returns C.
	Matrix func() [][]float64
	// MeanGradient stores ∇_θ ξᵀE_θ[Ψ], which is Jξ.
	MeanGradient func(grad, xi []float64)
	// MatrixGradient stores ∇_θ ξᵀCξ. Only the midpoint term needs it.
	MatrixGradient func(grad, xi []float64)
}

func checkMetric(metric geometry.Metric) error {
	if metric != geometry.Wasserstein && metric != geometry.Fisher {
		return fmt.Errorf("unknown metric %.40q; use geometry.Wasserstein or geometry.Fisher", string(metric))
	}
	return nil
}

var errNoGradients = errors.New("the basis needs Gradients for a push-forward model, " +
	"and for the Wasserstein metric on a continuous space")

// A cloud is a distribution as weighted points, with a basis evaluated on them.
type cloud struct {
	basis          Basis
	points, values [][]float64
	weights, mean  []float64
}

// newCloud takes equal weights if there are none, and otherwise divides them by their sum.
func newCloud(basis Basis, points [][]float64, weights []float64) (*cloud, error) {
	if len(points) == 0 {
		return nil, errors.New("there are no points to take expectations over")
	}
	if weights == nil {
		weights = slices.Repeat([]float64{1}, len(points))
	}
	total := floats.Sum(weights)
	if len(weights) != len(points) || !(total > 0) || !finite(total) || floats.Min(weights) < 0 {
		return nil, fmt.Errorf("each of the %d points needs a finite weight that is not negative, and not all may be 0",
			len(points))
	}
	c := &cloud{
		basis, points, matrix(len(points), basis.Size), make([]float64, len(points)), make([]float64, basis.Size),
	}
	for i, x := range points {
		if len(x) != basis.Dim {
			return nil, fmt.Errorf("point %d has %d coordinates, and the basis takes %d", i, len(x), basis.Dim)
		}
		if basis.Values(c.values[i], x); !finite(x...) || !finite(c.values[i]...) {
			return nil, fmt.Errorf("point %d, or the basis there, is not finite", i)
		}
		c.weights[i] = weights[i] / total
	}
	combine(c.mean, c.values, c.weights)
	return c, nil
}

// covariance is C^FR = E[(Ψ − EΨ)(Ψ − EΨ)ᵀ].
func (c *cloud) covariance() [][]float64 {
	sum, offset := matrix(c.basis.Size, c.basis.Size), make([]float64, c.basis.Size)
	for i, values := range c.values {
		addOuter(sum, c.weights[i], floats.SubTo(offset, values, c.mean))
	}
	for j, mean := range c.mean {
		// A function that varies only by rounding is a constant.
		if math.Sqrt(sum[j][j]) <= 1e-12*math.Abs(mean) {
			for k := range sum {
				sum[j][k], sum[k][j] = 0, 0
			}
		}
	}
	return sum
}

// gradientGram is C^W = E[Σ_l ∂_lΨ ∂_lΨᵀ].
func (c *cloud) gradientGram() [][]float64 {
	sum := matrix(c.basis.Size, c.basis.Size)
	for i, gradients := range c.basis.gradientsAt(c.points) {
		for _, row := range gradients {
			addOuter(sum, c.weights[i], row)
		}
	}
	return sum
}

// potential is Φ − E[Φ] at each point, where Φ = ξᵀΨ.
func (c *cloud) potential(xi []float64) []float64 {
	phi, offset := make([]float64, len(c.points)), make([]float64, len(xi))
	for i, values := range c.values {
		phi[i] = floats.Dot(xi, floats.SubTo(offset, values, c.mean))
	}
	return phi
}
