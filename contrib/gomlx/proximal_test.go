package gomlx_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/gomlx/gomlx/backends"
	"github.com/gomlx/gomlx/backends/simplego"
	"github.com/gomlx/gomlx/pkg/core/dtypes"
	"github.com/gomlx/gomlx/pkg/core/graph"
	"github.com/gomlx/gomlx/pkg/core/tensors"
	"github.com/gomlx/gomlx/pkg/ml/train/losses"
	"gonum.org/v1/gonum/floats"

	"github.com/monge-go/monge/contrib/gomlx"
	"github.com/monge-go/monge/internal/testkit"
	"github.com/monge-go/monge/nn"
)

var terms = map[nn.Proximal]gomlx.Term{nn.Order1: gomlx.Order1, nn.Order2: gomlx.Order2}

func pureGo(t *testing.T) backends.Backend {
	backend := must(simplego.New(""))
	t.Cleanup(backend.Finalize)
	return backend
}

// differentiate compiles a term in the given precision, behind the signature of nn.Proximal.Term.
func differentiate(
	backend backends.Backend, term gomlx.Term, dtype dtypes.DType,
) func(x, y []float64, width int) (float64, []float64) {
	exec := graph.MustNewExec(backend, func(x, y *graph.Node) (*graph.Node, *graph.Node) {
		d := graph.ConvertDType(term(graph.ConvertDType(x, dtype), graph.ConvertDType(y, dtype)), dtypes.Float64)
		return d, graph.Gradient(d, x)[0]
	})
	return func(x, y []float64, width int) (float64, []float64) {
		d, gradient := exec.MustExec2(
			tensors.FromFlatDataAndDimensions(x, len(x)/width, width),
			tensors.FromFlatDataAndDimensions(y, len(y)/width, width))
		return tensors.ToScalar[float64](d), tensors.MustCopyFlatData[float64](gradient)
	}
}

// A batch describes random outputs: offset + scale·(anchor + step·noise), with standard normal anchor and noise.
type batch struct {
	name                string
	size, width         int
	step, scale, offset float64
	shape               func(outputs, anchor []float64, width int) // Applied before the scale and the offset.
	degenerate          bool                                       // XYᵀ has singular values at the level of rounding.
}

var batches = []batch{
	{name: "ordinary", size: 32, width: 10, step: 1, scale: 1},
	{name: "small step", size: 32, width: 10, step: 0.01, scale: 1},
	{name: "at the anchor", size: 32, width: 10, scale: 1},
	{name: "batch of 1", size: 1, width: 10, step: 1, scale: 1},
	{name: "batch of 4", size: 4, width: 10, step: 1, scale: 1},
	{name: "one output", size: 4, width: 1, step: 1, scale: 1},
	{name: "scale 1e-4", size: 32, width: 10, step: 1, scale: 1e-4},
	{name: "scale 1e4", size: 32, width: 10, step: 1, scale: 1e4},
	{name: "scale 1e-12", size: 32, width: 10, step: 1, scale: 1e-12},
	{name: "scale 1e12", size: 32, width: 10, step: 1, scale: 1e12},
	{name: "offset 1e7", size: 32, width: 10, step: 1, scale: 10, offset: 1e7},
	{name: "constant outputs", size: 32, width: 10, step: 1, scale: 1,
		shape: func(x, _ []float64, w int) { repeatFirstRow(x, w) }},
	{name: "constant anchor", size: 32, width: 10, step: 1, scale: 1,
		shape: func(_, y []float64, w int) { repeatFirstRow(y, w) }},
	{name: "both constant", size: 32, width: 10, step: 1, scale: 1, shape: both(repeatFirstRow)},
	{name: "log probabilities", size: 32, width: 10, step: 0.1, scale: 1, shape: both(logSoftmax), degenerate: true},
	{name: "spreads 1 to 1e-9", size: 32, width: 10, step: 0.1, scale: 1, shape: both(gradeSpreads), degenerate: true},
}

func both(f func([]float64, int)) func(x, y []float64, width int) {
	return func(x, y []float64, width int) { f(x, width); f(y, width) }
}

func repeatFirstRow(x []float64, width int) {
	for row := range slices.Chunk(x, width) {
		copy(row, x[:width])
	}
}

func logSoftmax(x []float64, width int) {
	for row := range slices.Chunk(x, width) {
		floats.AddConst(-floats.LogSumExp(row), row)
	}
}

func gradeSpreads(x []float64, width int) {
	for i := range x {
		x[i] *= math.Pow10(-(i % width))
	}
}

// draw rounds to float32, so that both precisions and the reference see the same numbers.
func (b batch) draw(rng *rand.Rand) (outputs, anchor []float64) {
	outputs, anchor = make([]float64, b.size*b.width), make([]float64, b.size*b.width)
	for i := range anchor {
		anchor[i] = rng.NormFloat64()
		outputs[i] = anchor[i] + b.step*rng.NormFloat64()
	}
	if b.shape != nil {
		b.shape(outputs, anchor, b.width)
	}
	for _, x := range [][]float64{outputs, anchor} {
		for i := range x {
			x[i] = float64(float32(b.offset + b.scale*x[i]))
		}
	}
	return outputs, anchor
}

// Errors are relative to the batch's scale s, as s² for D and 2s/√B for its gradient, since D itself may be zero.
func TestTermsAgreeWithPackageNN(t *testing.T) {
	backend := pureGo(t)
	precisions := []struct {
		dtype                       dtypes.DType
		value, gradient, degenerate float64
	}{{dtypes.Float32, 3e-5, 2e-5, 5e-4}, {dtypes.Float64, 1e-13, 1e-13, 1e-7}}
	for name, term := range terms {
		for _, precision := range precisions {
			evaluate := differentiate(backend, term, precision.dtype)
			for _, b := range batches {
				t.Run(fmt.Sprintf("%s/%s/%s", name, precision.dtype, b.name), func(t *testing.T) {
					rng := rand.New(rand.NewPCG(3, 4))
					var valueError, gradientError float64
					for range 10 {
						x, y := b.draw(rng)
						want, wantGradient, err := name.Term(x, y, b.width)
						if err != nil {
							t.Fatal(err)
						}
						got, gradient := evaluate(x, y, b.width)
						if !(got >= 0) {
							t.Errorf("D = %g is negative", got)
						}
						valueError = max(valueError, math.Abs(got-want)/(b.scale*b.scale))
						miss := floats.Distance(gradient, wantGradient, 2)
						gradientError = max(gradientError, miss*math.Sqrt(float64(b.size))/(2*b.scale))
					}
					t.Logf("value %.1e, gradient %.1e", valueError, gradientError)
					tolerance := precision.gradient
					if b.degenerate {
						tolerance = precision.degenerate
					}
					if !(valueError <= precision.value && gradientError <= tolerance) {
						t.Errorf("want at most %g and %g", precision.value, tolerance)
					}
				})
			}
		}
	}
}

// In one dimension D₂ = (difference of means)² + (difference of standard deviations)², here 3² + 2².
func TestOrder2ClosedFormInEveryPrecision(t *testing.T) {
	backend := pureGo(t)
	for _, dtype := range []dtypes.DType{dtypes.Float16, dtypes.BFloat16, dtypes.Float32, dtypes.Float64} {
		d, gradient := differentiate(backend, gomlx.Order2, dtype)([]float64{0, 6}, []float64{1, -1}, 1)
		if !testkit.Within(d, 13, 1e-5) || !floats.EqualApprox(gradient, []float64{1, 5}, 1e-5) {
			t.Errorf("%s: got %g and %v, want 13 and [1 5]", dtype, d, gradient)
		}
	}
}

func TestLossAddsTheTermAndFreezesTheAnchor(t *testing.T) {
	// The mean squared error is (1 + 25)/2 = 13 with gradient (−1, 5), and D/(2h) is 13/4 with gradient (1, 5)/4.
	loss := must(gomlx.Loss(losses.MeanSquaredError, gomlx.Order2, 2))
	results := graph.MustExecOnceN(pureGo(t), func(x, label, anchor *graph.Node) []*graph.Node {
		value := loss([]*graph.Node{label, anchor}, []*graph.Node{x})
		return append(graph.Gradient(value, x, anchor), value)
	}, [][]float64{{0}, {6}}, [][]float64{{1}, {1}}, [][]float64{{1}, {-1}})
	for i, want := range [][]float64{{-0.75, 6.25}, {0, 0}, {16.25}} {
		if got := tensors.MustCopyFlatData[float64](results[i]); !floats.EqualApprox(got, want, 1e-12) {
			t.Errorf("result %d is %v, want %v", i, got, want)
		}
	}
}

func TestBadInputIsAnError(t *testing.T) {
	check := func(err error, want string) {
		t.Helper()
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got error %v, want one with %q", err, want)
		}
	}
	for _, h := range []float64{0, -1, 1e-300, math.NaN(), math.Inf(1)} {
		_, err := gomlx.Loss(losses.MeanSquaredError, gomlx.Order1, h)
		check(err, "positive, finite")
	}
	_, err := gomlx.Loss(nil, gomlx.Order1, 1)
	check(err, "nil")
	_, err = gomlx.Loss(losses.MeanSquaredError, nil, 1)
	check(err, "nil")

	backend, row := pureGo(t), [][]float32{{1, 2}}
	for _, term := range terms {
		loss := must(gomlx.Loss(losses.MeanSquaredError, term, 1))
		exec := graph.MustNewExec(backend, func(nodes []*graph.Node) *graph.Node { return loss(nodes[1:], nodes[:1]) })
		for _, c := range []struct {
			want string
			args []any // The outputs, then the labels.
		}{
			{"append the anchor", []any{row, row}},
			{"same network and batch", []any{row, row, [][]float32{{1}, {2}}}},
			{"same network and batch", []any{row, row, [][]float64{{1, 2}}}},
			{"floating-point matrix", []any{row[0], row[0], row[0]}},
			{"floating-point matrix", []any{[][]int32{{1}}, row, [][]int32{{1}}}},
		} {
			_, err := exec.Exec(c.args...)
			check(err, c.want)
		}
	}
}
