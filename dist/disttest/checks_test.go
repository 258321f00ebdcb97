package disttest_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/monge-go/monge/dist"
	"github.com/monge-go/monge/dist/disttest"
	"github.com/monge-go/monge/internal/family"
	own "github.com/monge-go/monge/internal/family/owntest"
)

// faulty is a normal with one small fault, named after the check that must find it.
type faulty struct {
	family.Dist
	fault string
}

func (d faulty) LogPDFs(logPDF []float64, score [][]float64, at family.Points) {
	switch d.Dist.LogPDFs(logPDF, score, at); d.fault {
	case "density":
		floats.AddConst(1e-5, logPDF)
	case "score":
		floats.Scale(1.00001, score[1])
	}
}

func (d faulty) Tail(x float64, gradLog []float64) family.Tail {
	t := d.Dist.Tail(x, gradLog)
	switch {
	case strings.HasSuffix(d.fault, "gradient"):
		floats.Scale(1.00001, gradLog)
	case d.fault == "anywhere" && x == 800, d.fault == "ends" && math.IsInf(x, 1):
		t.P = 1e-9
	}
	return t
}

func (d faulty) Quantile(p float64, upper bool) float64 {
	if d.fault == "quantile" && p < 1e-50 {
		p *= 1.00001
	}
	return d.Dist.Quantile(p, upper)
}

func TestEachCheckFindsItsFault(t *testing.T) {
	for _, fault := range []string{
		"", "ends", "anywhere", "quantile", "density", "score", "CDF gradient", "quantile gradient", "sample",
	} {
		f := *family.Normal
		f.New = func(params []float64) family.Dist { return faulty{family.Normal.New(params), fault} }
		if fault == "sample" {
			f.Draw = func(p []float64, rng *rand.Rand) float64 { return p[0] + 1.3*p[1]*rng.NormFloat64() }
		}
		err := disttest.Check(own.Must(dist.Family(f.Seal()).New(1, 2)))
		if (err == nil) != (fault == "") || err != nil && !strings.Contains(err.Error(), fault+": ") {
			t.Errorf("with the fault %q, the error is %v", fault, err)
		}
	}
}

func TestBrokenDefinitionsFail(t *testing.T) {
	for name, logDensity := range map[string]func(x float64, p []float64) float64{
		"rounds_its_parameter": func(x float64, p []float64) float64 { return -x * x * math.Round(p[0]*1e4) / 1e4 },
		"is_not_a_number":      func(x float64, p []float64) float64 { return math.Log(x) - p[0]*x },
	} {
		if disttest.CheckFamily(own.Define(name, dist.Interval{}, "a+", logDensity), []float64{1}) == nil {
			t.Errorf("a family that %s passes", name)
		}
	}
	if disttest.CheckFamily(own.Normal) == nil {
		t.Error("no members pass")
	}
}

func ExampleCheckFamily() {
	sech, err := dist.Define(dist.Definition{
		Name:   "sech",
		Params: []dist.Param{{Name: "scale", Range: dist.Positive()}},
		LogDensity: func(x float64, p []float64) float64 {
			z := math.Abs(x / p[0])
			return -z - math.Log1p(math.Exp(-2*z))
		},
	})
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(disttest.CheckFamily(sech, []float64{1}, []float64{0.2}))
	// Output: <nil>
}
