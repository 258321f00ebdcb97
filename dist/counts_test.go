package dist_test

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/monge-go/monge/dist"
	"github.com/monge-go/monge/internal/testkit"
)

// The values are those of scipy.stats.poisson.
func TestPoissonAgreesWithSciPy(t *testing.T) {
	poisson, _ := dist.Lookup("poisson")
	for _, c := range []struct{ mean, k, logPMF, cdf, survival float64 }{
		{0.01, 0, -0.01, 0.990049833749168, 0.009950166250831952},
		{0.01, 3, -15.617270027192328, 0.9999999995866529, 4.133471826263344e-10},
		{3.1, 2, -1.5303429575777443, 0.4011631473146323, 0.5988368526853677},
		{3.1, 40, -68.16455525511336, 1, 2.033872187516189e-31},
		{250, 180, -14.385147866170087, 1.9547231048248687e-06, 0.9999980452768952},
		{250, 251, -3.6839943465611213, 0.5419347156941547, 0.45806528430584514},
		{1e6, 1003000, -12.323698388412595, 0.9986464098708987, 0.0013535901291012492},
		{1e6, 990000, -57.98917376063764, 6.477757015289874e-24, 1},
	} {
		m, _ := poisson.New(c.mean)
		testkit.Near(t, "log-probability", m.LogPDF(c.k), c.logPMF, 1e-9)
		testkit.Near(t, "CDF", m.CDF(c.k+0.5), c.cdf, 1e-9)
		testkit.Near(t, "survival", m.Survival(c.k), c.survival, 1e-9)
		slope, _ := m.CDFGradient(c.k)
		testkit.Near(t, "the CDF's gradient", slope[0], -math.Exp(c.logPMF), 1e-7)
		k, _ := m.InverseSurvival(c.survival * (1 + 1e-6))
		if c.cdf < 0.5 {
			k, _ = m.Quantile(c.cdf * (1 - 1e-6))
		}
		if k != c.k || m.PDF(c.k+0.5) != 0 {
			t.Errorf("%v has the quantile %g, want %g, and the density %g beside it", m, k, c.k, m.PDF(c.k+0.5))
		}
	}
}

func TestAMixtureOfCountsHasWholeQuantilesAndDraws(t *testing.T) {
	m := parse(t, "0.7*poisson(2)+0.3*poisson(40)")
	for p := 0.005; p < 1; p += 0.01 {
		if k, _ := m.Quantile(p); k != math.Floor(k) || !(m.CDF(k-1) < p && p <= m.CDF(k)) {
			t.Errorf("the quantile at %g is %g", p, k)
		}
	}
	draws := make([]float64, 50_000)
	m.Sample(draws, rand.New(rand.NewPCG(1, 2)))
	testkit.Near(t, "the draws' mean", stat.Mean(draws, nil), 0.7*2+0.3*40, 0.02)
	if _, err := dist.Parse("0.5*poisson(2)+0.5*normal(0,1)"); err == nil || !strings.Contains(err.Error(), "counts") {
		t.Errorf("counts mixed with a density: %v", err)
	}
}
