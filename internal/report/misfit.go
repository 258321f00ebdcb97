package report

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/monge-go/monge/fit"
	"github.com/monge-go/monge/internal/numeral"
)

const (
	rejectBelow = 0.05
	// Without a bootstrap, chance is bounded by the 99th percentiles for a model that was not
	// fitted. A fitted one lies closer, so what exceeds them is misfit.
	chanceKS, chanceAD, chanceG2 = 1.63, 3.88, 0.01
	// About the 95th percentiles for a fitted exponential. More parameters come closer.
	usualKS, usualAD, usualG2 = 1.09, 1.35, 0.05
	// A misfit beyond chance is poor from this gap between the CDFs, or this ratio in a tail.
	poorGap, poorRatio = 0.03, 2
	// The deviance of a tail's count that chance does not reach, though many counts are tried.
	chanceDeviance = 12
	tailShare      = 0.1
	fewValues      = 30
)

// A grade is how well a model fits. Higher is worse.
type grade int

const (
	untested grade = iota
	good
	doubtful
	approximate
	poor
)

func (g grade) String() string {
	return [...]string{"fit not tested", "no misfit found", "doubtful fit", "approximate fit", "poor fit"}[g]
}

// Tone is the class that colours the grade.
func (g grade) Tone() string { return [...]string{"", "good", "fair", "fair", "bad"}[g] }

// misfit grades the model, and gives the grounds in sentences.
func (c comparison) misfit() (grade, []string) {
	gap, typical := c.gaps()
	if c.sample.kind == censored {
		return c.censoredMisfit(gap, typical)
	}
	g, ground := c.againstChance(gap)
	grounds := []string{fmt.Sprintf("The cumulative shares of model and data differ by at most %s.", points(gap)), ground}
	if g == approximate && gap >= poorGap {
		g = poor
	}
	for _, upper := range []bool{true, false} {
		if ground := c.tailMisfit(upper); ground != "" {
			g, grounds = poor, append(grounds, ground)
		}
	}
	if math.IsInf(c.result.LogLik, -1) {
		g, grounds = max(g, approximate), append(grounds, "The model rules out some values that were seen.")
	}
	switch {
	case g != good && c.sample.kind == exact && c.sample.step*c.model.PDF(c.sample.percentile(scale{}, 50)) > gap/4:
		return g, append(grounds, fmt.Sprintf("The values look rounded to %s, which alone can cause a misfit; a fit with that resolution would allow for it.", numeral.Significant(c.sample.step, 3)))
	case g == good && c.sample.count < fewValues:
		return untested, append(grounds, "So few observations can hardly reveal a wrong model.")
	case g == good && c.saturated():
		return untested, append(grounds, "The model has parameters enough to match any counts in these buckets.")
	}
	return g, grounds
}

func points(gap float64) string {
	return numeral.Significant(max(100*gap, 0.001), 2) + " percentage points"
}

// statistic passes over an infinite one. A single value on a limit of the model causes that, however good the fit.
func (c comparison) statistic(test fit.Test) (fit.Statistic, bool) {
	if i := slices.IndexFunc(c.result.Statistics, func(s fit.Statistic) bool { return s.Test == test && !math.IsInf(s.Value, 0) }); i >= 0 {
		return c.result.Statistics[i], true
	}
	return fit.Statistic{}, false
}

func (c comparison) saturated() bool {
	g2, ok := c.statistic(fit.G2)
	return ok && g2.DF < 1 || len(c.marks) < 2
}

// gaps are the largest and the median distance between the CDFs.
func (c comparison) gaps() (largest, typical float64) {
	gaps := []float64{0}
	for _, m := range c.marks {
		gaps = append(gaps, math.Abs(c.model.CDF(m.x)-m.below))
	}
	slices.Sort(gaps)
	ks, _ := c.statistic(fit.KS)
	return max(gaps[len(gaps)-1], ks.Value), gaps[len(gaps)/2]
}

// againstChance goes by one p-value if there are any, since the least of several would reject too often.
func (c comparison) againstChance(gap float64) (g grade, ground string) {
	for _, test := range []fit.Test{fit.AD, fit.G2, fit.CvM, fit.KS} {
		if s, _ := c.statistic(test); s.P > 0 {
			g, verb := good, "does not reject"
			if s.P < rejectBelow {
				g, verb = approximate, "rejects"
			}
			return g, fmt.Sprintf("The %s test %s the model (bootstrap p = %s).", testName(test), verb, numeral.Significant(s.P, 2))
		}
	}
	ad, _ := c.statistic(fit.AD)
	g2, _ := c.statistic(fit.G2)
	exceeds := func(ksBound, adBound, g2Level float64) bool {
		return gap*math.Sqrt(c.sample.count) > ksBound || ad.Value > adBound || g2.DF > 0 && distuv.ChiSquared{K: float64(g2.DF)}.Survival(g2.Value) < g2Level
	}
	switch {
	case exceeds(chanceKS, chanceAD, chanceG2):
		return approximate, "The misfit is more than chance would give in a sample of this size."
	case exceeds(usualKS, usualAD, usualG2):
		return doubtful, "The misfit is more than is usual for a fitted model; a bootstrap would tell whether it is chance."
	}
	return good, "By a lenient check, chance could explain that; a bootstrap would give a proper test."
}

// tailMisfit describes the surest gross error in the count beyond a value, if there is one.
func (c comparison) tailMisfit(upper bool) (ground string) {
	s, worst := c.sample, float64(chanceDeviance)
	slack := 0.0 // a value on a grid stands for those up to halfway to the next
	if s.kind == exact {
		slack = s.step / 2
	}
	for _, m := range c.marks {
		tail, side, seen, expected := "upper", "above", s.count*m.above, s.count*c.model.Survival(m.x+slack)
		if !upper {
			tail, side, seen, expected = "lower", "below", s.count*m.below, s.count*c.model.CDF(m.x-slack)
		}
		if i, found := slices.BinarySearch(s.lowers, m.x); found && s.uppers[i] == m.x {
			seen -= s.weights[i] / 2 // a mark counts half of its own value on each side
		}
		if seen < 0.5 || min(seen, expected) > tailShare*s.count || max(seen/expected, expected/seen) < poorRatio {
			continue
		}
		if deviance := 2 * (seen*math.Log(seen/max(expected, 1e-300)) - seen + expected); deviance > worst {
			worst, ground = deviance, fmt.Sprintf("The %s tail is wrong: the model expects %s %s %s, and the data have %s.",
				tail, expectedCount(expected), side, numeral.Significant(m.x, c.digits()), numeral.Count(seen))
		}
	}
	return ground
}

func expectedCount(n float64) string {
	switch {
	case n < 0.01:
		return "next to no observations"
	case n < 10:
		return numeral.Significant(n, 2) + " observations"
	}
	return numeral.Count(math.Round(n)) + " observations"
}

// censoredMisfit goes by the typical gap, as the estimate's last steps rest on few
// observations. Under interval censoring its error shrinks only as the cube root of their number.
func (c comparison) censoredMisfit(largest, typical float64) (grade, []string) {
	grounds := []string{fmt.Sprintf("The cumulative shares of model and data, with censoring allowed for, typically differ by %s, and by at most %s.",
		points(typical), numeral.Significant(100*largest, 2))}
	if typical > max(poorGap, 0.6/math.Cbrt(c.sample.count)) {
		return poor, append(grounds, "That is far for a sample of this size.")
	}
	return untested, append(grounds, "Censored data get no formal test, so judge by the plots.")
}

func testName(test fit.Test) string {
	return map[fit.Test]string{fit.KS: "Kolmogorov-Smirnov", fit.CvM: "Cramér-von Mises", fit.AD: "Anderson-Darling", fit.G2: "G²"}[test]
}
