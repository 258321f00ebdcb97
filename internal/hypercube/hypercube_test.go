package hypercube

import (
	"context"
	"errors"
	"math"
	"math/bits"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/monge-go/monge/internal/testkit"
)

// randomTerms have up to this many variables each.
func randomTerms(rng *rand.Rand, count, variables, order int) []uint32 {
	terms := make([]uint32, count)
	for i := range terms {
		for range order {
			terms[i] |= 1 << rng.IntN(variables)
		}
	}
	return terms
}

func normals(rng *rand.Rand, count int, spread float64) []float64 {
	v := make([]float64, count)
	for i := range v {
		v[i] = spread * rng.NormFloat64()
	}
	return v
}

func valuesByDefinition(variables int, terms []uint32, coefficients []float64) []float64 {
	values := make([]float64, 1<<variables)
	for x := range values {
		for i, term := range terms {
			values[x] += coefficients[i] * Parity(term, uint32(x))
		}
	}
	return values
}

func TestTransformMatchesItsDefinition(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 0))
	for variables := range 9 {
		v, terms := normals(rng, 1<<variables, 1), make([]uint32, 1<<variables)
		for i := range terms {
			terms[i] = uint32(i)
		}
		want := valuesByDefinition(variables, terms, v)
		if Transform(v); !floats.EqualApprox(v, want, 1e-12) {
			t.Errorf("%d variables: got %v, want %v", variables, v, want)
		}
	}
}

func TestWalkShowsEveryValue(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 0))
	for _, variables := range []int{1, 5, 12, 13, 17} {
		terms, coefficients := append(randomTerms(rng, 20, variables, 4), 0), normals(rng, 21, 1)
		got, want := make([]float64, 1<<variables), valuesByDefinition(variables, terms, coefficients)
		err := Walk(t.Context(), variables, terms, coefficients, func(first uint32, values []float64) {
			floats.Add(got[first:][:BlockSize(variables)], values)
		})
		if err != nil || !floats.EqualApprox(got, want, 1e-12) {
			t.Errorf("%d variables: wrong values, or the error %v", variables, err)
		}
		half := len(want) / 2
		if Values(got[:half], terms, coefficients, uint32(half)); !floats.EqualApprox(got[:half], want[half:], 1e-12) {
			t.Errorf("%d variables: wrong values on the upper half", variables)
		}
	}
}

func TestMomentsMatchBruteForceAtAnyStrength(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 0))
	for _, variables := range []int{1, 4, 12, 14} {
		for _, order := range []int{2, 4} {
			for _, spread := range []float64{0.3, 10, 30, 1e4} {
				terms, theta := randomTerms(rng, 40, variables, order), normals(rng, 40, spread)
				wanted := append([]uint32{0}, randomTerms(rng, 15, variables, 5)...)
				got := make([]float64, len(wanted))
				logZ, err := NewFamily(variables, terms, wanted).Moments(t.Context(), got, theta, nil)
				values := valuesByDefinition(variables, terms, theta)
				wantLogZ, want := floats.LogSumExp(values), make([]float64, len(wanted))
				for x, value := range values {
					p := math.Exp(value - wantLogZ)
					for i, term := range wanted {
						want[i] += p * Parity(term, uint32(x))
					}
				}
				tolerance := 1e-12 * (1 + spread)
				if err != nil || !testkit.Within(logZ, wantLogZ, tolerance) ||
					!floats.EqualApprox(got, want, tolerance) {
					t.Errorf("%d variables, order %d, spread %g: got %v, %v, %v; want %v, %v",
						variables, order, spread, logZ, got, err, wantLogZ, want)
				}
			}
		}
	}
}

// An open chain has Z = 2·Π 2cosh θ_i, and its ends have the correlation Π tanh θ_i.
func TestChainOnAnyNumberOfCores(t *testing.T) {
	const variables = 22
	theta := normals(rand.New(rand.NewPCG(4, 0)), variables-1, 3)
	var terms []uint32
	wantLogZ, wantEnds := math.Ln2, 1.0
	for i, coupling := range theta {
		terms = append(terms, 3<<i)
		wantLogZ += math.Log(2 * math.Cosh(coupling))
		wantEnds *= math.Tanh(coupling)
	}
	family := NewFamily(variables, terms, []uint32{0, 1 | 1<<(variables-1)})
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	var results [][]float64
	for _, cores := range []int{1, 5} {
		runtime.GOMAXPROCS(cores)
		got, fractions := make([]float64, 2), []float64{}
		logZ, err := family.Moments(t.Context(), got, theta, func(done float64) { fractions = append(fractions, done) })
		if err != nil || !floats.EqualApprox([]float64{logZ, got[1]}, []float64{wantLogZ, wantEnds}, 1e-13) {
			t.Errorf("got %v, %v, %v; want %v, %v", logZ, got[1], err, wantLogZ, wantEnds)
		}
		if !slices.IsSorted(fractions) || fractions[len(fractions)-1] != 1 {
			t.Errorf("the progress was %v", fractions)
		}
		results = append(results, append(got, logZ))
	}
	if !slices.Equal(results[0], results[1]) {
		t.Errorf("the results differ with the cores: %v", results)
	}
}

func TestCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	terms, theta := []uint32{1 << 29}, []float64{1}
	if err := Walk(ctx, 30, terms, theta, func(uint32, []float64) { cancel() }); !errors.Is(err, context.Canceled) {
		t.Errorf("Walk returned %v", err)
	}
	_, err := NewFamily(30, terms, []uint32{0}).Moments(ctx, []float64{0}, theta, nil)
	if !errors.Is(err, context.Canceled) {
		t.Errorf("Moments returned %v", err)
	}
}

func BenchmarkPairwiseMoments(b *testing.B) {
	const variables = 20
	var terms, wanted []uint32
	for term := range uint32(1 << variables) {
		if size := bits.OnesCount32(term); size <= 4 {
			if wanted = append(wanted, term); size == 1 || size == 2 {
				terms = append(terms, term)
			}
		}
	}
	family := NewFamily(variables, terms, wanted)
	theta := normals(rand.New(rand.NewPCG(5, 0)), len(terms), 0.2)
	moments := make([]float64, len(wanted))
	for b.Loop() {
		if _, err := family.Moments(b.Context(), moments, theta, nil); err != nil {
			b.Fatal(err)
		}
	}
}
