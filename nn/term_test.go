package nn

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"

	"github.com/monge-go/monge/internal/testkit"
)

func normals(count int, seed uint64) []float64 {
	random, values := rand.New(rand.NewPCG(seed, uint64(count))), make([]float64, count)
	for i := range values {
		values[i] = random.NormFloat64()
	}
	return values
}

func term(p Proximal, outputs, anchor []float64, width int) (float64, []float64) {
	d, gradient, err := p.Term(outputs, anchor, width)
	return must(d, err), gradient
}

var termSizes = [][2]int{{1, 1}, {1, 10}, {2, 10}, {5, 10}, {10, 10}, {11, 10}, {32, 10}, {7, 1}}

func TestTermGradients(t *testing.T) {
	for _, size := range termSizes {
		count, width := size[0]*size[1], size[1]
		random, other, constant := normals(count, 1), normals(count, 2), slices.Repeat(normals(width, 3), size[0])
		for name, pair := range map[string][2][]float64{
			"random": {random, other}, "at the anchor": {random, random},
			"constant outputs": {constant, other}, "constant anchor": {random, constant},
			"both constant": {constant, constant},
		} {
			for _, p := range []Proximal{None, Order1, Order2} {
				_, got := term(p, pair[0], pair[1], width)
				want := fd.Gradient(nil, func(x []float64) float64 {
					d, _ := term(p, x, pair[1], width)
					return d
				}, pair[0], &fd.Settings{Formula: fd.Central})
				if !floats.EqualApprox(got, want, 1e-7) {
					t.Errorf("%s, %s, %v: the gradient is off by %g",
						p, name, size, floats.Distance(got, want, math.Inf(1)))
				}
			}
		}
	}
}

// Scaling about the mean by s ≥ 0 and shifting by c is an optimal map, of cost (s − 1)²·tr Σ + ‖c‖².
func TestTermsOfAScaledAndShiftedAnchor(t *testing.T) {
	for _, size := range termSizes {
		rows, width := size[0], size[1]
		y, _ := centred(normals(rows*width, 1), width)
		values, shift := y.RawMatrix().Data, normals(width, 2)
		for _, unit := range []float64{1e-9, 1, 1e12} {
			for _, scale := range []float64{0, 0.5, 3} {
				var anchor, outputs []float64
				for i, v := range values {
					anchor = append(anchor, unit*(1e7+v))
					outputs = append(outputs, unit*(1e7+scale*v+shift[i%width]))
				}
				means := floats.Dot(shift, shift)
				spreads := (scale - 1) * (scale - 1) * floats.Dot(values, values) / float64(rows)
				for p, want := range map[Proximal]float64{Order1: means, Order2: means + spreads} {
					if d, _ := term(p, outputs, anchor, width); !testkit.Within(d/(unit*unit), want, 1e-6*want) {
						t.Errorf("%s, %v, unit %g, scale %g: got %g, want %g",
							p, size, unit, scale, d/(unit*unit), want)
					}
				}
			}
		}
	}
}

func TestOrder2IsSymmetricAndBoundedByAnyPairing(t *testing.T) {
	for seed := range uint64(80) {
		size := termSizes[int(seed)%len(termSizes)]
		x, y := normals(size[0]*size[1], 2*seed), normals(size[0]*size[1], 2*seed+1)
		there, _ := term(Order2, x, y, size[1])
		back, _ := term(Order2, y, x, size[1])
		means, _ := term(Order1, x, y, size[1])
		paired := math.Pow(floats.Distance(x, y, 2), 2) / float64(size[0])
		if !testkit.Within(there, back, 1e-12) || !(means <= there && there < paired+1e-12) {
			t.Errorf("seed %d: %g and %g, with bounds %g and %g", seed, there, back, means, paired)
		}
	}
}

func TestTermRefusesBadInput(t *testing.T) {
	two := []float64{1, 2}
	for _, c := range []struct {
		outputs, anchor []float64
		width           int
		words           string
	}{
		{nil, nil, 1, "rows"}, {two, two, 0, "rows"}, {two, two, 3, "rows"}, {two, two[:1], 1, "rows"},
		{two, []float64{1, math.NaN()}, 1, "NaN"}, {[]float64{1e300, -1e300}, two, 1, "overflows"},
		{[]float64{1e308, -1e308}, []float64{1e308, -1e308}, 1, "overflows"},
	} {
		_, _, err := Order2.Term(c.outputs, c.anchor, c.width)
		wantError(t, err, c.words)
	}
}

func BenchmarkOrder2(b *testing.B) {
	anchor, outputs, gradient := Order2.at(normals(320, 1), 10), normals(320, 2), make([]float64, 320)
	for b.Loop() {
		anchor.distance(gradient, outputs)
	}
}
