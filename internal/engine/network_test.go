package engine

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/monge-go/monge/internal/kernel"
	"github.com/monge-go/monge/internal/testkit"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func config(spec string, input Shape, classes, batch int) Config {
	return Config{Input: input, Layers: must(ParseLayers(spec)), Classes: classes, MaxBatch: batch}
}

func noise(seed uint64, n int) []float32 {
	random, xs := rand.New(rand.NewPCG(seed, 1)), make([]float32, n)
	for i := range xs {
		xs[i] = float32(random.NormFloat64())
	}
	return xs
}

// trial is a network with random weights and biases, a full batch, and a gradient in its outputs.
func trial(c Config, kernels kernel.Set) (n *Network, images, gradient []float32) {
	n = must(newWith(c, kernels))
	n.Initialise(1)
	tensors := n.Export()
	for i := 1; i < len(tensors); i += 2 {
		for j, x := range noise(uint64(i), len(tensors[i].Weights)) {
			tensors[i].Weights[j] = x / 4
		}
	}
	must(0, n.Import(tensors))
	return n, noise(2, c.MaxBatch*c.Input.Size()), noise(3, c.MaxBatch*c.Classes)
}

func smallTrial() (n *Network, images, gradient []float32) {
	return trial(config("conv4,pool,conv5,dense40", Shape{3, 6, 5}, 3, 35), kernel.Available()[0])
}

func step(n *Network, images, gradient []float32, sgd SGD) float64 {
	must(n.Forward(images))
	return must(n.Step(gradient, sgd))
}

func state(n *Network) (weights, momentum []float64) {
	for _, t := range n.Export() {
		weights, momentum = append(weights, widen(t.Weights)...), append(momentum, widen(t.Momentum)...)
	}
	return weights, momentum
}

func checkClose(t *testing.T, what string, got, want []float64) {
	t.Helper()
	if miss := floats.Distance(got, want, 2); !(miss <= 1e-5*floats.Norm(want, 2)) {
		t.Errorf("%s: relative error %g", what, miss/floats.Norm(want, 2))
	}
}

// checkGradient compares every set of kernels with the plain network and its finite differences.
func checkGradient(t *testing.T, c Config) {
	n, images, gradient := trial(c, kernel.Available()[0])
	p := plain(n)
	outputs := p.forward(images)
	const h = 1e-8
	var directions [][]float64
	var slopes []float64
	for i, weights := range p.weights {
		directions = append(directions, widen(noise(uint64(10+i), len(weights))))
		p.weights[i] = floats.AddScaledTo(make([]float64, len(weights)), weights, h, directions[i])
		slopes = append(slopes, (floats.Dot(p.forward(images), widen(gradient))-floats.Dot(outputs, widen(gradient)))/h)
		p.weights[i] = weights
	}
	var first []float64
	for _, kernels := range kernel.Available() {
		n, _, _ = trial(c, kernels)
		checkClose(t, kernels.Name+" outputs", widen(must(n.Forward(images))), outputs)
		norm := must(n.Step(gradient, SGD{})) // the momentum is now the gradient
		for i, tensor := range n.Export() {
			g := widen(tensor.Momentum)
			if got := floats.Dot(g, directions[i]); !testkit.Within(got, slopes[i], 1e-4*floats.Norm(g, 2)+1e-5) {
				t.Errorf("%s: slope in %s is %g, finite differences give %g", kernels.Name, tensor.Name, got, slopes[i])
			}
		}
		_, g := state(n)
		checkClose(t, kernels.Name+" norm", []float64{norm}, []float64{floats.Norm(g, 2)})
		if first == nil {
			first = g
		}
		checkClose(t, kernels.Name+" gradient", g, first)
	}
}

func TestGradients(t *testing.T) {
	for _, c := range []Config{
		config("conv32,pool,conv32,pool,dense64,dense64", Shape{3, 8, 8}, 10, 3),
		config("conv3,pool,conv2,dense5", Shape{1, 19, 21}, 2, 2),
		config("conv33,conv35x1,conv3x5,pool", Shape{2, 3, 5}, 4, 2),
		config("conv2x7,conv2,pool,pool,pool,pool", Shape{5, 17, 33}, 3, 1),
		config("pool,pool,conv4,pool,dense3", Shape{17, 9, 11}, 2, 19),
		config("dense33,dense7", Shape{3, 5, 11}, 37, 70),
		config("conv4x15", Shape{1, 1, 1}, 1, 5),
		config("none", Shape{1, 1, 1}, 2, 1),
	} {
		t.Run(FormatLayers(c.Layers), func(t *testing.T) { checkGradient(t, c) })
	}
}

func TestGradientsOfRandomNetworks(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 5))
	upTo := func(n int) int { return 1 + random.IntN(n) }
	for range 25 {
		c := Config{Input: Shape{upTo(6), upTo(9), upTo(9)}, Classes: upTo(40), MaxBatch: upTo(10)}
		for range random.IntN(5) {
			c.Layers = append(c.Layers, Layer{Kind: Pool})
			if random.IntN(2) == 0 || c.Check() != nil {
				c.Layers[len(c.Layers)-1] = Layer{Conv, upTo(6), 2*upTo(3) - 1}
			}
		}
		for range random.IntN(3) {
			c.Layers = append(c.Layers, Layer{Kind: Dense, Width: upTo(40)})
		}
		t.Run(fmt.Sprint(c), func(t *testing.T) { checkGradient(t, c) })
	}
}

func TestMomentumAndClipping(t *testing.T) {
	for _, kernels := range kernel.Available() {
		c := config("conv4,pool,dense9", Shape{2, 4, 4}, 3, 5)
		n, images, gradient := trial(c, kernels)
		for _, clip := range []float64{0, 0.5, 1e6} {
			probe := must(New(c))
			must(0, probe.Import(n.Export()))
			norm := step(probe, images, gradient, SGD{})
			_, g := state(probe)
			if clip > 0 {
				floats.Scale(min(1, clip/norm), g)
			}
			w, v := state(n)
			floats.AddScaledTo(v, g, 0.9, v)
			floats.AddScaled(w, -0.01, v)
			step(n, images, gradient, SGD{Rate: 0.01, Momentum: 0.9, Clip: clip})
			gotW, gotV := state(n)
			checkClose(t, kernels.Name+" weights", gotW, w)
			checkClose(t, kernels.Name+" momentum", gotV, v)
		}
	}
}

func TestNormIsThatOfAStepAndMovesNothing(t *testing.T) {
	n, images, gradient := trial(config("conv4,pool,dense9", Shape{2, 4, 4}, 3, 5), kernel.Available()[0])
	before, _ := state(n)
	must(n.Forward(images))
	norm := must(n.Norm(gradient))
	if _, err := n.Norm(gradient); err == nil {
		t.Error("the activations were used twice")
	}
	after, _ := state(n)
	checkClose(t, "weights", after, before)
	if want := step(n, images, gradient, SGD{}); norm != want {
		t.Errorf("the norm is %g, and a step's %g", norm, want)
	}
}

func TestIdleMomentumSkipsDenormals(t *testing.T) {
	for _, kernels := range kernel.Available() {
		n, images, gradient := trial(config("conv2", Shape{1, 2, 2}, 2, 1), kernels)
		step(n, images, gradient, SGD{})
		clear(gradient)
		step(n, images, gradient, SGD{Momentum: 1e-36})
		if _, v := state(n); floats.Norm(v, 1) != 0 {
			t.Errorf("%s keeps momentum of size %g", kernels.Name, floats.Norm(v, 1))
		}
	}
}

// A bad batch must change nothing, not even through what it leaves behind for a smaller one.
func TestNonFiniteGradientLeavesNoTrace(t *testing.T) {
	sgd := SGD{Rate: 0.01, Momentum: 0.9, Clip: 1}
	for _, bad := range []float64{math.NaN(), math.Inf(1), 1e38} {
		n, images, gradient := smallTrial()
		fresh, _, _ := smallTrial()
		gradient[20] = float32(bad)
		if norm := step(n, images, gradient, sgd); norm <= math.MaxFloat64 {
			t.Errorf("a gradient of %g has norm %g", bad, norm)
		}
		images, gradient = images[:2*n.config.Input.Size()], gradient[:2*n.config.Classes]
		if step(n, images, gradient, sgd) != step(fresh, images, gradient, sgd) ||
			!reflect.DeepEqual(n.Export(), fresh.Export()) {
			t.Errorf("a gradient of %g changed the network", bad)
		}
	}
}

func TestCoresAndRestartsChangeNothing(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	sgd := SGD{Rate: 0.01, Momentum: 0.9, Clip: 1}
	unbroken, images, gradient := smallTrial()
	restarted, _, _ := smallTrial()
	for _, cores := range []int{2, 3, 8} {
		runtime.GOMAXPROCS(cores)
		tensors := restarted.Export()
		slices.Reverse(tensors)
		restarted = must(New(unbroken.config))
		must(0, restarted.Import(tensors))
		if step(unbroken, images, gradient, sgd) != step(restarted, images, gradient, sgd) ||
			!reflect.DeepEqual(unbroken.Export(), restarted.Export()) {
			t.Errorf("%d cores give another result", cores)
		}
	}
}

func TestStepDoesNotAllocate(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	n, images, gradient := smallTrial()
	if count := testing.AllocsPerRun(50, func() { step(n, images, gradient, SGD{Rate: 1e-4, Clip: 1}) }); count != 0 {
		t.Errorf("%g allocations a step", count)
	}
}

func TestHeInitialisation(t *testing.T) {
	n := must(New(config("conv64x5,dense100", Shape{4, 2, 2}, 50, 1)))
	n.Initialise(7)
	for _, tensor := range n.Export() {
		want := 2 * float64(tensor.Shape[0]) // the squares of a unit's weights sum to about 2
		if len(tensor.Shape) == 1 {
			want = 0
		}
		if w := widen(tensor.Weights); !testkit.Within(floats.Dot(w, w), want, 0.08*want) {
			t.Errorf("%s has squared norm %g, want %g", tensor.Name, floats.Dot(w, w), want)
		}
	}
}

func checkRefusal(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v, want an error with %q", err, words)
	}
}

func failure[T any](_ T, err error) error { return err }

func TestRefusals(t *testing.T) {
	checkRefusal(t, failure(New(Config{})), "channels")
	checkRefusal(t, failure(New(config("pool,pool", Shape{1, 3, 9}, 2, 1))), "fewer pool")
	checkRefusal(t, failure(New(config("conv65536,dense65536", Shape{MaxWidth, MaxSide, MaxSide}, 2, MaxBatch))), "GiB")

	n, images, gradient := smallTrial()
	checkRefusal(t, failure(n.Step(gradient, SGD{})), "Forward first")
	for _, bad := range [][]float32{nil, images[1:], slices.Concat(images, images)} {
		checkRefusal(t, failure(n.Forward(bad)), "1 to 35 images")
	}
	must(n.Forward(images))
	checkRefusal(t, failure(n.Step(gradient[1:], SGD{})), "105 outputs")
	checkRefusal(t, failure(n.Step(gradient, SGD{Rate: math.NaN()})), "finite rate")

	before := n.Export()
	checkRefusal(t, n.Import(before[1:]), "conv1.weight is missing")
	checkRefusal(t, n.Import(append(n.Export(), Tensor{})), "9 tensors")
	for words, damage := range map[string]func(*Tensor){
		"shape [4]":  func(t *Tensor) { t.Shape[0]++ },
		"3 values":   func(t *Tensor) { t.Momentum = t.Momentum[1:] },
		"not finite": func(t *Tensor) { t.Weights[0] = float32(math.Inf(-1)) },
	} {
		tensors := n.Export()
		clear(tensors[0].Weights)
		damage(&tensors[len(tensors)-1])
		checkRefusal(t, n.Import(tensors), words)
	}
	if !reflect.DeepEqual(n.Export(), before) {
		t.Error("a refused import changed the network")
	}
}

func BenchmarkStep(b *testing.B) {
	for _, kernels := range kernel.Available() {
		b.Run(kernels.Name, func(b *testing.B) {
			n, images, gradient := trial(config(DefaultLayers, Shape{3, 32, 32}, 10, 32), kernels)
			for b.Loop() {
				step(n, images, gradient, SGD{Rate: 1e-6, Momentum: 0.95, Clip: 10})
			}
		})
	}
}
