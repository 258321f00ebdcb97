package geometry_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mathext"

	"github.com/monge-go/monge/dist"
	"github.com/monge-go/monge/geometry"
	"github.com/monge-go/monge/internal/testkit"
	"github.com/monge-go/monge/optim"
)

func formula(t testing.TB, format string, args ...any) dist.Model {
	t.Helper()
	m, err := dist.Parse(strings.ReplaceAll(fmt.Sprintf(format, args...), "e+", "e"))
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// tensorError is the largest error of an entry ij, as a share of √(G_ii·G_jj).
func tensorError(got, want optim.Dense) (worst float64) {
	if len(got) != len(want) {
		return math.Inf(1)
	}
	for i, row := range want {
		for j, entry := range row {
			if got[i][j] != entry {
				miss := math.Abs(got[i][j] - entry)
				worst = max(worst, miss/math.Sqrt(math.Abs(row[i]))/math.Sqrt(math.Abs(want[j][j])))
			}
		}
	}
	return worst
}

func checkTensor(t *testing.T, m dist.Model, metric geometry.Metric, want optim.Dense, tolerance float64) {
	t.Helper()
	got, err := geometry.Tensor(t.Context(), m, metric)
	if off := tensorError(got, want); err != nil || !(off <= tolerance) {
		t.Errorf("%s of %v is off by %.2g: %v, %v; want %v", metric, m, off, got, err, want)
	}
}

func TestTensorsMatchTheReference(t *testing.T) {
	text, err := os.ReadFile(testkit.Path("reference", "metrics.json"))
	if err != nil {
		t.Fatal(err)
	}
	var cases []struct {
		Model               string
		Wasserstein, Fisher optim.Dense
	}
	if err := json.Unmarshal(text, &cases); err != nil {
		t.Fatal(err)
	}
	for _, c := range cases {
		checkTensor(t, formula(t, "%s", c.Model), geometry.Wasserstein, c.Wasserstein, 2e-7)
		checkTensor(t, formula(t, "%s", c.Model), geometry.Fisher, c.Fisher, 2e-7)
	}
}

// These come from mpmath, by Gauss-Legendre quadrature at 25 digits.
func TestSingularDensitiesAndDeepGaps(t *testing.T) {
	checkTensor(t, formula(t, "gamma(0.05,1)"), geometry.Wasserstein, optim.Dense{
		{7.9574631258, -0.55},
		{-0.55, 0.0525},
	}, 1e-9)
	checkTensor(t, formula(t, "beta(0.2,0.3)"), geometry.Wasserstein, optim.Dense{
		{3.005582847477, -1.950038884151},
		{-1.950038884151, 1.383033303833},
	}, 1e-9)
	checkTensor(t, formula(t, "0.3*normal(0,1)+0.7*normal(40,0.5)"), geometry.Wasserstein, optim.Dense{
		{5.919539463289e+153, -26.64742766818, -354.5429573168, -13.35257233182, 178.0417011789},
		{-26.64742766818, 0.3, -4.878281886345e-16, 3.474623792008e-157, -9.263283022478e-156},
		{-354.5429573168, -4.878281886345e-16, 0.3, 9.266853656794e-156, -2.470511923406e-154},
		{-13.35257233182, 3.474623792008e-157, 9.266853656794e-156, 0.7, 3.017956667892e-27},
		{178.0417011789, -9.263283022478e-156, -2.470511923406e-154, 3.017956667892e-27, 0.7},
	}, 1e-9)
	checkTensor(t, formula(t, "0.4*beta(0.2,0.1)+0.6*beta(3,0.12)"), geometry.Fisher, optim.Dense{
		{0.9495990707889, -1.321555141439, 2.332690450693, -0.02204677329464, -0.1888433957566},
		{-1.321555141439, 5.058873466261, -3.818787484581, -0.002013291954381, -0.1986767772982},
		{2.332690450693, -3.818787484581, 17.85984022642, -0.1051147836032, 16.26083362323},
		{-0.02204677329464, -0.002013291954381, -0.1051147836032, 0.003410400599941, -0.1065488334403},
		{-0.1888433957566, -0.1986767772982, 16.26083362323, -0.1065488334403, 26.14349367627},
	}, 1e-9)
}

func trigamma(x float64) float64 { return mathext.Zeta(2, x) }

func TestFisherClosedForms(t *testing.T) {
	const euler = 0.57721566490153286
	for _, unit := range []float64{1e-100, 1e-9, 1, 1e12} {
		for _, a := range []float64{1e-4, 1e-3, 0.05, 0.5, 1, 3, 1e4, 1e9} {
			checkTensor(t, formula(t, "gamma(%v,%v)", a, unit), geometry.Fisher,
				optim.Dense{{trigamma(a), -1 / unit}, {-1 / unit, a / unit / unit}}, 1e-9)
		}
		for _, k := range []float64{0.05, 0.3, 1, 500} {
			checkTensor(t, formula(t, "weibull(%v,%v)", k, unit), geometry.Fisher, optim.Dense{
				{((1-euler)*(1-euler) + math.Pi*math.Pi/6) / k / k, (euler - 1) / unit},
				{(euler - 1) / unit, k * k / unit / unit},
			}, 1e-9)
		}
		for xi, tolerance := range map[float64]float64{
			-0.4999: 1e-6, -0.499: 1e-7, -0.49: 1e-8, -0.45: 1e-8, -0.3: 1e-9,
			-1e-9: 1e-9, 0: 1e-9, 0.7: 1e-9, 30: 1e-9,
		} {
			cross := 1 / (1 + xi) / (1 + 2*xi)
			checkTensor(t, formula(t, "gpd(%v,%v)", unit, xi), geometry.Fisher,
				optim.Dense{{1 / unit / unit / (1 + 2*xi), cross / unit}, {cross / unit, 2 * cross}}, tolerance)
		}
		want := optim.Dense{{1 / unit / unit, 0}, {0, 1 / unit / unit}}
		checkTensor(t, formula(t, "laplace(1e7,%v)", unit), geometry.Fisher, want, 1e-9)
	}
	for _, p := range [][2]float64{
		{0.2, 0.3}, {0.01, 0.02}, {2, 0.001}, {0.001, 2},
		{1, 1}, {1, 0.01}, {1, 0.001}, {1.0001, 0.01}, {1, 0.3}, {1000, 0.3}, {1e6, 2e6},
	} {
		both := trigamma(p[0] + p[1])
		checkTensor(t, formula(t, "beta(%v,%v)", p[0], p[1]), geometry.Fisher,
			optim.Dense{{trigamma(p[0]) - both, -both}, {-both, trigamma(p[1]) - both}}, 1e-8)
	}
	for _, nu := range []float64{0.01, 0.1, 1, 2, 30} {
		cross := -2 / (nu + 1) / (nu + 3)
		checkTensor(t, formula(t, "student_t(5,1,%v)", nu), geometry.Fisher, optim.Dense{
			{(nu + 1) / (nu + 3), 0, 0},
			{0, 2 * nu / (nu + 3), cross},
			{0, cross, (trigamma(nu/2)-trigamma(nu/2+0.5))/4 - (nu+5)/(2*nu*(nu+1)*(nu+3))},
		}, 1e-9)
	}
}

func TestFisherOfTheGEVNearItsLimit(t *testing.T) {
	for xi, tolerance := range map[float64]float64{
		-0.4999: 1e-6, -0.499: 1e-7, -0.49: 1e-8, -0.4: 1e-8, 0.3: 1e-8, 4: 1e-9,
	} {
		const euler = 0.57721566490153286
		g := math.Gamma(2 + xi)
		p, q := (1+xi)*(1+xi)*math.Gamma(1+2*xi), g*(mathext.Digamma(1+xi)+(1+xi)/xi)
		ms, mx, sx := -(p-g)/xi, -(q-p/xi)/xi, -(1-euler+(1-g)/xi-q+p/xi)/xi/xi
		checkTensor(t, formula(t, "gev(1e7,1,%v)", xi), geometry.Fisher, optim.Dense{
			{p, ms, mx}, {ms, (1 - 2*g + p) / xi / xi, sx},
			{mx, sx, (math.Pi*math.Pi/6 + (1-euler+1/xi)*(1-euler+1/xi) - 2*q/xi + p/xi/xi) / xi / xi},
		}, tolerance)
	}
}

func TestWassersteinClosedForms(t *testing.T) {
	for _, s := range []float64{1e-100, 1e-9, 1, 1e12} {
		checkTensor(t, formula(t, "normal(1e7,%v)", s), geometry.Wasserstein, optim.Dense{{1, 0}, {0, 1}}, 1e-10)
		// Q = s·E^(1/k) for an exponential E, whose moments are derivatives of Γ.
		for _, k := range []float64{0.05, 0.3, 1, 500} {
			z := 1 + 2/k
			gamma, psi := math.Gamma(z), mathext.Digamma(z)
			cross := -s / k / k * gamma * psi
			checkTensor(t, formula(t, "weibull(%v,%v)", k, s), geometry.Wasserstein,
				optim.Dense{{s * s / math.Pow(k, 4) * gamma * (psi*psi + trigamma(z)), cross}, {cross, gamma}}, 1e-9)
		}
		// Q = s·(p^−xi − 1)/xi, whose products at two values of xi have a rational mean.
		for xi, tolerance := range map[float64]float64{
			-5: 1e-7, -3: 1e-7, -1: 1e-9, -0.6: 1e-9, 0: 1e-9, 0.3: 1e-9, 0.49: 1e-9, 0.4999: 1e-8,
		} {
			a, b := 1/(1-xi), 1/(1-2*xi)
			mean := 2 * a * b
			cross := s * a * a * b * b * (3 - 4*xi)
			last := a*a*a*a*(1+b) + 2*a*a*a*b*b + 2*a*a*b*b*b
			checkTensor(t, formula(t, "gpd(%v,%v)", s, xi), geometry.Wasserstein,
				optim.Dense{{mean, cross}, {cross, s * s * last}}, tolerance)
		}
	}
	for _, sigma := range []float64{1e-6, 0.5, 5, 12} {
		e := math.Exp(2 * sigma * sigma)
		checkTensor(t, formula(t, "lognormal(0,%v)", sigma), geometry.Wasserstein,
			optim.Dense{{e, 2 * sigma * e}, {2 * sigma * e, (1 + 4*sigma*sigma) * e}}, 1e-9)
	}
}

// A change of scale moves x in proportion to itself, so its squared length is E[x²].
func TestWassersteinLengthOfAChangeOfScale(t *testing.T) {
	for _, c := range []struct {
		model     string
		direction []float64
		want      float64
	}{
		{"gamma(0.05,2)", []float64{0, -2}, 0.05 * 1.05 / 4},
		{"gamma(1e-4,1)", []float64{0, -1}, 1e-4 * 1.0001},
		{"gamma(1e9,1)", []float64{0, -1}, 1e9 * (1e9 + 1)},
		{"student_t(0,1,2.001)", []float64{0, 1, 0}, 2001},
		{"student_t(0,1,1e6)", []float64{0, 1, 0}, 1e6 / (1e6 - 2)},
		{"loglogistic(2.01,1)", []float64{0, 1}, 2 * math.Pi / 2.01 / math.Sin(2*math.Pi/2.01)},
		{"gev(0,1,-3)", []float64{0, 1, 0}, (720 - 2*6 + 1) / 9.0},
		{"gev(0,1,0.49)", []float64{0, 1, 0}, (math.Gamma(0.02) - 2*math.Gamma(0.51) + 1) / 0.49 / 0.49},
		{"0.5*student_t(0,1,2.002)+0.5*student_t(1,2,2.001)", []float64{0, 0, 1, 0, 1, 2, 0},
			(1001 + 1 + 4*2001) / 2.0},
		{"0.3*gamma(0.2,1)+0.7*laplace(-1,2)", []float64{0, 0, -1, -1, 2}, 0.3*0.2*1.2 + 0.7*9},
		{"0.5*normal(0,1e-6)+0.5*normal(3,1)", []float64{0, 0, 1e-6, 3, 1}, 5 + 0.5e-12},
		{"0.5*normal(0,1)+0.5*normal(70,1)", []float64{0, 0, 1, 70, 1}, 2451},
	} {
		g, err := geometry.Tensor(t.Context(), formula(t, "%s", c.model), geometry.Wasserstein)
		got := 0.0
		for i, row := range g {
			for j, entry := range row {
				got += c.direction[i] * entry * c.direction[j]
			}
		}
		if err != nil || !testkit.Within(got/c.want, 1, 1e-7) {
			t.Errorf("%s: %v, %v; want %v", c.model, got, err, c.want)
		}
	}
}

func TestMissingTensorsHaveAReason(t *testing.T) {
	for _, c := range []struct {
		model  string
		metric geometry.Metric
		reason string
	}{
		{"student_t(0,1,2)", geometry.Wasserstein, "variance is infinite"},
		{"student_t(0,1e-9,0.05)", geometry.Wasserstein, "variance is infinite"},
		{"gpd(1,0.5)", geometry.Wasserstein, "variance is infinite"},
		{"gev(0,1,3)", geometry.Wasserstein, "variance is infinite"},
		{"loglogistic(2,1e12)", geometry.Wasserstein, "variance is infinite"},
		{"0.999999*normal(0,1)+0.000001*student_t(0,1,1.9)", geometry.Wasserstein, "variance is infinite"},
		{"0.5*beta(2,2)+0.5*gev(10,1,0.25)", geometry.Wasserstein, "no density between 1 and 6"},
		{"0.5*gev(-2,1,-0.5)+0.5*gamma(3,1)", geometry.Wasserstein, "diverges at 0"},
		{"0.5*normal(0,1)+0.5*normal(80,1)", geometry.Wasserstein, "so deep"},
		{"0.5*normal(0,1)+0.5*normal(1e9,1)", geometry.Wasserstein, "so deep"},
		{"lognormal(0,30)", geometry.Wasserstein, "beyond the range"},
		{"normal(0,1e-200)", geometry.Fisher, "beyond the range"},
		{"gpd(1,-0.5)", geometry.Fisher, "diverges at 2"},
		{"gev(1e7,3,-0.5)", geometry.Fisher, "diverges at"},
		{"gev(0,1,-0.7)", geometry.Fisher, "diverges at"},
		{"gev(0,1,-4)", geometry.Fisher, "diverges at"},
		{"gpd(1,-1)", geometry.Fisher, "does not fall to 0"},
		{"gev(0,1,-1)", geometry.Fisher, "does not fall to 0"},
		{"0.5*gpd(1,-0.7)+0.5*normal(1,1)", geometry.Fisher, "diverges at"},
	} {
		g, err := geometry.Tensor(t.Context(), formula(t, "%s", c.model), c.metric)
		if !errors.Is(err, geometry.ErrNoTensor) || !strings.Contains(err.Error(), c.reason) {
			t.Errorf("%s of %s: %v, %v; want %q", c.metric, c.model, g, err, c.reason)
		}
	}
}

// randomMixture has a finite variance, a regular likelihood and no gap.
func randomMixture(t testing.TB, rng *rand.Rand) dist.Model {
	size := func() float64 { return math.Exp(rng.NormFloat64()) }
	term := func() string {
		return []string{
			fmt.Sprintf("normal(%v,%v)", rng.NormFloat64(), size()),
			fmt.Sprintf("laplace(%v,%v)", rng.NormFloat64(), size()),
			fmt.Sprintf("gamma(%v,%v)", size(), size()), fmt.Sprintf("weibull(%v,%v)", 0.2+size(), size()),
			fmt.Sprintf("beta(%v,%v)", size(), size()), fmt.Sprintf("lognormal(0,%v)", 2*rng.Float64()),
			fmt.Sprintf("gev(0,%v,%v)", size(), 0.8*rng.Float64()-0.4),
			fmt.Sprintf("gpd(%v,%v)", size(), 0.8*rng.Float64()-0.4),
			fmt.Sprintf("student_t(0,%v,%v)", size(), 2.5+size()),
			fmt.Sprintf("loglogistic(%v,%v)", 2.5+size(), size()),
		}[rng.IntN(10)]
	}
	return formula(t, "0.25*%s+0.35*%s+0.4*logistic(0,%v)", term(), term(), size())
}

// G_W is the second-order term of W2², which is integrated over levels and shares none of its code.
func TestWassersteinTensorGivesShortDistances(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 12 {
		m := randomMixture(t, rng)
		g, err := geometry.Tensor(t.Context(), m, geometry.Wasserstein)
		if err != nil {
			t.Fatal(m, err)
		}
		ahead, behind, step, want := m.Params(), m.Params(), m.Params(), 0.0
		for j := range step {
			step[j] *= 1e-6 * rng.NormFloat64()
			ahead[j], behind[j] = ahead[j]+step[j]/2, behind[j]-step[j]/2
		}
		for i, row := range g {
			for j, entry := range row {
				want += step[i] * entry * step[j]
			}
		}
		a, _ := m.WithParams(ahead)
		b, _ := m.WithParams(behind)
		if w2, err := geometry.W2(t.Context(), a, b); err != nil || !testkit.Within(w2*w2/want, 1, 1e-5) {
			t.Errorf("%v: W2² is %v, %v; the tensor gives %v", m, w2*w2, err, want)
		}
	}
}

func TestRandomMixturesHaveBothTensors(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	for range 300 {
		m := randomMixture(t, rng)
		for _, metric := range []geometry.Metric{geometry.Wasserstein, geometry.Fisher} {
			if _, err := geometry.Tensor(t.Context(), m, metric); err != nil {
				t.Errorf("%s of %v: %v", metric, m, err)
			}
		}
	}
}

func TestTensorRefusals(t *testing.T) {
	_, err := geometry.Tensor(t.Context(), dist.Model{}, "euclid")
	if err == nil || errors.Is(err, geometry.ErrNoTensor) {
		t.Errorf("an unknown metric: %v", err)
	}
	crowded := formula(t, "%s0.5*normal(0,1)", strings.Repeat("0.005*normal(0,1)+", 100))
	if _, err := geometry.Tensor(t.Context(), crowded, geometry.Fisher); err == nil {
		t.Error("101 components were accepted")
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := geometry.Tensor(ctx, dist.Model{}, geometry.Fisher); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled call: %v", err)
	}
}

func BenchmarkTensor(b *testing.B) {
	for _, model := range []string{
		"normal(0,1)", "gamma(0.5,1)", "0.3*normal(-3,0.5)+0.7*normal(-5,0.4)", "0.3*beta(2,5)+0.7*beta(9,0.5)",
	} {
		for _, metric := range []geometry.Metric{geometry.Wasserstein, geometry.Fisher} {
			b.Run(string(metric)+"/"+model, func(b *testing.B) {
				for m := formula(b, "%s", model); b.Loop(); {
					if _, err := geometry.Tensor(b.Context(), m, metric); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
