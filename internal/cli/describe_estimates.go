package cli

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/monge-go/monge/fit"
	"github.com/monge-go/monge/internal/numeral"
)

// estimateTables lists the parameters and then the quantiles, in the same columns.
func estimateTables(r *fit.Result, components []readableComponent) string {
	rows := [][]string{{"parameter", "estimate", "std. error", "95% interval", "the data's own"}}
	if r.Bootstrap > 0 {
		rows[0][3] += fmt.Sprintf(" (%d refits)", r.Bootstrap)
	}
	add := func(name, value string, u *fit.Uncertainty, own string) {
		row := []string{name, value, "", "", own}
		if u != nil {
			row[3] = describeInterval(u)
		}
		if u != nil && !math.IsInf(u.StdErr, 0) {
			row[2] = numeral.Short(u.StdErr, 3)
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
		add(parameterName(p.Name, p.Component, len(components)), values[i], p.Uncertainty, "")
	}
	for _, q := range r.Quantiles {
		name := "quantile " + numeral.Exact(q.Probability)
		if q.ReturnPeriod > 0 {
			name = "return level " + numeral.Exact(q.ReturnPeriod)
		}
		if q.Recorded {
			name += " of the recorded"
		}
		value, u := describeQuantile(q, leastDigits)
		add(name, value, u, describeOwn(q))
	}
	return formatTable(withoutEmptyColumns(rows))
}

func withoutEmptyColumns(rows [][]string) [][]string {
	for j := len(rows[0]) - 1; j >= 0; j-- {
		if !slices.ContainsFunc(rows[1:], func(row []string) bool { return row[j] != "" }) {
			for i := range rows {
				rows[i] = slices.Delete(rows[i], j, j+1)
			}
		}
	}
	return rows
}

func parameterName(name string, component, components int) string {
	if components == 1 {
		return name
	}
	return name + strconv.Itoa(component+1)
}

// describeQuantile writes its value, and returns what is left to say of its uncertainty.
func describeQuantile(q fit.Quantile, digits int) (string, *fit.Uncertainty) {
	if u := q.Uncertainty; u != nil && math.IsInf(q.Value, 0) {
		return numeral.Bounds(nil, u.Low, u.High, func(x float64) string { return numeral.Short(x, leastDigits) }), nil
	}
	return numeral.Short(q.Value, digitsFor(q.Value, q.Uncertainty, digits)), q.Uncertainty
}

// describeOwn is what the data say of a quantile under no model.
func describeOwn(q fit.Quantile) string {
	if q.Data == nil {
		return ""
	}
	write := func(x float64) string { return numeral.Short(x, digitsFor(x, q.Uncertainty, leastDigits)) }
	return numeral.Bounds(q.Data.Value, q.Data.Low, q.Data.High, write)
}

func describeInterval(u *fit.Uncertainty) string {
	end := func(x float64) string { return numeral.Short(x, digitsFor(x, u, 3)) }
	return end(u.Low) + " to " + end(u.High)
}

// digitsFor reaches the second digit of the standard error, and is no fewer than least.
func digitsFor(x float64, u *fit.Uncertainty, least int) int {
	if u == nil || x == 0 || math.IsInf(x, 0) {
		return least
	}
	// A wide interval needs no more digits than its width does, however small the error at the estimate.
	precision := max(u.StdErr, (u.High-u.Low)/100)
	if math.IsInf(u.StdErr, 0) {
		precision = (u.High - u.Low) / 4
	}
	if !(precision > 0 && precision < math.Inf(1)) {
		return least
	}
	return min(max(numeral.Magnitude(x)-numeral.Magnitude(precision)+2, least), exactDigits)
}
