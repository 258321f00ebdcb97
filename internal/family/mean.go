package family

import (
	"math"

	"github.com/monge-go/monge/internal/quad"
)

// MeanAbove is the mean of the values above x, which may be −Inf. It is +Inf if the upper tail has no mean,
// and else −Inf if the lower one has none.
func (m Mixture) MeanAbove(x float64) float64 {
	var sum, share float64
	for _, c := range m {
		t := c.Tail(x, nil)
		if t.Side(true) > 0 {
			sum, share = sum+c.Weight*c.partialMean(x, t), share+c.Weight*t.Side(true)
		}
	}
	if math.IsNaN(sum) {
		return math.Inf(1)
	}
	if share == 0 {
		return x
	}
	return sum / share
}

// partialMean is the integral of the value over the distribution above x, whose tail is t.
func (c Component) partialMean(x float64, t Tail) float64 {
	if c.Family.PartialMean != nil && c.Family.window == nil {
		low, _ := c.Family.Support.Ends()
		return c.Family.PartialMean(c.Params, max(x, low))
	}
	if above := t.Side(true); above <= 0.5 {
		return c.tailIntegral(above, true)
	}
	return c.tailIntegral(0.5, true) + c.tailIntegral(0.5, false) - c.tailIntegral(t.Side(false), false)
}

// tailIntegral is that of the quantile function over a share at one end. In t, the logarithm by which the share
// has shrunk, a power law is an exponential, which panels of doubling length integrate at any rate of decay.
func (c Component) tailIntegral(share float64, upper bool) (sum float64) {
	if share == 0 {
		return 0
	}
	start := c.Quantile(share, upper)
	rise := func(t float64) float64 { return (c.Quantile(share*math.Exp(-t), upper) - start) * math.Exp(-t) }
	farthest, from := min(256, 700+math.Log(share)), 0.0
	for to := 0.5; from < farthest; from, to = to, min(2*to, farthest) {
		for q, u := range quad.Gauss6.Nodes {
			sum += quad.Gauss6.Weights[q] * (to - from) * rise(from+u*(to-from))
		}
		if to >= 16 && math.Abs(rise(to)) <= 1e-12*math.Abs(sum) && !math.IsInf(sum, 0) {
			return share * (start + sum)
		}
	}
	rest := rise(from)
	if decay := math.Log(rise(from-8)/rest) / 8; decay > 1e-9 {
		return share * (start + sum + rest/decay)
	}
	return mirrored(math.Inf(-1), upper)
}
