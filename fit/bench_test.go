package fit_test

import (
	"testing"

	"github.com/monge-go/monge/empirical"
	"github.com/monge-go/monge/fit"
	"github.com/monge-go/monge/internal/testkit"
)

const threeNormals = "0.5*normal(0,1)+0.3*normal(2,0.7)+0.2*normal(4.5,1.2)"

func BenchmarkData(b *testing.B) {
	for _, c := range []struct {
		name, formula string
		n             int
		options       fit.Options
	}{
		{"mixture", threeNormals, 1e6, named(b, "normal", 3)},
		{"w2", threeNormals, 1e6, withW2(named(b, "normal", 3))},
		{"gev", "gev(3,1,0.2)", 1e6, named(b, "gev", 1)},
		{"auto-small", threeNormals, 500, fit.Options{}},
		{"auto-large", threeNormals, 1e6, fit.Options{}},
	} {
		b.Run(c.name, func(b *testing.B) {
			data := get(empirical.FromValues(draw(b, c.formula, c.n, 1)))(b)
			for b.Loop() {
				get(fit.Data(b.Context(), data, c.options))(b)
			}
		})
	}
}

func BenchmarkHistogram(b *testing.B) {
	edges := []float64{0, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, inf}
	data := histogram(b, edges, 3, 20, 140, 230, 260, 250, 70, 20, 6, 1)
	options := named(b, "lognormal", 1)
	b.ReportAllocs()
	for b.Loop() {
		get(fittedData(b, data, options).MarshalJSON())(b)
	}
}

func BenchmarkBootstrap(b *testing.B) {
	values, options := readColumn(b, testkit.Path("data", "groundbeef.csv"), ""), named(b, "gamma", 1)
	options.Bootstrap = 1000
	b.ReportAllocs()
	for b.Loop() {
		fitted(b, values, options)
	}
}
