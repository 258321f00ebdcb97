package cli

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/monge-go/monge/fit"
	"github.com/monge-go/monge/internal/numeral"
	"github.com/monge-go/monge/internal/report"
)

const shownCandidates = 10

// describeFit is a fit as people read it.
func describeFit(r *fit.Result) string {
	components := readableComponents(r.Model)
	summary := [][]string{
		{"model", formula(components)}, {"log-likelihood", formatScore(r.LogLik)}, {"BIC", formatScore(r.BIC)},
	}
	if !math.IsInf(r.W2, 0) {
		summary = append(summary, []string{"W2", fmt.Sprintf("%.4g", r.W2)})
	}
	for _, s := range r.Statistics {
		if !math.IsInf(s.Value, 0) {
			summary = append(summary, describeStatistic(s))
		}
	}
	paragraphs := []string{
		fmt.Sprintf("%s, %s\n", modelTitle(r), describeStatus(r.Status)),
		estimateTables(r, components), formatTable(summary),
	}
	if len(r.Candidates) > 1 {
		paragraphs = append(paragraphs, ranking(r.Candidates))
	}
	if len(r.Skipped) > 0 {
		paragraphs = append(paragraphs, describeSkipped(r.Skipped))
	}
	return strings.Join(paragraphs, "\n")
}

func modelTitle(r *fit.Result) string {
	components := r.Model.Components()
	title := fmt.Sprintf("%s, %d component", components[0].Family, len(components))
	if len(components) > 1 {
		title += "s"
	}
	if r.Loss == fit.W2 {
		title += ", by W2"
	}
	return title + ", n = " + numeral.Exact(r.N)
}

func describeStatus[S ~string](status S) string { return strings.ReplaceAll(string(status), "_", " ") }

func describeStatistic(s fit.Statistic) []string {
	text := fmt.Sprintf("%.4g", s.Value)
	if s.Test == fit.G2 {
		text = fmt.Sprintf("%.2f, df = %d", s.Value, s.DF)
	}
	if s.P > 0 {
		text += fmt.Sprintf(", p = %.2g", s.P)
	}
	return []string{map[fit.Test]string{fit.KS: "KS", fit.CvM: "CvM", fit.AD: "AD", fit.G2: "G²"}[s.Test], text}
}

// estimateTables lists the parameters and then the quantiles, in the same columns.
func estimateTables(r *fit.Result, components []readableComponent) string {
	rows, uncertain := [][]string{{"parameter", "estimate", "std. error", "95% interval"}}, false
	add := func(name, value string, u *fit.Uncertainty) {
		row := []string{name, value, "", ""}
		if u != nil {
			row[2], row[3], uncertain = numeral.Short(u.StdErr, 3), describeInterval(u), true
		}
		rows = append(rows, row)
	}
	var values []string
	for _, c := range components {
		if len(components) > 1 {
			values = append(values, c.weight)
		}
		values = append(values, c.params...)
	}
	for i, p := range r.Parameters {
		if p.Fixed {
			values[i] += " (fixed)"
		}
		add(parameterName(p.Name, p.Component, len(components)), values[i], p.Uncertainty)
	}
	for _, q := range r.Quantiles {
		name := "quantile " + numeral.Exact(q.Probability)
		if q.ReturnPeriod > 0 {
			name = "return level " + numeral.Exact(q.ReturnPeriod)
		}
		if q.Recorded {
			name += " of the recorded"
		}
		add(name, numeral.Short(q.Value, digitsFor(q.Value, q.Uncertainty, leastDigits)), q.Uncertainty)
	}
	switch {
	case !uncertain:
		rows[0] = rows[0][:2]
	case r.Bootstrap > 0:
		rows[0][3] += fmt.Sprintf(" (%d refits)", r.Bootstrap)
	}
	return formatTable(rows)
}

func parameterName(name string, component, components int) string {
	if components == 1 {
		return name
	}
	return name + strconv.Itoa(component+1)
}

func describeInterval(u *fit.Uncertainty) string {
	end := func(x float64) string { return numeral.Short(x, digitsFor(x, u, 3)) }
	return end(u.Low) + " to " + end(u.High)
}

// digitsFor reaches the second digit of the standard error, and is no fewer than least.
func digitsFor(x float64, u *fit.Uncertainty, least int) int {
	if u == nil {
		return least
	}
	if needed := math.Floor(math.Log10(math.Abs(x))) - math.Floor(math.Log10(u.StdErr)) + 2; needed > float64(least) {
		return int(min(needed, exactDigits))
	}
	return least
}

// formatScore writes a log-likelihood or a criterion. Only differences matter, so decimals are fixed.
func formatScore(x float64) string {
	switch {
	case math.IsNaN(x):
		return "-"
	case math.Abs(x) >= 1e15:
		return numeral.Short(x, leastDigits)
	}
	return strconv.FormatFloat(x, 'f', 2, 64)
}

func ranking(candidates []fit.Candidate) string {
	rows := [][]string{{"rank", "family", "components", "log-likelihood", "BIC", "ΔBIC", "status"}}
	for i, c := range candidates[:min(len(candidates), shownCandidates)] {
		components := c.Model.Components()
		rows = append(rows, []string{
			strconv.Itoa(i + 1), components[0].Family.String(), strconv.Itoa(len(components)),
			formatScore(c.LogLik), formatScore(c.BIC), formatScore(c.BIC - candidates[0].BIC), describeStatus(c.Status),
		})
	}
	text := formatTable(alignRight(rows, 3, 4, 5))
	if rest := len(candidates) - shownCandidates; rest > 0 {
		text += fmt.Sprintf("and %d more, which --json lists\n", rest)
	}
	return text
}

func describeSkipped(skipped []fit.Skip) string {
	var text strings.Builder
	for _, row := range report.SkippedRows(skipped) {
		fmt.Fprintf(&text, "skipped %s: %s\n", row.Families, row.Reason)
	}
	return text.String()
}
