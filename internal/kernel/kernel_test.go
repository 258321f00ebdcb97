package kernel

import (
	"math/rand/v2"
	"slices"
	"testing"
)

const size = 2048

// Small whole numbers make every sum exact, so the sets must agree to the bit, ties and zeros included.
func draw[T float32 | int32](random *rand.Rand, n, low, high int) []T {
	xs := make([]T, n)
	for i := range xs {
		xs[i] = T(low + random.IntN(high-low+1))
	}
	return xs
}

type operands struct {
	a, b, c, d []float32
	tags, kept []int32
	n          int
}

func (o *operands) cells() []int32 { return []int32{70, 3, 200}[:1+o.n%3] }

func TestSetsAgreeAndWriteNothingElse(t *testing.T) {
	for name, run := range map[string]func(*Set, *operands){
		"Multiply": func(s *Set, o *operands) { s.Multiply(o.c[1:], 37, o.a, o.tags[50:], o.tags[:o.n], o.b[1:], o.a) },
		"Update": func(s *Set, o *operands) {
			rule := &Rule{Scale: 0.5, Momentum: 0.25, Rate: 2, Floor: 1}
			s.Update(o.c, o.d, rule, o.a, o.tags[50:], o.tags[:o.n], o.b)
		},
		"Pool":      func(s *Set, o *operands) { s.Pool(o.c, o.cells(), o.kept, o.a, o.tags, 1+o.n%16, o.b) },
		"Gate":      func(s *Set, o *operands) { s.Gate(o.c, o.d, o.a, o.b, o.cells()) },
		"Transpose": func(s *Set, o *operands) { s.Transpose(o.c, Rows+o.n, o.a, 11) },
		"Add":       func(s *Set, o *operands) { s.Add(o.c[:o.n*Lanes], o.a) },
		"Select": func(s *Set, o *operands) {
			end := o.n * Lanes
			count := s.Select(o.c, o.kept, o.a, o.tags, slices.Clone(o.kept), 1, end)
			clear(o.c[count:end])
			clear(o.kept[count:end])
		},
		"Accumulate": func(s *Set, o *operands) {
			s.Accumulate(o.c, o.a, &Window{1 + o.n%7, (1 + o.n%11) * Lanes, 200, 13}, o.b[:o.n-1], o.tags, 1+o.n%3)
		},
	} {
		for n := 1; n <= 40; n++ {
			result := func(s Set) operands {
				random := rand.New(rand.NewPCG(uint64(n), 0))
				numbers := func() []float32 { return draw[float32](random, size, -3, 3) }
				o := operands{
					numbers(), numbers(), numbers(), numbers(),
					draw[int32](random, size, 0, 500), draw[int32](random, size, 0, 2), n,
				}
				run(&s, &o)
				return o
			}
			want := result(portable())
			for _, s := range vectorSets() {
				got := result(s)
				if !slices.Equal(got.c, want.c) || !slices.Equal(got.d, want.d) || !slices.Equal(got.kept, want.kept) {
					t.Errorf("%s of %s differs from the portable one in case %d", name, s.Name, n)
				}
			}
		}
	}
}
