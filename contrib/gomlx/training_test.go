package gomlx_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/gomlx/gomlx/backends"
	"github.com/gomlx/gomlx/pkg/core/dtypes"
	"github.com/gomlx/gomlx/pkg/core/graph"
	"github.com/gomlx/gomlx/pkg/core/tensors"
	"github.com/gomlx/gomlx/pkg/ml/context"
	"github.com/gomlx/gomlx/pkg/ml/layers"
	"github.com/gomlx/gomlx/pkg/ml/train"
	"github.com/gomlx/gomlx/pkg/ml/train/losses"
	"github.com/gomlx/gomlx/pkg/ml/train/optimizers"
	"gonum.org/v1/gonum/floats"

	"github.com/monge-go/monge/contrib/gomlx"
	"github.com/monge-go/monge/nn"
)

// trainDense runs Algorithm 2 on a seeded dense network in float64, and returns its outputs on new points.
// The term's second argument is lastLabel(outputs, anchor).
func trainDense(
	backend backends.Backend, term gomlx.Term, lastLabel func(outputs, anchor []float64, width int) []float64,
) []float64 {
	const size, width, batches, innerSteps = 16, 3, 4, 5
	ctx := context.New().Checked(false)
	ctx.SetParam(context.ParamInitialSeed, int64(1))
	network := func(ctx *context.Context, x *graph.Node) *graph.Node {
		x = graph.Tanh(layers.DenseWithBias(ctx.In("hidden"), graph.ConvertDType(x, dtypes.Float64), 8))
		return graph.LogSoftmax(layers.DenseWithBias(ctx.In("output"), x, width))
	}
	model := func(ctx *context.Context, _ any, inputs []*graph.Node) []*graph.Node {
		return []*graph.Node{network(ctx, inputs[0])}
	}
	exec := context.MustNewExec(backend, ctx, network)
	forward := func(x *tensors.Tensor) []float64 { return tensors.MustCopyFlatData[float64](exec.MustExec1(x)) }
	loss := must(gomlx.Loss(losses.SparseCategoricalCrossEntropyLogits, term, 1))
	sgd := optimizers.StochasticGradientDescent().WithLearningRate(0.1).Done()
	trainer := train.NewTrainer(backend, ctx, model, loss, sgd, nil, nil)

	rng := rand.New(rand.NewPCG(5, 6))
	for range batches {
		x, y := quadrants(rng, size)
		anchor := forward(x)
		for range innerSteps {
			last := tensors.FromFlatDataAndDimensions(lastLabel(forward(x), anchor, width), size, width)
			must(trainer.TrainStep(nil, []*tensors.Tensor{x}, []*tensors.Tensor{y, last}))
		}
	}
	x, _ := quadrants(rng, size)
	return forward(x)
}

func TestTrainingFollowsTheGradientsOfPackageNN(t *testing.T) {
	backend := pureGo(t)
	// The gradient of ⟨outputs, g⟩ is g, which feeds the reference gradient into back-propagation.
	reference := func(proximal nn.Proximal) []float64 {
		inner := func(outputs, g *graph.Node) *graph.Node { return graph.ReduceAllSum(graph.Mul(outputs, g)) }
		return trainDense(backend, inner, func(outputs, anchor []float64, width int) []float64 {
			_, gradient, err := proximal.Term(outputs, anchor, width)
			return must(gradient, err)
		})
	}
	plain := reference(nn.None)
	for name, term := range terms {
		got := trainDense(backend, term, func(_, anchor []float64, _ int) []float64 { return anchor })
		want := reference(name)
		if floats.HasNaN(got) || floats.HasNaN(want) { // which the distance in the maximum norm passes over
			t.Fatalf("%s: got %v, want %v", name, got, want)
		}
		fromReference, fromPlain := floats.Distance(got, want, math.Inf(1)), floats.Distance(got, plain, math.Inf(1))
		t.Logf("%s: %.1e from the reference, %.1e from plain SGD", name, fromReference, fromPlain)
		if !(fromReference < 1e-10 && fromPlain > 1e-2) {
			t.Errorf("%s: want under 1e-10 and over 1e-2", name)
		}
	}
}
