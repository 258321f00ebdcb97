package optim_test

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/monge-go/monge/optim"
)

// A curve is a function of one number with its derivative.
type curve func(x float64) (value, slope float64)

// objective is c((x − shift)/unit), with a slope that is off by mistake.
func (c curve) objective(shift, unit, mistake float64) optim.Objective {
	return func(grad, x vec) float64 {
		value, slope := c((x[0] - shift) / unit)
		grad[0] = (slope + mistake*max(1, math.Abs(slope))) / unit
		return value
	}
}

func TestCheckGradientTellsRightFromWrong(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for name, c := range map[string]curve{
		"line":       func(x float64) (float64, float64) { return 3 * x, 3 },
		"parabola":   func(x float64) (float64, float64) { return 1e3 + x*x, 2 * x },
		"bump":       func(x float64) (float64, float64) { return math.Exp(-x * x), -2 * x * math.Exp(-x*x) },
		"flat":       func(float64) (float64, float64) { return 2, 0 },
		"cubic":      func(x float64) (float64, float64) { return x * x * x, 3 * x * x },
		"knee":       func(x float64) (float64, float64) { return math.Hypot(1, x), x / math.Hypot(1, x) },
		"wave":       func(x float64) (float64, float64) { return math.Sin(x), math.Cos(x) },
		"cancelling": func(x float64) (float64, float64) { return math.Exp(x) - 1 - x, math.Expm1(x) },
		"barrier":    func(x float64) (float64, float64) { return x - 2*math.Log(2+x), 1 - 2/(2+x) },
	} {
		for _, frame := range [][2]float64{{0, 1}, {0, 1e-3}, {0, 1e-9}, {3e12, 1e12}, {1e7, 1}, {5, 1e-3}} {
			shift, unit := frame[0], frame[1]
			// Most curves are stationary at 0, where no error is small relative to the slope.
			at := vec{0, 1e-9, 1e-5}
			for range 20 {
				at = append(at, 3*rng.Float64()-1)
			}
			for _, z := range at {
				for _, mistake := range []float64{0, 1e-3} {
					objective := c.objective(shift, unit, mistake)
					err := optim.CheckGradient(t.Context(), objective, vec{shift + unit*z}, 1e-6)
					if (err == nil) != (mistake == 0) {
						t.Errorf("%s at %g + %g·%g, off by %g: got %v", name, shift, unit, z, mistake, err)
					}
				}
			}
		}
	}
}

func TestCheckGradientExplains(t *testing.T) {
	check := func(f optim.Objective, x ...float64) error { return optim.CheckGradient(t.Context(), f, x, 1e-6) }
	halved := func(grad, x vec) float64 {
		defer func() { grad[1] /= 2 }()
		return rosenbrock(grad, x)
	}
	edge := curve(func(x float64) (float64, float64) { return x * math.Sqrt(x), 1.5 * math.Sqrt(x) })
	for want, err := range map[string]error{
		"coordinate 1: the gradient is 100 but finite differences give 200": check(halved, 1, 2),
		"check at a point inside the domain":                                check(edge.objective(0, 1, 0), 0),
		"not finite at the start":                                           check(barrier, -1),
		"needs an objective":                                                check(nil, 1),

		"tolerance must not be negative": optim.CheckGradient(t.Context(), barrier, vec{2}, nan),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestCheckGradientCanBeCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := optim.CheckGradient(ctx, rosenbrock, vec{0, 0}, 1e-6); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
