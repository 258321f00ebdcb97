package export

import (
	"fmt"
	"math"

	"github.com/monge-go/monge/dist"
)

// maxLogScale keeps exp(mu) a float64 of full precision.
const maxLogScale = 708

var scipyCalls = map[string]call{
	"normal":      {"norm", "loc={mu}, scale={sigma}"},
	"lognormal":   {"lognorm", "s={sigma}, scale=np.exp({mu})"},
	"exponential": {"expon", "scale=1 / {rate}"},
	"gamma":       {"gamma", "a={shape}, scale=1 / {rate}"},
	"weibull":     {"weibull_min", "c={shape}, scale={scale}"},
	"loglogistic": {"fisk", "c={shape}, scale={scale}"},
	"logistic":    {"logistic", "loc={mu}, scale={scale}"},
	"laplace":     {"laplace", "loc={mu}, scale={scale}"},
	"gumbel":      {"gumbel_r", "loc={mu}, scale={scale}"},
	"gev":         {"genextreme", "c={-xi}, loc={mu}, scale={scale}"},
	"gpd":         {"genpareto", "c={xi}, scale={scale}"},
	"student_t":   {"t", "df={nu}, loc={mu}, scale={scale}"},
	"poisson":     {"poisson", "mu={mean}"},
	"beta":        {"beta", "a={alpha}, b={beta}"},
}

func scipyCall(c dist.Component) (call, error) {
	if mu := c.Params[0]; c.Family.String() == "lognormal" && math.Abs(mu) > maxLogScale {
		return call{}, fmt.Errorf("SciPy's lognormal takes exp(mu), which is beyond floating point at mu = %g; "+
			"fit in other units, or export to r or go", mu)
	}
	return callFrom(scipyCalls, c.Family, c.Params)
}
