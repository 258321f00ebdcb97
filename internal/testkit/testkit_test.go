package testkit

import (
	"math"
	"testing"
)

func TestWithinFailsOnNaN(t *testing.T) {
	nan, inf := math.NaN(), math.Inf(1)
	for _, c := range []struct {
		got, want, tolerance float64
		within               bool
	}{
		{1, 1.05, 0.1, true}, {1, 1.2, 0.1, false}, {inf, inf, 0, true}, {1, inf, inf, false},
		{nan, 1, inf, false}, {1, nan, inf, false}, {1, 1, nan, false},
	} {
		if Within(c.got, c.want, c.tolerance) != c.within {
			t.Errorf("Within(%g, %g, %g) is %v", c.got, c.want, c.tolerance, !c.within)
		}
	}
}
