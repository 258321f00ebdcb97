// Package gomlx gives the Wasserstein proximal terms of Li, Lin and Montúfar, "Affine Natural Proximal Learning",
// as a GoMLX loss, for networks and accelerators beyond the engine in Monge's package nn.
//
// Like GoMLX's own graph functions, the terms report a wrong shape by raising an error while the graph is built.
// GoMLX's Exec and TrainStep return it as an ordinary error.
package gomlx

import (
	"errors"
	"fmt"
	"math"

	"github.com/gomlx/gomlx/pkg/core/dtypes"
	"github.com/gomlx/gomlx/pkg/core/graph"
	"github.com/gomlx/gomlx/pkg/ml/train/losses"
	"github.com/gomlx/gomlx/pkg/support/exceptions"
)

// A Term builds the scalar D(outputs, anchor) from two floating-point nodes of shape [batch, d].
// The anchor holds the outputs on the same batch before its first inner step. No gradient flows into it.
type Term func(outputs, anchor *graph.Node) *graph.Node

// Order1 is the [Term] ‖mean(outputs) − mean(anchor)‖², equation 7 of the paper.
func Order1(outputs, anchor *graph.Node) *graph.Node {
	x, y := operands(outputs, anchor)
	return graph.ConvertDType(meanTerm(x, y), outputs.DType())
}

// Order2 is the [Term] of equation 8: the squared Wasserstein distance between the two Gaussians
// with the means and covariances (divisor B) of outputs and anchor. Its cost grows as the cube of the batch size B.
func Order2(outputs, anchor *graph.Node) *graph.Node {
	x, y := operands(outputs, anchor)
	return graph.ConvertDType(graph.Add(meanTerm(x, y), covarianceTerm(centre(x), centre(y))), outputs.DType())
}

// Loss returns the objective of the paper's Algorithm 2, mean(base) + D/(2h), for a train.Trainer.
// D compares the first prediction with the anchor, which the caller appends to the labels; base sees the other labels.
func Loss(base losses.LossFn, term Term, h float64) (losses.LossFn, error) {
	if base == nil || term == nil {
		return nil, errors.New("gomlx: the base loss or the term is nil: pass a GoMLX loss, and Order1 or Order2")
	}
	weight := 1 / (2 * h)
	if !(h > 0) || math.IsInf(h, 0) || weight > math.MaxFloat32 {
		return nil, fmt.Errorf("gomlx: h is %g: "+
			"use a positive, finite step such as 1, with 1/(2h) in the range of float32", h)
	}
	return func(labels, predictions []*graph.Node) *graph.Node {
		if len(labels) < 2 || len(predictions) == 0 {
			exceptions.Panicf("gomlx: got %d labels and %d predictions: "+
				"return the outputs first, and append the anchor to the labels",
				len(labels), len(predictions))
		}
		last := len(labels) - 1
		penalty := graph.MulScalar(term(predictions[0], labels[last]), weight)
		fit := graph.ReduceAllMean(base(labels[:last:last], predictions))
		return graph.Add(fit, graph.ConvertDType(penalty, fit.DType()))
	}, nil
}

// operands checks a term's arguments, freezes the anchor, and widens 16-bit floats, whose sums keep too few digits.
func operands(outputs, anchor *graph.Node) (x, y *graph.Node) {
	if outputs == nil || anchor == nil {
		exceptions.Panicf("gomlx: the outputs or the anchor are nil: pass two nodes of shape [batch, d]")
	}
	shape := outputs.Shape()
	if shape.Rank() != 2 || shape.Size() == 0 || !shape.DType.IsFloat() {
		exceptions.Panicf("gomlx: the outputs have shape %s: make them a non-empty floating-point matrix [batch, d]",
			shape)
	}
	if !shape.Equal(anchor.Shape()) {
		exceptions.Panicf("gomlx: the anchor has shape %s and the outputs %s: "+
			"take the anchor from the same network and batch",
			anchor.Shape(), shape)
	}
	dtype := dtypes.Float32
	if shape.DType == dtypes.Float64 {
		dtype = dtypes.Float64
	}
	return graph.ConvertDType(outputs, dtype), graph.StopGradient(graph.ConvertDType(anchor, dtype))
}

// meanTerm subtracts before it averages, so that a common offset costs no digits.
func meanTerm(outputs, anchor *graph.Node) *graph.Node {
	return squaredNorm(graph.ReduceMean(graph.Sub(outputs, anchor), 0))
}

// covarianceTerm is (‖X‖² + ‖Y‖² − 2⟨X, PY⟩)/B for centred X and Y, with P = polar(XYᵀ).
// P maximises the inner product, so holding it fixed leaves the gradient exact.
func covarianceTerm(x, y *graph.Node) *graph.Node {
	p := graph.StopGradient(polar(timesTranspose(normalise(x), normalise(y))))
	py := graph.MatMul(p, y)
	// Regrouped as ‖X − PY‖² + (‖Y‖² − ‖PY‖²), so that rounding cannot make it negative.
	unmatched := graph.MaxScalar(graph.Sub(squaredNorm(y), squaredNorm(py)), 0)
	return graph.DivScalar(graph.Add(squaredNorm(graph.Sub(x, py)), unmatched), x.Shape().Dim(0))
}

// centre removes the column means. Removing the first row beforehand makes a constant column exactly zero.
func centre(x *graph.Node) *graph.Node {
	x = graph.Sub(x, graph.StopGradient(graph.Slice(x, graph.AxisElem(0))))
	return graph.Sub(x, graph.ReduceAndKeep(x, graph.ReduceMean, 0))
}

func squaredNorm(x *graph.Node) *graph.Node {
	return graph.ReduceAllSum(graph.Square(x))
}
