package report

import (
	"bytes"
	"math"
	"testing"

	"gonum.org/v1/plot/plotter"

	"github.com/monge-go/monge/dist"
	"github.com/monge-go/monge/geometry"
)

func pathOfFormulas(t *testing.T, formulas ...string) (path []dist.Model) {
	t.Helper()
	for _, formula := range formulas {
		m, err := dist.Parse(formula)
		if err != nil {
			t.Fatal(err)
		}
		path = append(path, m)
	}
	return path
}

func TestFreePathsAreDensities(t *testing.T) {
	for _, formulas := range [][]string{{"normal(0,1)", "normal(2,0.5)"}, {"lognormal(0,2)", "lognormal(3,1)"}} {
		ends := pathOfFormulas(t, formulas...)
		v := pathView(ends)
		for _, points := range []plotter.XYs{
			displacementCurves(ends[0], ends[1], v)(0.3), greatCircleCurves(ends[0], ends[1], v)(0.3),
		} {
			area := 0.0
			for i, p := range points[1:] {
				area += (p.X - points[i].X) * (p.Y + points[i].Y) / 2
			}
			if !(math.Abs(area-1) < 3e-3) {
				t.Errorf("%v: area %g", formulas, area)
			}
		}
	}
}

func TestGeodesicFigure(t *testing.T) {
	for _, formulas := range [][]string{
		{"normal(0,1)", "normal(0,1)"}, {"normal(1e7,1e-3)", "normal(1e7,1)", "normal(1.00001e7,1)"},
		{"beta(0.1,0.1)", "beta(3,0.2)"}, {"gamma(0.001,1e9)", "gamma(5,1)"},
		{"student_t(0,1,0.5)", "student_t(3,1,9)"},
	} {
		for _, metric := range []geometry.Metric{geometry.Wasserstein, geometry.Fisher} {
			file, err := Geodesic(pathOfFormulas(t, formulas...), metric, Labels{Title: "<b>"}, SVG)
			if err != nil || bytes.Contains(file, []byte("NaN")) ||
				!bytes.Contains(file, []byte("&lt;b&gt; in the family")) {
				t.Errorf("%s %v: %v", metric, formulas, err)
			}
		}
	}
	if _, err := Geodesic(nil, geometry.Fisher, Labels{}, SVG); err == nil {
		t.Error("an empty path was drawn")
	}
}
