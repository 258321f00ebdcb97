package summary_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/monge-go/monge/internal/summary"
	"github.com/monge-go/monge/internal/testkit"
)

// sample is weighted normal values with a tight cluster at 0.3, a heavy tie at 1 and a gap above 10.
func sample(n int) *summary.Sample {
	rng := rand.New(rand.NewPCG(1, uint64(n)))
	values := []float64{1}
	for i := range n {
		switch x := rng.NormFloat64(); {
		case i%100 == 0:
			values = append(values, 0.3+1e-7*x)
		case i%7 == 0:
			values = append(values, 50+x)
		default:
			values = append(values, x)
		}
	}
	slices.Sort(values)
	weights := make([]float64, len(values))
	for i, x := range values {
		if weights[i] = float64(1 + rng.IntN(2)); x == 1 {
			weights[i] = float64(1 + n/20)
		}
	}
	return summary.New(values, weights)
}

func TestRanksAgreeWithCumulativeSums(t *testing.T) {
	for _, n := range []int{1, 63, 64, 1000} {
		s, below := sample(n), 0.0
		for i, w := range s.Weights {
			if s.Below(i) != below || s.Rank((below+w/2)/s.Total) != i || s.Weight(i, s.Len()) != s.Total-below {
				t.Fatalf("n = %d: value %d has %g below it, not %g", n, i, below, s.Below(i))
			}
			below += w
		}
	}
}

func TestCellsCoverTheSampleAndStayFew(t *testing.T) {
	for _, n := range []int{50, 5000, 1_000_000} {
		s := sample(n)
		cells, next := s.Cut(100), 0
		for _, c := range cells {
			if c.From != next || c.Len() < 1 {
				t.Fatalf("n = %d: cell %v follows index %d", n, c, next)
			}
			next = c.To
		}
		if next != s.Len() || len(cells) > 450 || cells[0].Len() != 1 || cells[len(cells)-1].Len() != 1 {
			t.Errorf("n = %d: %d cells end at %d", n, len(cells), next)
		}
	}
}

func TestBinsResolveClustersTiesAndGaps(t *testing.T) {
	s := sample(200_000)
	values, weights, bins := s.Bins(s.Cut(100))
	total, inCluster := floats.Sum(weights), 0.0
	for _, b := range bins {
		if total += b.Weight; b.Lower < 25 && b.Upper > 25 {
			t.Errorf("%v spans the gap", b)
		}
		if b.Lower > 0.3-1e-5 && b.Upper < 0.3+1e-5 {
			inCluster += b.Weight
		}
	}
	if total != s.Total || !slices.Contains(values, 1) || inCluster < 2500 {
		t.Errorf("weight %g of %g, of which %g in the cluster; points %v", total, s.Total, inCluster, values)
	}
}

func TestNodesSumSmoothFunctionsNearlyExactly(t *testing.T) {
	s := sample(200_000)
	mean := func(values, weights []float64) (sum float64) {
		for i, x := range values {
			sum += weights[i] * math.Sin(2*x) / s.Total
		}
		return sum
	}
	if got, want := mean(s.Nodes(s.Cut(150))), mean(s.Values, s.Weights); !testkit.Within(got, want, 1e-8) {
		t.Errorf("got %.12g, want %.12g", got, want)
	}
}
