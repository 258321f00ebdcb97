package interact

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/monge-go/monge/internal/hypercube"
	"github.com/monge-go/monge/internal/parallel"
	"github.com/monge-go/monge/optim"
)

// A likelihood is the exact objective of a model on some data, as a function of θ in one coding.
type likelihood struct {
	ctx      context.Context
	progress func(stage string, fraction float64)
	*structure
	toParity recoding
	family   *hypercube.Family
	observed []float64 // the data's mean of each A_S
	products [][]int32 // products[s][t], for t ≤ s, is the place of S⊕T among the moments
	passes   int

	// The last pass over the states, which the objective and the metrics share.
	at      []float64
	logZ    float64
	moments []float64 // of the constant, then of the terms, then of their other products
	tensor  optim.Dense
}

func newLikelihood(
	ctx context.Context, data *Data, s *structure, coding Coding, progress func(string, float64),
) *likelihood {
	terms := s.masks()
	wanted, products := productsOf(terms)
	return &likelihood{
		ctx: ctx, progress: progress, structure: s, toParity: s.recoding(coding, Parity),
		family: hypercube.NewFamily(len(s.variables), terms, wanted), observed: observedMeans(ctx, data, terms),
		products: products, moments: make([]float64, len(wanted)), tensor: square(len(terms)),
	}
}

// productsOf lists the constant, the terms and every other A_S·A_T = A_{S⊕T}, and where each product is in that list.
func productsOf(terms []uint32) (list []uint32, products [][]int32) {
	list = append([]uint32{0}, terms...)
	places := make(map[uint32]int32)
	for i, term := range list {
		places[term] = int32(i)
	}
	products = make([][]int32, len(terms))
	for s := range terms {
		products[s] = make([]int32, s+1)
		for t := range products[s] {
			product := terms[s] ^ terms[t]
			place, ok := places[product]
			if !ok {
				place = int32(len(list))
				places[product], list = place, append(list, product)
			}
			products[s][t] = place
		}
	}
	return list, products
}

func observedMeans(ctx context.Context, data *Data, terms []uint32) []float64 {
	states := data.states()
	return parallel.Map(terms, func(term uint32) float64 {
		if ctx.Err() != nil {
			return 0
		}
		sum := 0.0
		for k, state := range states {
			sum += data.counts[k] * hypercube.Parity(term, state)
		}
		return sum / data.total
	})
}

// visit makes θ the point of the last pass. The only error is that of the context.
func (l *likelihood) visit(theta []float64) (err error) {
	if slices.Equal(theta, l.at) {
		return nil
	}
	l.passes++
	stage := fmt.Sprintf("pass %d over the states", l.passes)
	l.at = nil
	report := func(done float64) { l.progress(stage, done) }
	l.logZ, err = l.family.Moments(l.ctx, l.moments, l.toParity.coefficients(theta), report)
	if err == nil {
		l.at = slices.Clone(theta)
	}
	return err
}

// means are the model's μ_S = E[A_S] for its own terms.
func (l *likelihood) means() []float64 { return l.moments[1 : 1+len(l.terms)] }

// objective is −loglik/n = log Z − Σ θ_S·μ̂_S. Its gradient is μ − μ̂.
func (l *likelihood) objective(grad, theta []float64) float64 {
	if l.visit(theta) != nil {
		return math.NaN()
	}
	l.toParity.pullBack(floats.SubTo(grad, l.means(), l.observed))
	return l.logZ - floats.Dot(l.toParity.coefficients(theta), l.observed)
}

// covariance is Cov[A_S, A_T] = μ_{S⊕T} − μ_S·μ_T, for the terms s and t.
func (l *likelihood) covariance(s, t int) float64 {
	return l.moments[l.products[max(s, t)][min(s, t)]] - l.moments[1+s]*l.moments[1+t]
}

// information is the covariance of the statistics at the last pass, pulled back along a recoding to parity.
func (l *likelihood) information(toParity recoding) optim.Dense {
	for s, row := range l.tensor {
		for t := range s + 1 {
			row[t] = l.covariance(s, t)
			l.tensor[t][s] = row[t]
		}
	}
	toParity.pullBackTensor(l.tensor)
	return l.tensor
}

// fisher is the Fisher-Rao tensor, which is also the objective's Hessian.
func (l *likelihood) fisher(theta []float64) (optim.Tensor, error) {
	if err := l.visit(theta); err != nil {
		return nil, err
	}
	return activeTensor{l.information(l.toParity), l.ctx}, nil
}

// An activeTensor factorises only the terms that may move, of which a penalty leaves few.
// One step may solve many times, so each solve heeds the context.
type activeTensor struct {
	optim.Dense
	ctx context.Context
}

func (a activeTensor) Solve(dst, b, damping []float64) error {
	if err := a.ctx.Err(); err != nil {
		return err
	}
	var active []int
	for t, d := range damping {
		if !math.IsInf(d, 1) {
			active = append(active, t)
		}
	}
	if len(active) == len(b) {
		return a.Dense.Solve(dst, b, damping)
	}
	gather := func(v []float64) []float64 {
		part := make([]float64, len(active))
		for k, t := range active {
			part[k] = v[t]
		}
		return part
	}
	block, solution := make(optim.Dense, len(active)), make([]float64, len(active))
	for k, t := range active {
		block[k] = gather(a.Dense[t])
	}
	err := block.Solve(solution, gather(b), gather(damping))
	clear(dst)
	for k, t := range active {
		dst[t] = solution[k]
	}
	return err
}
