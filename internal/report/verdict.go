package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/monge-go/monge/dist"
	"github.com/monge-go/monge/fit"
	"github.com/monge-go/monge/internal/numeral"
)

// The usual reading of a lead in BIC.
const slightLead, clearLead, decisiveLead = 2, 6, 10

// A verdict is a fit in words.
type verdict struct {
	Headline string
	Grade    grade
	// Status is empty if the fit converged.
	Status                     string
	Answers                    []string
	Choice, Quality, Precision string
	Warnings                   []string
}

func (c comparison) verdict() verdict {
	r := c.result
	g, grounds := c.misfit()
	grounds = append(grounds, c.ownQuantiles()...)
	v := verdict{
		Grade: g, Answers: c.answers(), Choice: choice(r),
		Quality: strings.Join(grounds, " "), Precision: precision(r, g),
	}
	switch name := describeModel(r.Model); {
	case len(r.Candidates) > 1 && g == poor:
		v.Headline = fmt.Sprintf("No candidate fits well. The best is %s.", name)
	case len(r.Candidates) > 1:
		v.Headline = fmt.Sprintf("The best model is %s.", name)
	case g == poor:
		v.Headline = fmt.Sprintf("The model, %s, does not fit well.", name)
	default:
		v.Headline = fmt.Sprintf("The model is %s.", name)
	}
	if r.Status != fit.Converged {
		v.Status = statusName(r.Status)
	}
	for _, warning := range r.Warnings {
		v.Warnings = append(v.Warnings, sentence(Printable(warning), r.Model.Components()[0].Family))
	}
	return v
}

// sentence gives a warning its capital and full stop. The name of a parameter or family keeps its case.
func sentence(warning string, family dist.Family) string {
	word, _, _ := strings.Cut(warning, " ")
	if word != family.String() && !slices.Contains(family.ParamNames(), strings.TrimRight(word, "0123456789")) {
		first, size := utf8.DecodeRuneInString(warning)
		warning = string(unicode.ToUpper(first)) + warning[size:]
	}
	return strings.TrimSuffix(warning, ".") + "."
}

func statusName(status fit.Status) string {
	if status == fit.Boundary {
		return "on a boundary"
	}
	return strings.ReplaceAll(string(status), "_", " ")
}

// describeModel is a noun phrase, such as "a mixture of 2 gamma distributions".
func describeModel(model dist.Model) string {
	components := model.Components()
	if len(components) > 1 {
		return fmt.Sprintf("a mixture of %d %s distributions", len(components), familyName(components[0].Family))
	}
	return fmt.Sprintf("the %s distribution", familyName(components[0].Family))
}

// modelName is for tables.
func modelName(model dist.Model) string {
	components := model.Components()
	if len(components) > 1 {
		return fmt.Sprintf("%s\u00a0×\u00a0%d", components[0].Family, len(components))
	}
	return components[0].Family.String()
}

// familyName is the name that prose uses.
func familyName(family dist.Family) string {
	names := map[string]string{
		"gev": "generalised extreme value", "gpd": "generalised Pareto", "gumbel": "Gumbel", "laplace": "Laplace",
		"loglogistic": "log-logistic", "student_t": "Student’s t", "weibull": "Weibull",
	}
	if name, ok := names[family.String()]; ok && family.BuiltIn() {
		return name
	}
	return Printable(family.String())
}

// choice says how clear the lead in BIC is.
func choice(r *fit.Result) string {
	if len(r.Candidates) < 2 {
		return "It was the only candidate, so another model may fit better."
	}
	next, lead := describeModel(r.Candidates[1].Model), r.Candidates[1].BIC-r.BIC
	opening := fmt.Sprintf("It ranks first of %d candidates by BIC", len(r.Candidates))
	if lead-lead != 0 {
		return opening + ", which is not finite for the rest."
	}
	if lead < 0.05 { // it would read as 0.0
		opening += ", level with " + next
	} else {
		opening += fmt.Sprintf(", %s ahead of %s", numeral.Score(lead), next)
	}
	switch {
	case lead < slightLead:
		return opening + ". The data do not tell these apart, and they may differ in the tails."
	case lead < clearLead:
		return opening + ". That is a slight lead, and another sample could reverse it."
	case lead < decisiveLead:
		return opening + ". That is a clear lead."
	}
	return opening + ". That is a decisive lead."
}

// headlineQuantiles are the return levels, or else p99, or else the highest quantile.
func (c comparison) headlineQuantiles() []fit.Quantile {
	drawn := c.drawnQuantiles()
	chosen := slices.DeleteFunc(slices.Clone(drawn), func(q fit.Quantile) bool { return q.ReturnPeriod == 0 })
	i := slices.IndexFunc(drawn, func(q fit.Quantile) bool { return q.Probability == 0.99 })
	if len(chosen) == 0 && i >= 0 {
		chosen = drawn[i : i+1]
	} else if len(chosen) == 0 && len(drawn) > 0 {
		chosen = append(chosen, slices.MaxFunc(drawn, func(a, b fit.Quantile) int {
			return cmp.Compare(a.Probability, b.Probability)
		}))
	}
	return chosen
}

// ownQuantiles give the data's own value of each headline quantile that has enough of them on both sides.
func (c comparison) ownQuantiles() (sentences []string) {
	const enough = 10
	s := c.sample
	for _, q := range c.headlineQuantiles() {
		if s.kind == exact && s.count*min(q.Probability, 1-q.Probability) >= enough {
			own := s.lowers[s.classAt(q.Probability*s.count)]
			sentences = append(sentences, fmt.Sprintf("The data’s own %s is %s.",
				quantileName(q), numeral.Significant(own, c.digits())))
		}
	}
	return sentences
}

func (c comparison) answers() (sentences []string) {
	for _, q := range c.headlineQuantiles() {
		e, subject := newEstimate(q.Value, q.Uncertainty, c.digits()), quantileName(q)
		switch {
		case q.Recorded && q.ReturnPeriod > 0:
			subject = "Among recorded values, the " + subject
		case q.Recorded:
			subject = "Among recorded values, " + subject
		case q.ReturnPeriod > 0:
			subject = "The " + subject
		}
		answer := subject + " is " + e.Value + boundsInWords(e, q.Uncertainty) + "."
		if c.extrapolates(q) {
			answer += " That is beyond the data."
		}
		sentences = append(sentences, answer)
	}
	return sentences
}

func boundsInWords(e estimate, u *fit.Uncertainty) string {
	switch {
	case u == nil:
		return ""
	case math.IsInf(u.Low, 0) && math.IsInf(u.High, 0):
		return ", but the data do not bound it"
	case math.IsInf(u.High, 0):
		return ", and at least " + e.Low + "; the data set no upper limit"
	case math.IsInf(u.Low, 0):
		return ", and at most " + e.High + "; the data set no lower limit"
	}
	return ", between " + e.Low + " and " + e.High
}

func quantileName(q fit.Quantile) string {
	if q.ReturnPeriod > 0 {
		return "1-in-" + numeral.Given(q.ReturnPeriod) + " level"
	}
	return "p" + numeral.Given(100*q.Probability)
}

// extrapolates says that a quantile lies outside all that the data locate.
func (c comparison) extrapolates(q fit.Quantile) bool {
	low, high := c.sample.extent(scale{})
	return q.Value < low || q.Value > high
}

// precision says where the intervals come from, or why there are none.
func precision(r *fit.Result, g grade) string {
	some := slices.ContainsFunc(r.Parameters, func(p fit.Parameter) bool { return p.Uncertainty != nil }) ||
		slices.ContainsFunc(r.Quantiles, func(q fit.Quantile) bool { return q.Uncertainty != nil })
	switch {
	case some:
	case r.Status == fit.Boundary:
		return "There are none: the optimum lies on the edge of the family, where they would mislead."
	case r.Status == fit.NotConverged:
		return "There are none: the fit did not converge, so its numbers are provisional."
	case r.Loss == fit.W2 && r.Bootstrap == 0:
		return "There are none: a fit by W2 gets them only from a bootstrap."
	default:
		return "There are none for this fit."
	}
	text := "They are 95% confidence intervals from the likelihood."
	if r.Bootstrap > 0 {
		text = fmt.Sprintf("They are 95%% confidence intervals from %s bootstrap refits.",
			numeral.Count(float64(r.Bootstrap)))
	}
	if g == poor {
		return text + " They do not allow for the poor fit, so the true error may be much larger."
	}
	return text + " They assume that the model is right and that the observations are independent."
}
