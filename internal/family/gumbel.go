package family

import (
	"math"

	"github.com/monge-go/monge/internal/special"
)

const (
	eulerGamma = 0.57721566490153286
	gumbelSD   = 1.2825498301618641 // π/√6
)

// Gumbel has the CDF exp(−exp(−(x−mu)/scale)).
var Gumbel = &Family{
	Name:   "gumbel",
	Params: []Param{{Name: "mu", Role: Location}, {Name: "scale", Role: Scale}},
	New:    func(p []float64) Dist { return shifted(gumbel{}, p) },
	Place: func(mean, sd float64) []float64 {
		return []float64{mean - eulerGamma*sd/gumbelSD, sd / gumbelSD}
	},
}

// Weibull has the survival function exp(−(x/scale)^shape): its logarithm is a mirrored Gumbel.
var Weibull = &Family{
	Name:    "weibull",
	Params:  []Param{{Name: "shape", Role: Shape}, {Name: "scale", Role: Scale}},
	Support: Positive,
	New:     func(p []float64) Dist { return powerLaw(gumbel{}, -1, p) },
	Place: func(mean, sd float64) []float64 {
		return []float64{gumbelSD / sd, special.Exp(mean + eulerGamma*sd/gumbelSD)}
	},
}

type gumbel struct{}

func (gumbel) logPDFs(logPDF, dz, _, zs []float64) {
	for i, z := range zs {
		e := special.Exp(-z)
		logPDF[i], dz[i] = -z-e, e-1
		if math.IsInf(e, 1) {
			logPDF[i] = math.Inf(-1)
		}
	}
}

// tail uses that exp(−Z) is exponential.
func (gumbel) tail(z float64, derivatives bool) (t Tail, dz, dShape float64) {
	if z > 40 {
		return tailFromLog(-z, true), -1, 0
	}
	e := special.Exp(-z)
	t, de, _ := exponential{}.tail(e, derivatives)
	t.Upper = !t.Upper
	return t, -e * de, 0
}

func (gumbel) quantile(p float64, upper bool) float64 {
	return -special.Log(exponential{}.quantile(p, !upper))
}
