package interact

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/monge-go/monge/internal/hypercube"
)

// A Method is the way in which a fit steps. All reach the same optimum.
type Method string

// The methods of section 4.1 of Li, Lin & Montúfar.
const (
	// Gradient follows the Euclidean gradient.
	Gradient Method = "gradient"
	// Fisher follows the Fisher-Rao natural gradient, which for these models is Newton's method.
	Fisher Method = "fisher"
	// Wasserstein follows the Wasserstein natural gradient on the hypercube.
	Wasserstein Method = "wasserstein"
	// FisherProximal takes affine natural proximal steps in the Fisher-Rao metric, with the basis of order 1.
	FisherProximal Method = "fisher-proximal"
	// WassersteinProximal does so in the Wasserstein metric.
	WassersteinProximal Method = "wasserstein-proximal"
)

const (
	maxExactVariables       = hypercube.MaxVariables
	maxExactTerms           = 3000
	maxWassersteinVariables = 12
	maxWassersteinTerms     = 300
	maxPseudoVariables      = 1000
)

// ErrTooLarge is wrapped by the error for a model past the limits of exact fitting: 30 variables
// and 3000 terms. [Options.Pseudolikelihood] fits larger pairwise models.
var ErrTooLarge = errors.New("the model is too large to fit exactly")

// Options choose the model and how to fit it. The zero value is the exact pairwise fit in spin coding.
type Options struct {
	// Order is the most variables in a term. It is 2 when zero. An order
	// above the number of variables gives the saturated model.
	Order int
	// Terms, if there are any, replace Order: the model has every main effect and these terms,
	// each a list of variable names. A term needs the terms within it: {a, b, c} needs {a, b},
	// {a, c} and {b, c}, because otherwise the model would depend on the coding.
	Terms [][]string
	// Coding is [Spin] when empty.
	Coding Coding
	// Method is [Fisher] when empty. [Wasserstein] takes up to 12 variables and 300 terms.
	Method Method
	// L1 is λ in the objective −loglik/n + λ·Σ|θ_S|, with θ in the chosen coding and the sum
	// over terms of two or more variables. It sets weak interactions to exactly 0.
	L1 float64
	// Pseudolikelihood maximises the product of each variable's probability given the others.
	// It approximates the fit of a pairwise model of up to 1000 variables.
	Pseudolikelihood bool
	// MaxIterations limits the steps. When zero, the limit suits the method and the model's size.
	MaxIterations int
	// Progress, if set, is told in a few words what the fit is doing, and the fraction of
	// that stage which is done. Calls never overlap, but may come from any goroutine.
	Progress func(stage string, fraction float64)
}

// Check returns the error that a fit would return for these options, whatever the data.
func (o Options) Check() error {
	methods := []Method{"", Gradient, Fisher, Wasserstein, FisherProximal, WassersteinProximal}
	switch {
	case o.Order < 0:
		return fmt.Errorf("the order must be at least 1, not %d", o.Order)
	case o.Order != 0 && len(o.Terms) > 0:
		return errors.New("give an order or a list of terms, not both")
	case !slices.Contains(methods, o.Method):
		return fmt.Errorf("unknown method %.40q; use %s, %s, %s, %s or %s", string(o.Method),
			Gradient, Fisher, Wasserstein, FisherProximal, WassersteinProximal)
	case !(o.L1 >= 0) || math.IsInf(o.L1, 0):
		return fmt.Errorf("the L1 penalty must be finite and not negative, not %g", o.L1)
	case o.MaxIterations < 0:
		return fmt.Errorf("the iteration limit must be positive, not %d", o.MaxIterations)
	case o.Pseudolikelihood && o.order() > 2:
		return fmt.Errorf("pseudolikelihood fits pairwise models, not order %d; lower the order, or fit exactly",
			o.order())
	case o.Pseudolikelihood && cmp.Or(o.Method, Fisher) != Fisher:
		return fmt.Errorf("pseudolikelihood is fitted by the method %s, not %s; leave the method out", Fisher, o.Method)
	}
	return cmp.Or(o.Coding, Spin).check()
}

// CheckSize returns the error that a fit would return for a model of this many variables that is
// past a limit, so that a caller can refuse before it reads the rows.
func (o Options) CheckSize(variables int) error {
	const remedy = "fit a pairwise model by pseudolikelihood"
	terms := o.countTerms(variables)
	switch {
	case o.Pseudolikelihood && variables > maxPseudoVariables:
		return fmt.Errorf("pseudolikelihood takes up to %d variables, not %d; choose fewer",
			maxPseudoVariables, variables)
	case o.Pseudolikelihood:
		return nil
	case variables > maxExactVariables:
		return fmt.Errorf("%w: it has %d variables, and the limit is %d; choose fewer, or %s",
			ErrTooLarge, variables, maxExactVariables, remedy)
	case terms > maxExactTerms:
		return fmt.Errorf("%w: order %d in %d variables has %d terms, and the limit is %d; "+
			"lower the order, choose terms, or %s",
			ErrTooLarge, min(o.order(), variables), variables, terms, maxExactTerms, remedy)
	case o.Method == Wasserstein && (variables > maxWassersteinVariables || terms > maxWassersteinTerms):
		return fmt.Errorf("the method %s takes up to %d variables and %d terms, not %d and %d; "+
			"use %s, which reaches the same optimum",
			Wasserstein, maxWassersteinVariables, maxWassersteinTerms, variables, terms, Fisher)
	}
	return nil
}

func (o Options) order() int {
	if len(o.Terms) > 0 {
		return len(slices.MaxFunc(o.Terms, func(a, b []string) int { return len(a) - len(b) }))
	}
	return cmp.Or(o.Order, 2)
}

// countTerms is the size of a model of up to 30 variables.
func (o Options) countTerms(variables int) int {
	count := variables
	for _, term := range o.Terms {
		count += int(bit(len(term) > 1))
	}
	for k, choices := 2, variables; len(o.Terms) == 0 && k <= min(o.order(), variables, maxExactVariables); k++ {
		choices = choices * (variables - k + 1) / k
		count += choices
	}
	return count
}

func (o Options) withDefaults() Options {
	o.Coding, o.Method = cmp.Or(o.Coding, Spin), cmp.Or(o.Method, Fisher)
	if o.Progress == nil {
		o.Progress = func(string, float64) {}
	}
	return o
}
