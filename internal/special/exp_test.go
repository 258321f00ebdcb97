package special

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/monge-go/monge/internal/testkit"
)

func TestExpAndLogAgreeWithPackageMath(t *testing.T) {
	const ulps = 3 * 0x1p-52 // with the one by which package math may be off
	rng := rand.New(rand.NewPCG(1, 2))
	for range 200_000 {
		x := (2*rng.Float64() - 1) * math.Pow(10, 2.85-12*rng.Float64()*rng.Float64())
		y := math.Exp(x)
		if !testkit.Within(Exp(x), y, ulps*y) || !testkit.Within(Log(y), math.Log(y), ulps*math.Abs(x)) {
			t.Fatalf("at %v: Exp is %v, want %v; its Log is %v, want %v", x, Exp(x), y, Log(y), math.Log(y))
		}
	}
	inf := math.Inf(1)
	if Exp(0) != 1 || Exp(-inf) != 0 || Exp(710) != inf || Log(1) != 0 || Log(0) != -inf || Log(inf) != inf ||
		!math.IsNaN(Log(-1)) || !math.IsNaN(Log(math.NaN())) || !math.IsNaN(Exp(math.NaN())) {
		t.Error("a special value is wrong")
	}
	testkit.Near(t, "the logarithm of the least number", Log(0x1p-1074), -1074*math.Ln2, ulps)
}

func BenchmarkExpAndLog(b *testing.B) {
	for name, f := range map[string]func(float64) float64{
		"Exp": Exp, "math.Exp": math.Exp, "Log": Log, "math.Log": math.Log,
	} {
		b.Run(name, func(b *testing.B) {
			for x := 0.1; b.Loop(); x += 1e-7 {
				f(x)
			}
		})
	}
}
