package affine_test

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/integrate/quad"

	"github.com/monge-go/monge/affine"
	"github.com/monge-go/monge/geometry"
	"github.com/monge-go/monge/geometry/graph"
	"github.com/monge-go/monge/internal/testkit"
	"github.com/monge-go/monge/optim"
)

type vec = []float64

var metrics = []geometry.Metric{geometry.Wasserstein, geometry.Fisher}

func get[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func normals(seed uint64, n int, scale float64) vec {
	random, v := rand.New(rand.NewPCG(seed, 7)), make(vec, n)
	for i := range v {
		v[i] = scale * random.NormFloat64()
	}
	return v
}

func shifted(x vec, by float64, direction vec) vec {
	moved := make(vec, len(x))
	for j := range x {
		moved[j] = x[j] + by*direction[j]
	}
	return moved
}

// normal is N(μ, σ²) in the coordinates (μ, σ), with expectations by Gauss-Hermite quadrature.
func normal() *affine.PushForward {
	nodes, weights := make(vec, 8), make(vec, 8)
	quad.Hermite{}.FixedLocations(nodes, weights, math.Inf(-1), math.Inf(1))
	m := &affine.PushForward{
		Weights:  weights,
		Generate: func(x, z, theta vec) { x[0] = theta[0] + theta[1]*z[0] },
		Backward: func(grad, z, _, slope vec) { grad[0], grad[1] = grad[0]+slope[0], grad[1]+slope[0]*z[0] },
	}
	for _, node := range nodes {
		m.Latent = append(m.Latent, vec{math.Sqrt2 * node})
	}
	return m
}

// binormal is the law of m + Lz in the plane, in the coordinates (m₀, m₁, L₀₀, L₁₀, L₁₁).
func binormal() *affine.PushForward {
	m := &affine.PushForward{
		Generate: func(x, z, p vec) { x[0], x[1] = p[0]+p[2]*z[0], p[1]+p[3]*z[0]+p[4]*z[1] },
		Backward: func(grad, z, _, s vec) {
			for j, part := range [...]float64{s[0], s[1], s[0] * z[0], s[1] * z[0], s[1] * z[1]} {
				grad[j] += part
			}
		},
	}
	line := normal()
	for i, a := range line.Latent {
		for j, b := range line.Latent {
			m.Latent, m.Weights = append(m.Latent, vec{a[0], b[0]}), append(m.Weights, line.Weights[i]*line.Weights[j])
		}
	}
	return m
}

func covarianceOf(p vec) [][]float64 {
	return [][]float64{{p[2] * p[2], p[2] * p[3]}, {p[2] * p[3], p[3]*p[3] + p[4]*p[4]}}
}

func parity(node, set int) float64 { return float64(1 - 2*(bits.OnesCount(uint(node&set))%2)) }

// interactions is the log-linear model on a hypercube, with θ_j the weight of the set j + 1.
var interactions = graph.Family{
	LogDensity: func(node int, theta vec) (sum float64) {
		for j, weight := range theta {
			sum += weight * parity(node, j+1)
		}
		return sum
	},
	Gradient: func(dst vec, node int, _ vec) {
		for j := range dst {
			dst[j] = parity(node, j+1)
		}
	},
}

// parities is a user's basis on the 3-cube: the first few sets' parities. Seven make it full.
func parities(size int) affine.Basis {
	return affine.Basis{Dim: 3, Size: size, Values: func(dst, x vec) {
		interactions.Gradient(dst, int(x[0]+2*x[1]+4*x[2]), nil)
	}}
}

func cube(t *testing.T) (*graph.Graph, affine.Weighted) {
	g := get(graph.Hypercube(3))(t)
	return g, affine.OnGraph(t.Context(), g, interactions)
}

// crossEntropy is that of N(μ, σ²) on data of mean 1 and variance 4.
func crossEntropy(grad, theta vec) float64 {
	gap, sigma := theta[0]-1, theta[1]
	spread := (gap*gap + 4) / (sigma * sigma)
	grad[0], grad[1] = gap/(sigma*sigma), (1-spread)/sigma
	return math.Log(sigma) + spread/2
}

// steps returns the point after so many outer steps.
func steps(t *testing.T, f optim.Objective, start vec, stepper optim.Stepper, count int) vec {
	t.Helper()
	settings := optim.Settings{Stepper: stepper, MaxIterations: count, Tolerance: 1e-30}
	return get(optim.Minimize(t.Context(), optim.Problem{Objective: f}, start, settings))(t).X
}

// hasOrder checks that an error falls like ε^order, from ε to ε/4.
func hasOrder(t *testing.T, what any, order, epsilon float64, errorAt func(epsilon float64) float64) {
	t.Helper()
	coarse, fine := errorAt(epsilon), errorAt(epsilon/4)
	got := math.Log2(coarse/fine) / 2
	if t.Logf("%v: order %.2f", what, got); !testkit.Within(got, order, 0.2) {
		t.Errorf("%v: the errors %.3g and %.3g have order %.2f, not %g", what, coarse, fine, got, order)
	}
}
