package engine_test

import (
	"fmt"

	"github.com/monge-go/monge/internal/engine"
)

// Least squares on one image: the gradient of ½(output − 3)² is output − 3.
func Example() {
	layers, _ := engine.ParseLayers("conv4,pool,dense8")
	shape := engine.Shape{Channels: 1, Height: 2, Width: 2}
	network, _ := engine.New(engine.Config{Input: shape, Layers: layers, Classes: 1, MaxBatch: 1})
	network.Initialise(1)
	image := []float32{1, 0, 0, -1}
	for range 200 {
		outputs, _ := network.Forward(image)
		_, _ = network.Step([]float32{outputs[0] - 3}, engine.SGD{Rate: 0.01, Momentum: 0.5, Clip: 10})
	}
	outputs, _ := network.Forward(image)
	fmt.Printf("%.3f\n", outputs[0])
	// Output: 3.000
}
