package model_test

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/monge-go/monge/internal/infer"
	"github.com/monge-go/monge/internal/model"
	"github.com/monge-go/monge/internal/search"
	"github.com/monge-go/monge/internal/testkit"
	"github.com/monge-go/monge/optim"
)

// plane is a toy model of two columns, which shows that search and inference need nothing of the line.
// A member has a blob for each component.
type plane struct {
	rows [][2]float64
	most int
}

// A blob is a normal with the same spread in both columns: its log-weight, its two means, and its log-spread.
type blob = [4]float64

func (p plane) Traits() model.Traits {
	return model.Traits{Count: float64(len(p.rows)), Weight: float64(len(p.rows)), Least: 1, Most: p.most}
}

func (plane) Parameters(size int) int { return 4*size - 1 }

func (p plane) Starts(_ context.Context, size int) [][]blob {
	start, _ := p.Random(size, rand.New(rand.NewPCG(1, 1)))
	return [][]blob{start}
}

// visit gives each row's log-density and score.
func (p plane) visit(member []blob, f func(logPDF float64, score []float64)) {
	logs, logWeights := make([]float64, len(member)), make([]float64, len(member))
	score := make([]float64, 4*len(member))
	for k, b := range member {
		logWeights[k] = b[0]
	}
	floats.AddConst(-floats.LogSumExp(logWeights), logWeights)
	for _, row := range p.rows {
		for k, b := range member {
			variance, dx, dy := math.Exp(2*b[3]), row[0]-b[1], row[1]-b[2]
			square := (dx*dx + dy*dy) / variance
			logs[k] = logWeights[k] - math.Log(2*math.Pi*variance) - square/2
			copy(score[4*k:], []float64{1, dx / variance, dy / variance, square - 2})
		}
		logPDF := floats.LogSumExp(logs)
		for k := range member {
			floats.Scale(math.Exp(logs[k]-logPDF), score[4*k:4*k+4])
			score[4*k] -= math.Exp(logWeights[k])
		}
		f(logPDF, score)
	}
}

func blobs(x []float64) (member []blob) {
	for part := range slices.Chunk(x, 4) {
		member = append(member, blob(part))
	}
	return member
}

func (p plane) Problem(_ context.Context, from []blob, _ model.Accuracy) (model.Problem[[]blob], bool) {
	problem := model.Problem[[]blob]{Member: func(x []float64) ([]blob, bool) { return blobs(x), true }}
	for _, b := range from {
		problem.Start = append(problem.Start, b[:]...)
	}
	n := len(problem.Start)
	problem.Lower, problem.Upper = slices.Repeat([]float64{math.Inf(-1)}, n), slices.Repeat([]float64{math.Inf(1)}, n)
	problem.Lower[0], problem.Upper[0] = from[0][0], from[0][0]
	problem.Objective = func(grad, x []float64) (loss float64) {
		clear(grad)
		p.visit(blobs(x), func(logPDF float64, score []float64) { loss -= logPDF; floats.Sub(grad, score) })
		return loss
	}
	problem.Metric = func(x []float64) optim.Dense {
		products := optim.Dense(slices.Collect(slices.Chunk(make([]float64, n*n), n)))
		p.visit(blobs(x), func(_ float64, score []float64) {
			for i, row := range products {
				floats.AddScaled(row, score[i], score)
			}
		})
		return products
	}
	return problem, true
}

func (plane) Degenerate(member []blob) bool {
	return slices.ContainsFunc(member, func(b blob) bool { return b[3] < -3 })
}

func (p plane) LogLikelihood(_ context.Context, member []blob) (sum float64) {
	p.visit(member, func(logPDF float64, _ []float64) { sum += logPDF })
	return sum
}

func (p plane) Finish(ctx context.Context, s model.Solution[[]blob], _ float64) (model.Solution[[]blob], bool) {
	s, ok := model.Descend(ctx, p, model.Exact, s, model.Plan{Gain: 1e-10})
	s.LogLik = -s.Value
	return s, ok
}

func (plane) Size(member []blob) int { return len(member) }

func (p plane) Random(size int, rng *rand.Rand) (member []blob, ok bool) {
	for range size {
		row := p.rows[rng.IntN(len(p.rows))]
		member = append(member, blob{0, row[0], row[1], 1})
	}
	return member, true
}

func (plane) Splits(member []blob) (starts [][]blob) {
	for k, b := range member {
		for column := 1; column <= 2; column++ {
			start := append(slices.Clone(member), b)
			start[k][column] -= math.Exp(b[3])
			start[len(member)][column] += math.Exp(b[3])
			starts = append(starts, start)
		}
	}
	return starts
}

func (plane) Insertions([]blob, int) [][]blob { return nil }

func (plane) Drops(member []blob) (starts [][]blob) {
	for k := range member {
		starts = append(starts, slices.Concat(member[:k], member[k+1:]))
	}
	return starts
}

func (plane) Padded(member []blob) []blob {
	member = slices.Clone(member)
	member[0][0] -= math.Ln2
	return append(member, member[0])
}

func (plane) SmallClusters([]blob) int { return 0 }

// The clusters lie so far apart that each is a sample of its own, with closed forms.
func TestAModelOfTwoColumnsIsSearchedAndInferred(t *testing.T) {
	const each, z = 60, 1.96
	ctx, rng, toy := t.Context(), rand.New(rand.NewPCG(1, 2)), plane{most: 5}
	var xs, ys []float64 // of the last cluster
	for _, centre := range [][2]float64{{0, 0}, {0, 14}, {15, 3}} {
		xs, ys = nil, nil
		for range each {
			x, y := centre[0]+rng.NormFloat64(), centre[1]+rng.NormFloat64()
			toy.rows, xs, ys = append(toy.rows, [2]float64{x, y}), append(xs, x), append(ys, y)
		}
	}
	best := search.Run(ctx, []model.Model[[]blob]{toy}, search.Options{Seed: 1})[0]
	if best.Size != 3 || !best.Converged {
		t.Fatalf("got %v", best.Member)
	}
	rightmost := model.Target[[]blob]{Of: func(member []blob) float64 {
		return max(member[0][1], member[1][1], member[2][1])
	}}
	mean, sd := stat.Mean(xs, nil), math.Sqrt((stat.PopVariance(xs, nil)+stat.PopVariance(ys, nil))/2)
	testkit.Near(t, "the mean", rightmost.Of(best.Member), mean, 1e-6)

	information, _ := infer.NewInformation(ctx, toy, best.Member, false)
	profile, _ := information.Profile(ctx, rightmost, z)
	testkit.Near(t, "its error", profile.StdErr, sd/math.Sqrt(each), 1e-4)
	// The deviance at a distance d is 2n·log(1 + d²/(2·sd²)).
	half := sd * math.Sqrt(2*math.Expm1(z*z/(2*each)))
	testkit.Near(t, "the profile's upper end", profile.High-mean, half, 1e-3)
	testkit.Near(t, "the profile's lower end", mean-profile.Low, half, 1e-3)

	resample := func(rng *rand.Rand) (model.Model[[]blob], bool) {
		again := plane{most: toy.most}
		for range toy.rows {
			again.rows = append(again.rows, toy.rows[rng.IntN(len(toy.rows))])
		}
		return again, true
	}
	bootstrap := infer.Bootstrap[[]blob]{Member: best.Member, Refits: 300, Draw: resample, Progress: func(int) {}}
	spread, _ := bootstrap.Run(ctx, func(_ model.Model[[]blob], member []blob) []float64 {
		return []float64{rightmost.Of(member)}
	}).Interval(0, 0.025)
	testkit.Near(t, "the bootstrap's error", spread.StdErr, stat.PopStdDev(xs, nil)/math.Sqrt(each), 0.15)
}
