package engine

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
)

// A Tensor is a parameter with its momentum, in PyTorch's layout: filter,
// channel, row, column for a convolution, and unit, input for a dense layer,
// whose inputs are ordered as by torch.flatten.
type Tensor struct {
	// Name is conv1, conv2, …, dense1, dense2, … or output, then .weight or .bias.
	Name     string
	Shape    []int
	Weights  []float32
	Momentum []float32 // nil means zero to Import
}

// A parameter is a Tensor over a layer's own storage.
type parameter struct {
	Tensor
	fanIn int // zero for a bias
	place func(i int) int
}

func (p parameter) size() int { return p.Shape[0] * max(1, p.fanIn) }

func (n *Network) parameters() []parameter {
	var all []parameter
	add := func(
		name string, shape []int, fanIn int, weights, momentum []float32,
		place func(unit, i int) int, biasPlace func(int) int,
	) {
		all = append(all,
			parameter{Tensor{name + ".weight", shape, weights, momentum}, fanIn, func(i int) int {
				return place(i/fanIn, i%fanIn)
			}},
			parameter{Tensor{name + ".bias", []int{shape[0]}, weights, momentum}, 0, biasPlace})
	}
	for i, l := range n.convs {
		shape := []int{l.Width, l.from.Channels, l.Kernel, l.Kernel}
		add(fmt.Sprint("conv", i+1), shape, len(l.terms), l.weights, l.momentum, l.place, l.biasPlace)
	}
	for i, l := range n.denses {
		name := fmt.Sprint("dense", i+1)
		if l.linear {
			name = "output"
		}
		add(name, []int{l.units, l.from.Size()}, l.from.Size(), l.weights, l.momentum, l.place, l.biasPlace)
	}
	return all
}

// Initialise draws each weight from N(0, 2/fan-in) and zeroes biases and
// momentum (He, Zhang, Ren and Sun, "Delving Deep into Rectifiers").
func (n *Network) Initialise(seed uint64) {
	random := rand.New(rand.NewPCG(seed, 0))
	for _, p := range n.parameters() {
		for i := range p.size() {
			weight, place := 0.0, p.place(i)
			if p.fanIn > 0 {
				weight = random.NormFloat64() * math.Sqrt(2/float64(p.fanIn))
			}
			p.Weights[place], p.Momentum[place] = float32(weight), 0
		}
	}
	n.weightsReplaced()
}

// Export copies out the parameters, from the first layer to the last, each weight before its bias.
func (n *Network) Export() []Tensor {
	var tensors []Tensor
	for _, p := range n.parameters() {
		t := Tensor{p.Name, p.Shape, make([]float32, p.size()), make([]float32, p.size())}
		for i := range t.Weights {
			place := p.place(i)
			t.Weights[i], t.Momentum[i] = p.Weights[place], p.Momentum[place]
		}
		tensors = append(tensors, t)
	}
	return tensors
}

// Import replaces the parameters with tensors like those of Export, in any
// order. After an error the network is unchanged.
func (n *Network) Import(tensors []Tensor) error {
	parameters := n.parameters()
	ordered := make([]Tensor, len(parameters))
	for i, p := range parameters {
		found := slices.IndexFunc(tensors, func(t Tensor) bool { return t.Name == p.Name })
		if found < 0 {
			return fmt.Errorf("the tensor %s is missing: the weights belong to another network", p.Name)
		}
		ordered[i] = tensors[found]
		if err := p.accepts(ordered[i]); err != nil {
			return err
		}
	}
	if len(tensors) != len(parameters) {
		return fmt.Errorf("there are %d tensors, not %d: the weights belong to another network",
			len(tensors), len(parameters))
	}
	for k, p := range parameters {
		for i, weight := range ordered[k].Weights {
			place := p.place(i)
			p.Weights[place], p.Momentum[place] = weight, 0
			if ordered[k].Momentum != nil {
				p.Momentum[place] = ordered[k].Momentum[i]
			}
		}
	}
	n.weightsReplaced()
	return nil
}

func (p parameter) accepts(t Tensor) error {
	notFinite := func(x float32) bool { return x-x != 0 }
	switch {
	case !slices.Equal(t.Shape, p.Shape):
		return fmt.Errorf("the tensor %s has shape %v, not %v: the weights belong to another network",
			t.Name, t.Shape, p.Shape)
	case len(t.Weights) != p.size() || t.Momentum != nil && len(t.Momentum) != p.size():
		return fmt.Errorf("the tensor %s does not hold the %d values of its shape: the weights are damaged",
			t.Name, p.size())
	case slices.ContainsFunc(t.Weights, notFinite) || slices.ContainsFunc(t.Momentum, notFinite):
		return fmt.Errorf("the tensor %s holds a value that is not finite: the weights are damaged", t.Name)
	}
	return nil
}

func (n *Network) weightsReplaced() {
	n.count = 0
	for _, l := range n.convs {
		l.transpose()
	}
}
