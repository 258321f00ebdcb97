package fit_test

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"strconv"
	"testing"

	"github.com/monge-go/monge/dist"
	"github.com/monge-go/monge/empirical"
	"github.com/monge-go/monge/fit"
	"github.com/monge-go/monge/internal/table"
)

func readJSON[T any](t testing.TB, path string) (rows []T) {
	t.Helper()
	must(t, json.Unmarshal(get(os.ReadFile(path))(t), &rows))
	return rows
}

func readColumn(t testing.TB, path, name string) []float64 {
	t.Helper()
	return get(table.ReadColumn(t.Context(), path, nil, table.Options{Column: name}))(t).Values
}

// readData reads a column, or the intervals if none is named and the file has them.
func readData(t testing.TB, path, name string) *empirical.Data {
	t.Helper()
	records := get(csv.NewReader(bytes.NewReader(get(os.ReadFile(path))(t))).ReadAll())(t)
	if records[0][0] != "lower" {
		return get(empirical.FromValues(readColumn(t, path, name)))(t)
	}
	var rows []empirical.Interval
	for _, record := range records[1:] {
		record = append(record, "1")
		record[1] = cmp.Or(record[1], "inf")
		number := func(j int) float64 { return get(strconv.ParseFloat(record[j], 64))(t) }
		rows = append(rows, empirical.Interval{Lower: number(0), Upper: number(1), Weight: number(2)})
	}
	return get(empirical.FromIntervals(rows))(t)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func get[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		must(t, err)
		return value
	}
}

func named(t testing.TB, family string, components int) fit.Options {
	return fit.Options{Families: []dist.Family{get(dist.Lookup(family))(t)}, Components: components}
}

func withW2(options fit.Options) fit.Options {
	options.Loss = fit.W2
	return options
}

func fitted(t testing.TB, values []float64, options fit.Options) *fit.Result {
	t.Helper()
	return get(fit.Values(t.Context(), values, options))(t)
}

func fittedData(t testing.TB, data *empirical.Data, options fit.Options) *fit.Result {
	t.Helper()
	return get(fit.Data(t.Context(), data, options))(t)
}

func draw(t testing.TB, formula string, n int, seed uint64) []float64 {
	values := make([]float64, n)
	get(dist.Parse(formula))(t).Sample(values, rand.New(rand.NewPCG(seed, 0)))
	return values
}

func logLik(m dist.Model, values []float64) (sum float64) {
	for _, x := range values {
		sum += m.LogPDF(x)
	}
	return sum
}

func mass(m dist.Model, lower, upper float64) float64 {
	if m.CDF(lower) > 0.5 {
		return m.Survival(lower) - m.Survival(upper)
	}
	return m.CDF(upper) - m.CDF(lower)
}

func dataLogLik(m dist.Model, data *empirical.Data) (sum float64) {
	values, weights := data.Points()
	for i, x := range values {
		sum += weights[i] * m.LogPDF(x)
	}
	for _, row := range data.Intervals() {
		sum += row.Weight * math.Log(mass(m, row.Lower, row.Upper))
	}
	return sum
}
