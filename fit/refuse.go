package fit

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/monge-go/monge/internal/family"
	"github.com/monge-go/monge/internal/numeral"
)

// A refusal says why a family has no fit, in words that follow the family's name.
type refusal struct{ cause, remedy string }

func (r *refusal) Error() string { return r.cause + "; " + r.remedy }

// checkData refuses what no family could fit.
func checkData(rows *observed, options Options) error {
	if len(rows.intervals) == 0 {
		switch values := rows.values; {
		case len(options.Families) > 0 || options.Start != nil:
		case len(values) == 1:
			return &refusal{sameValue(values[0]), constantRemedy}
		case len(values) == 2:
			return fmt.Errorf("the data have only 2 distinct values, %s and %s, and a continuous distribution needs at least 3; "+
				"use more data, or values recorded with more digits", numeral.Exact(values[0]), numeral.Exact(values[1]))
		}
		return nil
	}
	if options.Loss == W2 && rows.open() > 0 {
		return errors.New("an interval has an open end, over which W2 cannot spread its weight; use the likelihood loss, or give it a finite end")
	}
	if only := rows.classes()[0]; rows.distinct() == 1 && only.Lower < only.Upper && len(options.Fixed) == 0 {
		return fmt.Errorf("every observation could lie between %s and %s, so any model within that range fits perfectly and none is best; "+
			"use finer buckets, or data with some uncensored values", numeral.Exact(only.Lower), numeral.Exact(only.Upper))
	}
	return nil
}

// leastValues is how many distinct values keep every component off a spike, and how many
// buckets identify the parameters.
func (o Options) leastValues(f *family.Family, components int, rows *observed) int {
	free := o.freeParams(f, components)
	if len(rows.values) > 0 && (len(f.Params) == 1 || free == 1 && !o.fitsSpread(f)) {
		return free
	}
	// A gap that no point mass can bridge bounds a spread. That is too little to choose a family by.
	if free == 2 && components == 1 && len(o.Families) > 0 && rows.twoApart() {
		return free
	}
	return free + 1
}

// admit returns nil if the family can hold the data with the components asked for.
func admit(f *family.Family, rows *observed, options Options) *refusal {
	if r := checkSupport(f.Support, options.Loss, rows); r != nil {
		return r
	}
	if r := options.checkPins(f, rows); r != nil {
		return r
	}
	components := max(options.Components, 1)
	need, have := max(options.leastValues(f, components, rows), 1), rows.interior(f.Support).distinct()
	var r *refusal
	switch exact := len(rows.intervals) == 0; {
	case exact && len(rows.values) == 1 && (rows.values[0] == 0 || need > 1):
		return &refusal{"needs values that vary, but " + sameValue(rows.values[0]), constantRemedy}
	case have >= need:
		return nil
	case exact:
		r = &refusal{
			fmt.Sprintf("needs at least %d distinct values, but the data have %d", need, have),
			"use more data or more digits",
		}
	default:
		r = &refusal{
			fmt.Sprintf("has %d free parameters, and needs at least %d occupied buckets or distinct values to identify them, but the data have %d",
				options.freeParams(f, components), need, have),
			"use finer buckets or more uncensored values, or fix a parameter (--fix)",
		}
		if options.freeParams(f, components) == 1 {
			r = &refusal{
				"has a free parameter, and needs at least 2 occupied buckets or distinct values to identify it, but the data have 1",
				"use finer buckets or some uncensored values",
			}
		}
	}
	if components > 1 {
		r.cause = fmt.Sprintf("with %d components %s", components, r.cause)
		r.remedy = "ask for fewer components, or " + r.remedy
	}
	return r
}

// checkPins refuses fixed values at which the loss has no optimum, whatever the other parameters are.
func (o Options) checkPins(f *family.Family, rows *observed) *refusal {
	pins, _ := o.pins(f)
	for _, p := range pins {
		if p.param == weightParam {
			continue
		}
		param := f.Truncated(rows.low, rows.high).Params[p.param]
		switch {
		case o.Loss == W2 && param.InfiniteVariance(p.value):
			return &refusal{
				fmt.Sprintf("has an infinite variance with %s fixed at %g, and W2 needs a finite one", param.Name, p.value),
				"use the likelihood loss, or fix a lighter tail",
			}
		case o.Loss != W2 && param.Role == family.Index && p.value < param.Min.Value && len(rows.values) > 0 && o.freeParams(f, max(o.Components, 1)) > 0:
			return &refusal{
				fmt.Sprintf("has no maximum-likelihood estimate with %s fixed below %g, where the density is infinite at its upper end", param.Name, param.Min.Value),
				"fix a greater value, or use the w2 loss",
			}
		}
	}
	return nil
}

const constantRemedy = "constant data have no spread to fit, so check the column or record more digits"

func sameValue(x float64) string { return "every value is " + numeral.Exact(x) }

func checkSupport(support family.Support, loss Loss, rows *observed) *refusal {
	low, high := support.Ends()
	below, above := rows.outside(low, math.Inf(1)), rows.outside(math.Inf(-1), high)
	least, most := rows.extremes()
	values, weights := rows.values, rows.weights
	from, to := inside(support, values)
	needs := map[family.Support]string{
		family.NonNegative: "needs values of 0 or more",
		family.Positive:    "needs values above 0",
		family.Unit:        "needs values between 0 and 1",
	}[support]
	builtIn := needs != ""
	if !builtIn {
		needs = "needs values in " + support.String()
	}
	switch {
	case !builtIn && below+above > 0:
		return &refusal{
			fmt.Sprintf("%s, but %s outside (the data run from %s to %s)", needs,
				countOf(below+above), numeral.Exact(least), numeral.Exact(most)),
			"leave out those that are errors or codes, or widen the family's support",
		}
	case above > 0:
		return &refusal{
			fmt.Sprintf("%s, but %s above 1 (the data reach %s)", needs, countOf(above), numeral.Exact(most)),
			"divide percentages by 100, or use another family",
		}
	case below > 0 && least == 0:
		return &refusal{
			fmt.Sprintf("%s, but %s in an interval that ends at 0", needs, countOf(below)),
			"join it to the next bucket, or leave it out",
		}
	case below > 0:
		return &refusal{
			fmt.Sprintf("%s, but %s negative (the data reach %s)", needs, countOf(below), numeral.Exact(least)),
			"leave out those that are errors or codes, or use a family on the whole line, such as normal or gev",
		}
	case loss == W2 || to-from == len(values):
		return nil
	}
	var ends []string
	if from > 0 {
		ends = append(ends, countOf(floats.Sum(weights[:from]))+" exactly "+numeral.Exact(low))
	}
	if to < len(values) {
		ends = append(ends, countOf(floats.Sum(weights[to:]))+" exactly "+numeral.Exact(high))
	}
	return &refusal{
		needs + ", but " + strings.Join(ends, " and "),
		"there the density is zero or infinite, so no maximum-likelihood fit exists: give the step to which the values were rounded (--resolution), " +
			"leave those values out, use the w2 loss, or use a family that allows zeros, such as exponential or gpd",
	}
}

func countOf(count float64) string {
	if count != 1 {
		return numeral.Exact(count) + " values are"
	}
	return "1 value is"
}

// failure says why a family that was admitted has no fit.
func (p *problem) failure() *refusal {
	if err := newProbes(p.family, p.interior(p.family.Support)).noStart; err != nil {
		return &refusal{
			"has no member to start from, as in " + err.Error(),
			"if the definition is right, give it a Start, or give the fit one",
		}
	}
	if len(p.pins) > 0 {
		return &refusal{
			"has no sound optimum with these fixed values: at every start it ruled out some of the data, collapsed, or changed the order of its components",
			"fix fewer parameters, or give a start",
		}
	}
	if value, rows, ok := p.heaviestTie(); ok {
		return &refusal{
			fmt.Sprintf("collapses onto the value %s, which %s rows share", numeral.Exact(value), numeral.Exact(rows)),
			"its likelihood has no maximum there, so give the step to which the values were rounded (--resolution), leave those rows out or use another family",
		}
	}
	if p.family.Own != nil && p.options.Loss == W2 {
		return &refusal{
			"has no sound optimum: at every start its variance, which W2 needs, was infinite, or it collapsed onto single values",
			"use the likelihood loss, or another family",
		}
	}
	return &refusal{
		"has no sound optimum: every start collapsed onto single values or left the range of numbers",
		"check for extreme values, or use another family",
	}
}

// noFit gives each cause once, on a line of its own, and the first one's remedy.
func noFit(families []*family.Family, refusals map[*family.Family]*refusal) error {
	var causes, clauses []string
	names := map[string][]string{}
	for _, f := range families {
		cause := refusals[f].cause
		if names[cause] == nil {
			causes = append(causes, cause)
		}
		names[cause] = append(names[cause], f.Name)
	}
	for _, cause := range causes {
		subject := names[cause][0]
		if len(names[cause]) > 1 {
			subject = "each of " + strings.Join(names[cause], ", ")
		}
		clauses = append(clauses, subject+" "+cause)
	}
	clauses[0] += "; " + refusals[families[0]].remedy
	return errors.New(strings.Join(clauses, "\n"))
}
