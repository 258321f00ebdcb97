package dist_test

import (
	"errors"
	"math"
	"testing"

	"github.com/monge-go/monge/dist"
	"github.com/monge-go/monge/geometry"
	own "github.com/monge-go/monge/internal/family/owntest"
)

func parseTwin(formula string) dist.Model {
	return own.Must(dist.ParseWith(formula, own.Normal, own.Gamma, own.Beta, own.Student, own.Laplace))
}

var metrics = []geometry.Metric{geometry.Wasserstein, geometry.Fisher}

func TestOwnTensors(t *testing.T) {
	for _, formula := range []string{
		"own_normal(1,2)", "own_normal(1e7,1)", "own_normal(0,1e-9)", "own_normal(1e12,1e12)",
		"own_gamma(0.3,2)", "own_gamma(0.3,1e-12)", "own_beta(0.5,0.7)", "own_beta(2,5)",
		"own_student_t(1,2,4)", "own_student_t(1,2,2.2)", "own_student_t(0,1,1.5)", "own_laplace(1,2)",
		"0.3*own_normal(-5,0.5)+0.7*own_normal(5,1)", "0.5*own_gamma(2,1)+0.5*normal(9,1)",
	} {
		m := parseTwin(formula)
		for _, metric := range metrics {
			got, err := geometry.Tensor(t.Context(), m, metric)
			want, wantErr := geometry.Tensor(t.Context(), twinOf(m), metric)
			if err != nil || wantErr != nil {
				if !errors.Is(err, geometry.ErrNoTensor) || wantErr == nil {
					t.Errorf("%s, %s: the error is %v, and the twin's %v", formula, metric, err, wantErr)
				}
				continue
			}
			worst := 0.0
			for i, row := range want {
				for j, entry := range row {
					worst = max(worst, math.Abs(got[i][j]-entry)/math.Sqrt(want[i][i]*want[j][j]))
				}
			}
			if t.Logf("%s, %s: %.1e", formula, metric, worst); !(worst < 1e-7) {
				t.Errorf("%s, %s: the tensor is %v, not %v", formula, metric, got, want)
			}
		}
	}
}

func TestOwnDistancesAndGeodesics(t *testing.T) {
	for _, ends := range [][2]string{
		{"own_normal(0,1)", "own_normal(1,1.5)"}, {"own_gamma(0.3,2)", "own_gamma(0.4,1.8)"},
	} {
		a, b := parseTwin(ends[0]), parseTwin(ends[1])
		got, want := own.Must(geometry.W2(t.Context(), a, b)), own.Must(geometry.W2(t.Context(), twinOf(a), twinOf(b)))
		if !(math.Abs(got/want-1) < 1e-8) {
			t.Errorf("%v: W2 is %v, not %v", ends, got, want)
		}
		for _, metric := range metrics {
			path, err := geometry.Geodesic(t.Context(), a, b, metric, 8)
			twin := own.Must(geometry.Geodesic(t.Context(), twinOf(a), twinOf(b), metric, 8))
			if err != nil || !(math.Abs(path.Length/twin.Length-1) < 1e-5) {
				t.Errorf("%v, %s: the length is %v, not %v (%v)", ends, metric, path.Length, twin.Length, err)
			}
		}
	}
}
