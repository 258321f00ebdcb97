package export

import "github.com/monge-go/monge/dist"

// rCalls name what follows d, p, q and r. The template defines those that base R lacks or gets wrong,
// with a prefix so that they mask no package's functions.
var rCalls = map[string]call{
	"normal":      {"norm", "mean = {mu}, sd = {sigma}"},
	"lognormal":   {"lnorm", "meanlog = {mu}, sdlog = {sigma}"},
	"exponential": {"exp", "rate = {rate}"},
	"gamma":       {"gamma", "shape = {shape}, rate = {rate}"},
	"weibull":     {"monge_weibull", "shape = {shape}, scale = {scale}"},
	"loglogistic": {"monge_llogis", "shape = {shape}, scale = {scale}"},
	"logistic":    {"logis", "location = {mu}, scale = {scale}"},
	"laplace":     {"monge_laplace", "location = {mu}, scale = {scale}"},
	"gumbel":      {"monge_gev", "location = {mu}, scale = {scale}, xi = 0"},
	"gev":         {"monge_gev", "location = {mu}, scale = {scale}, xi = {xi}"},
	"gpd":         {"monge_gpd", "scale = {scale}, xi = {xi}"},
	"student_t":   {"monge_t", "location = {mu}, scale = {scale}, df = {nu}"},
	"poisson":     {"pois", "lambda = {mean}"},
	"beta":        {"beta", "shape1 = {alpha}, shape2 = {beta}"},
}

func rCall(c dist.Component) (call, error) { return callFrom(rCalls, c.Family, c.Params) }
