package nn

import (
	"context"
	"errors"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/monge-go/monge/internal/engine"
)

// A Network classifies images. Get one from [Checkpoint.Network]. It is safe for concurrent use.
type Network struct {
	shape   Shape
	classes []string
	levels  [][256]float32 // the standardised value of each byte, by channel
	batch   int

	mutex   sync.Mutex
	engine  *engine.Network
	inputs  []float32
	outputs []float64
}

// newNetwork returns the network that d describes, with zero weights and room for a batch.
func newNetwork(d description, batch int) (*Network, error) {
	layers, err := engine.ParseLayers(d.Options.Layers)
	if err != nil {
		return nil, err
	}
	e, err := engine.New(engine.Config{
		Input: engine.Shape(d.Shape), Layers: layers, Classes: len(d.Classes), MaxBatch: batch,
	})
	if err != nil {
		return nil, err
	}
	n := &Network{
		shape: d.Shape, classes: d.Classes, levels: make([][256]float32, len(d.Scales)), batch: batch,
		engine: e, inputs: make([]float32, batch*d.Shape.size()), outputs: make([]float64, batch*len(d.Classes)),
	}
	for c, scale := range d.Scales {
		for pixel := range n.levels[c] {
			n.levels[c][pixel] = float32((float64(pixel) - scale.Mean) / scale.Deviation)
		}
	}
	return n, nil
}

// Shape is the size of the images that the network takes.
func (n *Network) Shape() Shape { return n.shape }

// Classes returns the names of the classes, by label.
func (n *Network) Classes() []string { return slices.Clone(n.classes) }

// A Prediction is the most probable class of an image.
type Prediction struct {
	// Label is an index into [Network.Classes], and Class the name there.
	Label int
	Class string
	// Probabilities holds that of every class, by label.
	Probabilities []float64
}

// Predict classifies images of the network's [Shape]. It standardises them as the training images were.
func (n *Network) Predict(ctx context.Context, images [][]uint8) ([]Prediction, error) {
	if n == nil || n.engine == nil {
		return nil, errors.New("the network is empty: get one from Checkpoint.Network")
	}
	if err := n.shape.checkImages(images); err != nil {
		return nil, err
	}
	n.mutex.Lock()
	defer n.mutex.Unlock()
	predictions := make([]Prediction, len(images))
	err := n.eachOutput(ctx, images, func(i int, output []float64) {
		label := floats.MaxIdx(output)
		predictions[i] = Prediction{Label: label, Class: n.classes[label], Probabilities: make([]float64, len(output))}
		for j, logProbability := range output {
			predictions[i].Probabilities[j] = math.Exp(logProbability)
		}
	})
	if err != nil {
		return nil, err
	}
	return predictions, nil
}

// eachOutput visits the log probabilities of each image in turn.
func (n *Network) eachOutput(ctx context.Context, images [][]uint8, visit func(i int, output []float64)) error {
	width := len(n.classes)
	for start := 0; start < len(images); start += n.batch {
		if err := ctx.Err(); err != nil {
			return err
		}
		count := min(n.batch, len(images)-start)
		for i := range count {
			n.load(i, images[start+i])
		}
		outputs, err := n.forward(count)
		if err != nil {
			return err
		}
		for i := range count {
			visit(start+i, outputs[i*width:][:width])
		}
	}
	return nil
}

// load standardises an image into a place of the batch.
func (n *Network) load(place int, image []uint8) {
	inputs, area := n.inputs[place*len(image):], n.shape.Height*n.shape.Width
	for c := range n.levels {
		levels, channel := &n.levels[c], inputs[c*area:][:area]
		for i, pixel := range image[c*area:][:area] {
			channel[i] = levels[pixel]
		}
	}
}

// forward returns f(x, θ), the log probabilities of the first count images loaded.
func (n *Network) forward(count int) ([]float64, error) {
	logits, err := n.engine.Forward(n.inputs[:count*n.shape.size()])
	if err != nil {
		return nil, err
	}
	if !allFinite(logits) {
		return nil, divergence("the network's outputs overflowed")
	}
	width := len(n.classes)
	for start := 0; start < len(logits); start += width {
		logSoftmax(n.outputs[start:][:width], logits[start:][:width])
	}
	return n.outputs[:len(logits)], nil
}

func logSoftmax(dst []float64, logits []float32) {
	largest := float64(slices.Max(logits))
	for j, logit := range logits {
		dst[j] = float64(logit) - largest
	}
	floats.AddConst(-floats.LogSumExp(dst), dst)
}

// logSoftmaxBackward takes a gradient g in the log probabilities to the logits: g − p·Σg.
func logSoftmaxBackward(dst []float32, gradient, logProbabilities []float64) {
	// Less than this moves no weight, and its products would be slow denormal numbers.
	const negligible = 1e-20
	sum := floats.Sum(gradient)
	for j, g := range gradient {
		if g -= math.Exp(logProbabilities[j]) * sum; math.Abs(g) < negligible {
			g = 0
		}
		dst[j] = float32(g)
	}
}
