// Package owntest has users' families for the tests of several packages.
package owntest

import (
	"math"
	"strings"

	"github.com/monge-go/monge/dist"
	"github.com/monge-go/monge/internal/special"
)

// Define panics on an error. A + after a parameter's name makes it positive.
func Define(
	name string, support dist.Interval, params string, logDensity func(x float64, p []float64) float64,
) dist.Family {
	d := dist.Definition{Name: name, Support: support, LogDensity: logDensity}
	for _, word := range strings.Fields(params) {
		var p dist.Param
		if p.Name = strings.TrimSuffix(word, "+"); p.Name != word {
			p.Range = dist.Positive()
		}
		d.Params = append(d.Params, p)
	}
	return Must(dist.Define(d))
}

// Must panics on an error.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Twins of built-in families.
var (
	Normal = Define("own_normal", dist.Interval{}, "mu sigma+", func(x float64, p []float64) float64 {
		z := (x - p[0]) / p[1]
		return -z * z / 2
	})
	Gamma = Define("own_gamma", dist.Positive(), "shape+ rate+", func(x float64, p []float64) float64 {
		return (p[0]-1)*special.Log(x) - p[1]*x
	})
	Beta = Define("own_beta", dist.Interval{Low: 0, High: 1}, "alpha+ beta+", func(x float64, p []float64) float64 {
		return (p[0]-1)*special.Log(x) + (p[1]-1)*math.Log1p(-x)
	})
	Student = Define("own_student_t", dist.Interval{}, "mu scale+ nu+", func(x float64, p []float64) float64 {
		z := (x - p[0]) / p[1]
		return -(p[2] + 1) / 2 * math.Log1p(z*z/p[2])
	})
	Laplace = Define("own_laplace", dist.Interval{}, "mu scale+", func(x float64, p []float64) float64 {
		return -math.Abs(x-p[0]) / p[1]
	})
)

// Families that Monge lacks.
var (
	SkewNormal = Define("skew_normal", dist.Interval{}, "xi omega+ alpha", func(x float64, p []float64) float64 {
		z := (x - p[0]) / p[1]
		return -z*z/2 + math.Log(math.Erfc(-p[2]*z/math.Sqrt2))
	})
	InverseGaussian = Define("inverse_gaussian", dist.Positive(), "mean+ lambda+",
		func(x float64, p []float64) float64 {
			d := (x - p[0]) / p[0]
			return -1.5*math.Log(x) - p[1]*d*d/(2*x)
		})
	Nakagami = Define("nakagami", dist.Positive(), "m+ omega+", func(x float64, p []float64) float64 {
		return (2*p[0]-1)*special.Log(x) - p[0]*x*x/p[1]
	})
	// Truncated is the normal on [−1, 2], in natural parameters.
	Truncated = Polynomial("truncated", dist.Interval{Low: -1, High: 2}, 2)
	Quartic   = Polynomial("quartic", dist.Interval{}, 4)
)

// Polynomial is the exponential family of the powers of x up to a degree.
func Polynomial(name string, support dist.Interval, degree int) dist.Family {
	d := dist.ExponentialDefinition{Name: name, Support: support}
	for k := range degree {
		d.Statistics = append(d.Statistics, dist.Statistic{Name: string(rune('a' + k)), Value: func(x float64) float64 {
			power := x
			for range k {
				power *= x
			}
			return power
		}})
	}
	return Must(dist.DefineExponential(d))
}
