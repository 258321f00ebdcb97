package empirical_test

import (
	"math"
	"testing"

	"github.com/monge-go/monge/empirical"
)

func TestCDFAndQuantile(t *testing.T) {
	d, _ := empirical.FromWeighted([]float64{5, 1, 2}, []float64{1, 1, 2})
	for x, want := range map[float64]float64{0: 0, 1: 0.25, 4: 0.75, math.Inf(1): 1} {
		if got := d.CDF(x); got != want {
			t.Errorf("CDF(%v) = %v", x, got)
		}
	}
	for p, want := range map[float64]float64{0: 1, 0.25: 1, 0.26: 2, 0.75: 2, 1: 5} {
		if got, err := d.Quantile(p); got != want || err != nil {
			t.Errorf("Quantile(%v) = %v, %v", p, got, err)
		}
	}
	if _, err := d.Quantile(math.NaN()); err == nil {
		t.Error("NaN has a quantile")
	}
	binned, _ := empirical.FromIntervals([]empirical.Interval{
		{Lower: 0, Upper: 1, Weight: 1}, {Lower: 1, Upper: 2, Weight: 3},
	})
	if _, err := binned.Quantile(0.5); err == nil || binned.CDF(1.5) != 0.25 {
		t.Errorf("intervals: %v, %v", err, binned.CDF(1.5))
	}
}
