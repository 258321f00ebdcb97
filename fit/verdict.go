package fit

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/monge-go/monge/internal/family"
	"github.com/monge-go/monge/internal/numeral"
	"github.com/monge-go/monge/internal/transport"
)

// verdict returns the status with the warnings that explain it.
func (f finished) verdict() (status Status, warnings []string) {
	status = Converged
	if f.copies > 0 {
		status = Boundary
		warnings = append(warnings, fmt.Sprintf("the data support only %d of the %d components: more of them gain nothing or "+
			"collapse onto single values, so the rest are copies; ask for fewer", len(f.mixture)-f.copies, len(f.mixture)))
	}
	if limits := f.limitWarnings(); len(limits) > 0 {
		status, warnings = Boundary, append(warnings, limits...)
	}
	if f.loose != "" {
		return Boundary, append(warnings, "the data do not determine "+f.loose+": the fit is as good or better towards an edge of the family, "+
			"so no best model exists in it; try another family or fewer components, or fix a parameter")
	}
	limited := f.iterations >= f.options.MaxIterations
	if f.spiked && (f.converged || !limited) {
		return Boundary, append(warnings, "from this start a component vanished or collapsed onto single values, "+
			"so this is no sound fit; try another start or method, or give none")
	}
	if f.strayed {
		warnings = append(warnings, "from the search's start this method missed the best optimum, so it was run from that optimum")
	}
	// On a hard edge the likelihood of intervals has kinks, at which a descent stalls.
	if !f.converged && (limited || f.rows.complete() || !slices.ContainsFunc(f.mixture, f.unbounded)) {
		remedy := "try fewer components or another family"
		switch {
		case limited:
			remedy = "raise the iteration limit"
		case f.obstacle != nil:
			remedy = fmt.Sprintf("the method cannot go on from there (%v), so try another", f.obstacle)
		case f.options.Start != nil:
			remedy = "try another start or method"
		}
		status = NotConverged
		warnings = append(warnings, fmt.Sprintf("the fit stopped short of an optimum at iteration %d; %s", f.iterations, remedy))
	}
	return status, warnings
}

func (f finished) limitWarnings() (warnings []string) {
	for k, c := range f.mixture {
		for j, value := range c.Params {
			lower, upper := chart{family: f.family, loss: f.options.Loss}.limits(j)
			for _, limit := range [...]*family.Limit{lower, upper} {
				if _, fixed := f.fixed(len(f.mixture), k, j); limit != nil && value == limit.Value && !fixed {
					warnings = append(warnings, fmt.Sprintf("%s is at its limit of %g: %s", inComponent(f.family.Params[j].Name, k, len(f.mixture)), value, limit.Meaning))
				}
			}
		}
	}
	return warnings
}

// dataWarnings are about how the fit meets these data.
func (f finished) dataWarnings() (warnings []string) {
	if value, rows, ok := f.heaviestTie(); ok {
		warnings = append(warnings, fmt.Sprintf("%s rows share the value %s, far more than the values near it. A continuous "+
			"model cannot hold such a point mass; if it is a cap, a timeout or a code, leave those rows out, and if it is rounding, give its step (--resolution)", numeral.Exact(rows), numeral.Exact(value)))
	} else if f.options.compares() && f.coarse() {
		warnings = append(warnings, fmt.Sprintf("the data take only %d distinct values, like counts or coarsely rounded "+
			"readings, so the ranking favours densities that peak on them; give the step to which they were rounded (--resolution), or name a family", f.Len()))
	}
	if f.specks(f.mixture) > 0 && f.options.Components != Auto {
		warnings = append(warnings, fmt.Sprintf("a component is narrow and rests on fewer than %d rows, which "+
			"may be a chance cluster; let the number of components be chosen automatically to check", speckRows))
	}
	if f.options.Components == Auto && len(f.mixture) == maxAutoComponents {
		warnings = append(warnings, fmt.Sprintf("the search ends at %d components; ask for more by number", maxAutoComponents))
	}
	if f.options.Loss == W2 {
		warnings = append(warnings, f.transportWarnings()...)
	}
	if share := f.recordedShare(); share < 0.5 && f.loose == "" {
		warnings = append(warnings, fmt.Sprintf("the model puts only %.3g%% of its mass within the range of truncation, "+
			"so what it says of the rest is extrapolation", 100*share))
	}
	return warnings
}

func (f finished) recordedShare() float64 {
	whole := 0.0
	for _, c := range f.mixture {
		whole += c.Weight * math.Exp(-c.LogShare())
	}
	return 1 / whole
}

func (f finished) transportWarnings() (warnings []string) {
	l := transport.Loss{Target: f.target}
	l.Squared(f.mixture, make([]float64, f.mixture.Dim()))
	values, share := l.Heaviest(int(min(max(f.count()/100, 1), 10)))
	// The extremes of a clean sample carry much of a small loss, so they must also be far off.
	quartiles := f.Values[f.Rank(0.75)] - f.Values[f.Rank(0.25)]
	if share > 0.5 && math.Sqrt(share*f.value*f.count()) > 3*quartiles {
		var spelled []string
		for _, z := range values[:min(len(values), 3)] {
			spelled = append(spelled, numeral.Exact(f.original(z)))
		}
		if len(values) > 3 {
			spelled = append(spelled, "…")
		}
		warnings = append(warnings, fmt.Sprintf("%.0f%% of the W2 loss comes from %d of the %s points (%s), so these steer the fit; "+
			"check them, or use the likelihood loss", 100*share, len(values), numeral.Exact(f.rows.total), strings.Join(spelled, ", ")))
	}
	if math.IsInf(f.logLik, 0) {
		warnings = append(warnings, "the model's density is zero or infinite at some of the values, which W2 allows, "+
			"so the fit has no log-likelihood, AIC or BIC")
	}
	return warnings
}
