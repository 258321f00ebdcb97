package cli

import (
	"bytes"
	"encoding/csv"
	"math"
	"slices"
	"strings"

	"github.com/monge-go/monge/fit"
	"github.com/monge-go/monge/internal/numeral"
	"github.com/monge-go/monge/internal/report"
	"github.com/monge-go/monge/internal/table"
)

// A sheet lays fits out as rows of CSV. Its columns depend on the options alone.
type sheet struct {
	header []string
	place  map[string]int
}

func newSheet(by []string, options fit.Options) sheet {
	own := []string{"n", "family", "components", "status", "model"}
	for _, name := range slices.Concat(parameterNames(options), quantileNames(options)) {
		own = append(own, name, name+"_stderr", name+"_lower", name+"_upper")
	}
	own = append(own, "loglik", "aic", "bic", "w2", "ks", "cvm", "ad", "g2", "df")
	if options.Bootstrap > 0 {
		own = append(own, "ks_p", "cvm_p", "ad_p", "g2_p")
	}
	own = append(own, "warnings", "error", "verdict", "verdict_reason", "diagnostics")
	for _, name := range quantileNames(options) {
		own = append(own, name+"_data", name+"_data_lower", name+"_data_upper")
	}
	s := sheet{place: map[string]int{}}
	for _, name := range by {
		if slices.Contains(own, strings.ToLower(name)) {
			name = "group_" + name
		}
		s.header = append(s.header, table.Escape(name))
	}
	for _, name := range own {
		if _, twice := s.place[name]; !twice {
			s.place[name], s.header = len(s.header), append(s.header, name)
		}
	}
	return s
}

// parameterNames are those that every fit has, if the options settle the family and its components.
func parameterNames(options fit.Options) (names []string) {
	families, components := options.Families, max(options.Components, 1)
	if options.Start != nil {
		parts := options.Start.Components()
		families, components = nil, len(parts)
		for _, c := range parts {
			families = append(families, c.Family)
		}
	}
	if families = slices.Compact(slices.Clone(families)); len(families) != 1 || len(options.Mixtures) > 0 ||
		options.Components == fit.Auto {
		return nil
	}
	for k := range components {
		if components > 1 {
			names = append(names, parameterName("weight", k, components))
		}
		for _, name := range families[0].ParamNames() {
			names = append(names, parameterName(name, k, components))
		}
	}
	return names
}

// quantileNames are in the order of a result's quantiles.
func quantileNames(options fit.Options) (names []string) {
	for _, p := range options.Quantiles {
		names = append(names, quantileName(fit.Quantile{Probability: p}))
	}
	for _, period := range options.ReturnPeriods {
		names = append(names, quantileName(fit.Quantile{ReturnPeriod: period}))
	}
	if t := options.Truncate; t != nil && (!math.IsInf(t.Low, 0) || !math.IsInf(t.High, 0)) {
		for _, name := range names {
			names = append(names, "recorded_"+name)
		}
	}
	return names
}

func quantileName(q fit.Quantile) string {
	name := "q" + numeral.Exact(q.Probability)
	if q.ReturnPeriod > 0 {
		name = "level" + numeral.Exact(q.ReturnPeriod)
	}
	if q.Recorded {
		return "recorded_" + name
	}
	return name
}

func (s sheet) row(g fit.Group) []string {
	row := make([]string, len(s.header))
	copy(row, escaped(g.Key))
	text := func(name, value string) {
		if i, ok := s.place[name]; ok {
			row[i] = value
		}
	}
	number := func(name string, x float64) {
		if !math.IsInf(x, 0) {
			text(name, numeral.Exact(x))
		}
	}
	estimate := func(name string, value float64, u *fit.Uncertainty) {
		if number(name, value); u != nil {
			number(name+"_stderr", u.StdErr)
			number(name+"_lower", u.Low)
			number(name+"_upper", u.High)
		}
	}
	r := g.Result
	if r == nil {
		text("error", table.Escape(g.Err.Error()))
		return row
	}
	components := r.Model.Components()
	text("family", fit.FamilyName(r.Model))
	text("status", string(r.Status))
	text("model", r.Model.String())
	text("warnings", strings.Join(r.Warnings, " | "))
	text("verdict", string(r.Verdict.Grade))
	text("verdict_reason", r.Verdict.Reason)
	codes := make([]string, len(r.Diagnostics))
	for i, d := range r.Diagnostics {
		codes[i] = d.Code
	}
	text("diagnostics", strings.Join(codes, " | "))
	for name, x := range map[string]float64{
		"n": r.N, "components": float64(len(components)),
		"loglik": r.LogLik, "aic": r.AIC, "bic": r.BIC, "w2": r.W2,
	} {
		number(name, x)
	}
	for _, p := range r.Parameters {
		estimate(parameterName(p.Name, p.Component, len(components)), p.Value, p.Uncertainty)
	}
	for _, q := range r.Quantiles {
		name := quantileName(q)
		if estimate(name, q.Value, q.Uncertainty); q.Data == nil {
			continue
		}
		if q.Data.Value != nil {
			number(name+"_data", *q.Data.Value)
		}
		number(name+"_data_lower", q.Data.Low)
		number(name+"_data_upper", q.Data.High)
	}
	for _, statistic := range r.Statistics {
		if number(string(statistic.Test), statistic.Value); statistic.Test == fit.G2 {
			number("df", float64(statistic.DF))
		}
		if statistic.P > 0 {
			number(string(statistic.Test)+"_p", statistic.P)
		}
	}
	return row
}

func csvLines(rows ...[]string) []byte {
	var text bytes.Buffer
	_ = csv.NewWriter(&text).WriteAll(rows) // a buffer takes everything
	return text.Bytes()
}

// groupRow is a fit as a line for people. An error stands in the last cell.
func groupRow(g fit.Group) (row []string) {
	for _, value := range g.Key {
		row = append(row, report.Printable(value))
	}
	r := g.Result
	if r == nil {
		return append(row, "error: "+report.Printable(g.Err.Error()))
	}
	row = append(row, numeral.Exact(r.N), describeStatus(r.Status), describeStatus(r.Verdict.Grade))
	for _, q := range r.Quantiles {
		cell, u := describeQuantile(q, 4)
		if u != nil {
			cell += " (" + describeInterval(u) + ")"
		}
		row = append(row, cell)
	}
	return append(row, formula(readableComponents(r.Model)))
}

func groupTable(by []string, options fit.Options, rows [][]string) string {
	header := slices.Concat(by, []string{"n", "status", "verdict"}, quantileNames(options), []string{"model"})
	for i := range by {
		header[i] = report.Printable(header[i])
	}
	for i, row := range rows { // empty cells keep the columns aligned past an error
		rows[i] = slices.Insert(row, len(row)-1, make([]string, len(header)-len(row))...)
	}
	return formatTable(append([][]string{header}, rows...))
}
