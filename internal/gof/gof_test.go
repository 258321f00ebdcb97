package gof_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/monge-go/monge/empirical"
	"github.com/monge-go/monge/internal/family"
	"github.com/monge-go/monge/internal/gof"
	"github.com/monge-go/monge/internal/summary"
	"github.com/monge-go/monge/internal/testkit"
)

// textbook is the sums over ranks. Each term holds its share of the constant, so that they cancel little.
func textbook(m family.Mixture, sorted []float64) gof.Statistics {
	n := float64(len(sorted))
	s := gof.Statistics{CvM: 1 / (12 * n)}
	for i, x := range sorted {
		tail, rank := m.Tail(x), float64(i)+0.5
		off := tail.Side(false) - rank/n
		s.KS, s.CvM = max(s.KS, math.Abs(off)+0.5/n), s.CvM+off*off
		s.AD -= 1 + 2*(rank*tail.LogSide(false)+(n-rank)*tail.LogSide(true))/n
	}
	return s
}

func TestStatisticsEqualTheTextbookSums(t *testing.T) {
	for _, f := range family.Continuous() {
		m := family.Mixture{f.Component(0.4, f.Place(-1, 0.8)), f.Component(0.6, f.Place(1, 0.3))}
		for _, n := range []int{1, 50, 60_000} {
			rng, values := rand.New(rand.NewPCG(1, 1)), make([]float64, n)
			for i := range values {
				if values[i] = m.Draw(rng); i%10 == 9 {
					values[i] = values[i-1]
				}
			}
			slices.Sort(values)
			data, err := empirical.FromValues(values)
			if err != nil {
				t.Fatal(err)
			}
			got, want := gof.Measure(m, summary.New(data.Points())), textbook(m, values)
			if !(math.Abs(got.KS/want.KS-1)+math.Abs(got.CvM/want.CvM-1)+math.Abs(got.AD/want.AD-1) < 1e-7) {
				t.Errorf("%s, n = %d: got %v, want %v", f.Name, n, got, want)
			}
		}
	}
}

func TestAndersonDarlingIsInfiniteOnlyOutsideTheSupport(t *testing.T) {
	s := summary.New([]float64{-100, 1, 2}, []float64{1, 1, 1})
	normal := family.Mixture{family.Normal.Component(1, []float64{0, 1})}
	if got, want := gof.Measure(normal, s).AD, textbook(normal, s.Values).AD; !testkit.Within(got, want, 1e-12*want) {
		t.Errorf("far in a tail: got %g, want %g", got, want)
	}
	if got := gof.Measure(family.Mixture{family.Exponential.Component(1, []float64{1})}, s).AD; !math.IsInf(got, 1) {
		t.Errorf("outside the support: got %g", got)
	}
}
